"""Attributes that are fixed at some level of another: a car has no headway.

If no train has a headway of zero either, the data cannot say how much of a car's appeal is due to
its headway. So all of that is credited to the level, and the amount is measured where it varies.
"""

from dataclasses import replace
from typing import NamedTuple

import numpy as np
import pandas as pd

from sda_core.choices.encoding.attributes import RARE_ROWS, Amount, Category, FixedAmount
from sda_core.choices.encoding.encoding import Attributes, Encoding
from sda_core.choices.menus import Menus
from sda_core.choices.values import cells
from sda_core.choices.values.cells import Flags, Ints


class Tie(NamedTuple):
    """At these `levels` of an attribute, an `amount` is fixed beyond its range elsewhere."""

    amount: str
    attribute: str
    levels: list[object]
    # The amount's median where it varies. NaN if it varies nowhere.
    usual: float

    def rows(self, menus: Menus) -> Flags:
        return menus.table[self.attribute].isin(self.levels).to_numpy() & ~menus.is_none


class Ties:
    """Levels include yes and no. One with few rows could fix an attribute by chance."""

    def __init__(self, columns: Attributes, menus: Menus) -> None:
        self._menus = menus
        options = menus.table[[own.name for own in columns.attributes]][~menus.is_none]
        codes = pd.DataFrame({name: pd.factorize(own)[0] for name, own in options.items()})
        # For each attribute with levels: [levels, attributes], true where that is fixed.
        self._fixed: dict[str, pd.DataFrame] = {}
        for own in columns.attributes:
            if not isinstance(own, Amount) or own.is_yes_or_no:
                by_level = codes.groupby(options[own.name].to_numpy())
                is_fixed = by_level.min() == by_level.max()
                self._fixed[own.name] = is_fixed[by_level.size() >= RARE_ROWS]
        self.inseparable = [tie for own in columns.quantities for tie in self._ties_of(own)]

    def fixed_by(self, name: str) -> dict[str, list[object]]:
        """The other attributes that fix this one, and the levels at which they do."""
        fixers = (other for other, own in self._fixed.items() if other != name and own[name].any())
        return {other: [*self._fixed[other].index[self._fixed[other][name]]] for other in fixers}

    def free_rows(self, name: str, menus: Menus | None = None) -> Flags:
        """The real options, here or in other menus, on which this attribute could be otherwise."""
        menus = self._menus if menus is None else menus
        free = ~menus.is_none
        for other, levels in self.fixed_by(name).items():
            free &= ~menus.table[other].isin(levels).to_numpy()
        return free

    def untied(self, menus: Menus) -> tuple[Menus, list[tuple[Tie, Ints]]]:
        """These sets with the usual amount in each inseparable cell; and the rows of each tie."""
        table, changed = menus.table.copy(deep=False), []
        for tie in (own for own in self.inseparable if not np.isnan(own.usual)):
            rows = tie.rows(menus) & (table[tie.amount] != tie.usual).to_numpy()
            table[tie.amount] = table[tie.amount].mask(rows, tie.usual)
            changed.append((tie, np.flatnonzero(rows[menus.order])))
        return replace(menus, table=table), changed

    def _ties_of(self, amount: Amount) -> list[Tie]:
        table, ties = self._menus.table, []
        free = table[amount.name][self.free_rows(amount.name)].dropna()
        usual = float(free.quantile(0.5, interpolation="lower"))
        for attribute, levels in self.fixed_by(amount.name).items():
            fixed = table[amount.name][~self._menus.is_none].groupby(table[attribute]).first()
            is_beyond = fixed.index.isin(levels) & ~fixed.between(free.min(), free.max())
            beyond = fixed.index[is_beyond].tolist()
            if beyond:
                ties.append(Tie(amount.name, attribute, beyond, usual))
        return ties


def with_ties(encoding: Encoding, menus: Menus) -> Encoding:
    """An encoding that remembers the ties in these menus. A few sets would not show them."""
    menus = menus.take(~menus.is_none)
    table = pd.DataFrame(index=menus.table.index)
    for own in encoding.attributes:
        column = encoding.values(menus, own.name)
        is_category = isinstance(own, Category)
        table[own.name] = own.encode(column).argmax(1) if is_category else cells.numbers(column)
    ties, fixed = Ties(encoding, replace(menus, table=table)), []
    for tie in ties.inseparable:
        free = table[tie.amount][ties.free_rows(tie.amount)].dropna()
        if free.nunique() > 1:
            varying = Amount.learn(free, np.ones(len(free)))
            at = table[[tie.attribute, tie.amount]][table[tie.attribute].isin(tie.levels)]
            for level, value in at.dropna().drop_duplicates().to_numpy().tolist():
                fixed.append(FixedAmount(tie.attribute, int(level), value, varying))
    return replace(encoding, fixed=tuple(fixed))
