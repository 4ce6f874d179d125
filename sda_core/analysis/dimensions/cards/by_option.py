"""An amount's effect on each option, where options such as travel modes have their own curves."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
import torch
from torch import Tensor

from sda_core.analysis import edits
from sda_core.analysis.dimensions.cards.probes import FEW_ROWS, Sample
from sda_core.analysis.inference.contrast import Contrasts
from sda_core.analysis.inference.figure import Interval
from sda_core.analysis.inference.uncertainty import estimate
from sda_core.model.choice_model import ChoiceModel
from sda_core.model.tensors import encode


@dataclass(frozen=True)
class ByOption:
    """What a `step` in an `attribute` adds to the log-odds, for each level of a `category`."""

    attribute: str
    step: float
    category: str
    effects: dict[str, Interval]


def by_option(model: ChoiceModel, sample: Sample, dimension: int, column: str) -> ByOption | None:
    """At the amounts that each option has in the data. None unless two clearly differ."""
    number = model.spec.structure.names_options
    if number is None:
        return None
    category, menus = model.encoding.attributes[number].name, sample.some(FEW_ROWS)
    amounts, labels = menus.table[column], menus.table[category]
    step = float(Contrasts(model, sample.menus).default_change(column))
    # A step stays within the option's own range, so a walk, which never costs anything, takes none.
    low, high = amounts.groupby(labels).transform("min"), amounts.groupby(labels).transform("max")
    takes = (amounts + step).between(low, high).to_numpy() & ~menus.is_none
    stepped = edits.with_values(model, menus, column, takes, amounts.to_numpy() + step)
    before, after = (encode(each, model.encoding) for each in (menus, stepped))
    codes, levels = pd.factorize(labels.where(takes).iloc[menus.order])
    is_level = torch.from_numpy(codes == np.arange(len(levels))[:, None]).double()

    def effects(model: ChoiceModel) -> Tensor:
        terms = model.scorer(before)
        added: Tensor = terms.weight * (model.scorer.values(after) - terms.value)
        return is_level @ added[:, dimension - 1] / is_level.sum(dim=1)

    figure = estimate(effects, model)
    if not figure.any_two_differ():
        return None
    ranked = np.argsort(-np.abs(figure.value))
    return ByOption(column, step, category, {levels[n]: figure[n].interval() for n in ranked})
