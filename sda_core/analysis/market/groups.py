"""Gathering rows into the options, or levels, that results are reported by."""

from dataclasses import dataclass
from typing import Self

import numpy as np
import pandas as pd

from sda_core.analysis.market.offers import Offers
from sda_core.choices.values.cells import Floats, Ints

MOST_GROUPS = 12
OTHERS = "(all others)"


@dataclass(frozen=True)
class Groups:
    """The commonest `MOST_GROUPS` names, plus any that must be shown, in order of appearance."""

    names: pd.Index
    by: str | None

    @classmethod
    def of(
        cls, before: Offers, after: Offers, by: str | None, shown: set[str] | None = None
    ) -> Self:
        old, new = before.groups(by), after.groups(by)
        everyone = pd.Index(pd.concat([old, new]).unique())
        arrivals = everyone.difference(old.unique().tolist())[:MOST_GROUPS]
        kept = everyone.isin({*old.value_counts().index[:MOST_GROUPS], *arrivals, *(shown or ())})
        names = [*everyone[kept], *([] if kept.all() else [OTHERS])]
        return cls(pd.Index(names, name="option"), by)

    def codes(self, offers: Offers) -> Ints:
        """Each row's place in `names`."""
        return self.names.get_indexer(pd.Index(offers.groups(self.by))) % len(self.names)

    def totals(self, offers: Offers, by_row: Floats) -> Floats:
        """[sets, groups]"""
        count = len(self.names)
        places = offers.set_of_row * count + self.codes(offers)
        return (
            np.bincount(places, by_row, len(offers.data) * count).reshape(-1, count).astype(float)
        )
