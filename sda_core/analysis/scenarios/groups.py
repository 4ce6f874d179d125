"""Gathering rows into the options, or levels, that results are reported by."""

from collections.abc import Collection
from dataclasses import dataclass
from typing import Self

import pandas as pd
import torch
from torch import Tensor

from sda_core.analysis import edits
from sda_core.analysis.inference.shares import per_group, shares
from sda_core.analysis.scenarios import rules
from sda_core.choices.menus import Menus
from sda_core.choices.values.cells import Ints
from sda_core.model.choice_model import ChoiceModel

MOST_GROUPS = 12
OTHERS = "(all others)"


@dataclass(frozen=True)
class Groups:
    """The commonest `MOST_GROUPS` names, plus any that must be shown, in order of appearance."""

    model: ChoiceModel
    names: pd.Index
    by: str | None

    @classmethod
    def of(
        cls,
        model: ChoiceModel,
        before: Menus,
        after: Menus,
        by: str | None,
        shown: Collection[str] = (),
    ) -> Self:
        old, new = labels(model, before, by), labels(model, after, by)
        names = list(dict.fromkeys([*old.unique(), *new.unique()]))
        if len(names) > MOST_GROUPS:
            commonest = old.value_counts().index
            arrivals = sorted(set(names).difference(commonest))
            kept = {*commonest[:MOST_GROUPS], *arrivals[:MOST_GROUPS], *shown}
            others = [] if kept.issuperset(names) else [OTHERS]
            names = [*(name for name in names if name in kept), *others]
        return cls(model, pd.Index(names, name="option"), by)

    def codes(self, menus: Menus) -> Ints:
        """Each row's place in `names`. A row of no named group takes the last, `OTHERS`."""
        places = self.names.get_indexer(pd.Index(labels(self.model, menus, self.by)))
        return places % len(self.names)

    def shares(self, model: ChoiceModel, menus: Menus, price: str | None = None) -> Tensor:
        """[sets, measures, groups]: each group's share and, given a price, its revenue."""
        measures, codes = [shares(model, menus)], self.codes(menus)
        if price is not None:
            measures.append(measures[0] * torch.from_numpy(edits.takings(self.model, menus, price)))
        return torch.stack([per_group(menus, each, codes, len(self.names)) for each in measures], 1)


def labels(model: ChoiceModel, menus: Menus, by: str | None) -> pd.Series:
    """Each row's option, or its level of `by`. "None of these" keeps its own name."""
    if by is None:
        return menus.option
    return edits.labels(rules.column(model, menus, by)).mask(menus.is_none, menus.option)
