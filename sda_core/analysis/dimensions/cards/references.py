"""What people compare a dimension with, and how they feel a gain or a loss against that."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
import torch
from torch import Tensor

from sda_core.analysis.dimensions.cards.probes import FEW_ROWS, Sample
from sda_core.analysis.dimensions.cards.ruler import Ruler
from sda_core.analysis.dimensions.trends import quantile
from sda_core.analysis.inference.figure import Figure, Interval
from sda_core.analysis.inference.uncertainty import estimate
from sda_core.choices.menus import Menus
from sda_core.model.choice_model import ChoiceModel
from sda_core.model.explanation import Explanation
from sda_core.model.tensors import encode

POINTS_A_SIDE = 12


@dataclass(frozen=True)
class Reference:
    """A dimension's reference point. It has amounts only if it has a `ruler`.

    Attributes:
        typical: The median over sets. `usual` has the 10th and 90th percentiles.
        curve: The log-odds of each `amount` near the typical one: `value`, `low` and `high`.
        label: The name and unit of those amounts.
    """

    ruler: Ruler | None = None
    typical: Interval | None = None
    usual: tuple[float, float] | None = None
    curve: pd.DataFrame | None = None
    label: str = ""


def reference(
    model: ChoiceModel, sample: Sample, terms: Explanation, ruler: Ruler | None
) -> Reference:
    return _in_amounts(model, sample, terms, ruler) if ruler else Reference()


def in_one_set(model: ChoiceModel, ruler: Ruler, menus: Menus) -> Interval:
    batch = encode(menus, model.encoding)

    def reference(model: ChoiceModel) -> Tensor:
        value = model.scorer(batch).reference[:1, ruler.dimension - 1]
        return ruler.scaled_amounts(model.scorer, value)

    return _unscaled(ruler, estimate(reference, model)[0])


def _in_amounts(model: ChoiceModel, sample: Sample, terms: Explanation, ruler: Ruler) -> Reference:
    data, column = terms.data, ruler.dimension - 1
    by_row = ruler.amounts(model.scorer, terms.reference[:, column])
    low, typical, high = quantile(by_row[data.first_rows], np.array([0.1, 0.5, 0.9]), data.weights)
    gaps = np.abs(ruler.amounts(model.scorer, terms.value[:, column]) - by_row)[~data.is_none]
    steps = np.arange(-POINTS_A_SIDE, POINTS_A_SIDE + 1) / POINTS_A_SIDE
    around = typical + np.quantile(gaps, 0.9) * steps
    amounts = np.unique(around.clip(min(ruler.low, typical), max(ruler.high, typical)))
    batch = encode(sample.some(FEW_ROWS), model.encoding)

    def centre_and_curve(model: ChoiceModel) -> Tensor:
        """The mean reference, whose error is steadier than a median's, and then the curve."""
        scorer, firsts = model.scorer, batch.sets.starts
        seen = scorer(batch)
        centre = ruler.scaled_amounts(scorer, seen.reference[firsts, column]).mean()
        relative = ruler.values(scorer, amounts) - ruler.values(scorer, np.array([typical]))
        felt = scorer.felt(relative[:, None].expand(-1, model.dimensions))[:, column]
        return torch.cat([centre[None], seen.weight[firsts, column].mean() * felt])

    centre, *felt = estimate(centre_and_curve, model)
    median = Figure(ruler.scale.forward(np.asarray(typical)), centre.loadings)
    curve = pd.DataFrame([point.interval() for point in felt], columns=["value", "low", "high"])
    return Reference(
        ruler,
        typical=_unscaled(ruler, median),
        usual=(low, high),
        curve=curve.assign(amount=amounts),
        label=model.roles.label(ruler.column),
    )


def _unscaled(ruler: Ruler, scaled: Figure) -> Interval:
    return Interval(*ruler.scale.inverse(np.array(scaled.interval())).tolist())
