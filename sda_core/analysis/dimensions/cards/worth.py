"""The questions about worth that a card asks for one attribute, and their answers."""

import math
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from itertools import count

import numpy as np
import pandas as pd

from sda_core.analysis.dimensions.cards.units import Unit, cell_text, named, unit_of
from sda_core.analysis.dimensions.trends import quantile
from sda_core.analysis.edits import Cell
from sda_core.analysis.inference.contrast import DESIGN_LEVELS, NothingToChangeError
from sda_core.analysis.inference.figure import Interval
from sda_core.analysis.inference.worth import Worth, Worths
from sda_core.choices.encoding.attributes import Amount, Attribute
from sda_core.choices.values.cells import Floats
from sda_core.errors import collecting_cautions
from sda_core.model.choice_model import ChoiceModel


@dataclass(frozen=True, eq=False, repr=False)
class AttributeWorths:
    """What an attribute's levels or amounts are worth, in units of `price` or else in log-odds."""

    worths: Worths
    attribute: str
    price: str | None

    @property
    def model(self) -> ChoiceModel:
        return self.worths.model

    @property
    def known(self) -> Attribute:
        return self.model.columns.attribute(self.attribute)

    @property
    def is_quantity(self) -> bool:
        return isinstance(self.known, Amount) and not self.known.is_yes_or_no

    @property
    def label(self) -> str:
        return self.model.roles.label(self.attribute)

    @property
    def unit(self) -> str:
        return self.model.roles.units.get(self.price, self.price) if self.price else "log-odds"

    @property
    def money(self) -> Unit | None:
        if self.price is None:
            return None
        return Unit(unit_of(self.model, self.price).name or f"in {self.price}")

    @property
    def base(self) -> str:
        return self.text_of(self.against_base[0])

    @property
    def heading(self) -> str:
        against = "" if self.base == "no" else f" against {self.base}"
        return f"Worth of {named(self.model, self.attribute)}{against}, in {self.unit}"

    @cached_property
    def changes(self) -> list[Worth]:
        """A step that the data has, or each level against the base. Empty if it never varies."""
        # The edited copies would repeat any warning that the data has given already.
        with collecting_cautions():
            return self.worths.of_attribute(self.attribute, self.price)

    @property
    def is_complete(self) -> bool:
        """Whether options can take its changes, and something makes up for each of them."""
        return bool(self.changes) and not any(math.isnan(each.estimate) for each in self.changes)

    @cached_property
    def cautions(self) -> list[str]:
        """Those of its largest worth, whose price moves furthest from the data."""
        largest = max(self.changes, key=lambda worth: np.nan_to_num(abs(worth.estimate)))
        with collecting_cautions():
            return largest.cautions()

    @cached_property
    def against_base(self) -> tuple[Cell, dict[Cell, Worth]]:
        """The base, and the worth of going from it to each other level or round amount."""
        if not self.is_quantity:
            first: Cell = 0.0 if isinstance(self.known, Amount) else self.known.levels[0]
            return first, {each.contrast.change: each for each in self.changes}
        base, others = self._amounts()
        by_amount: dict[Cell, Worth] = {}
        for end in others:
            with collecting_cautions(), suppress(NothingToChangeError):
                by_amount[end] = self.worths.of(self.attribute, end - base, self.price, base=base)
        return base, by_amount

    @cached_property
    def table(self) -> pd.DataFrame:
        """`level`, `worth`, `low` and `high`, and the `amount` of a level that is a number."""
        base, others = self.against_base
        figures = {base: Interval(0, 0, 0)} | {end: worth.interval for end, worth in others.items()}
        table = pd.DataFrame(figures.values(), columns=["worth", "low", "high"], dtype=float)
        table.insert(0, "level", [*map(self.text_of, figures)])
        table["amount"] = [*figures] if self.is_quantity else np.nan
        if self.is_quantity:
            return table.sort_values("amount", ignore_index=True)
        if len(table) > 2:
            return table.sort_values("worth", ascending=False, ignore_index=True)
        return table

    def in_words(self) -> list[str]:
        """For each row of the table."""
        rows = self.table[["worth", "low", "high"]].to_numpy()
        return [Unit().figure(Interval(*row), signed=True) for row in rows]

    def text_of(self, cell: Cell) -> str:
        return cell_text(self.model, self.attribute, cell)

    def _amounts(self) -> tuple[float, list[float]]:
        """Round amounts where it varies: the one nearest to the median, and the others."""
        worths, name = self.worths, self.attribute
        column = worths.menus.table[name]
        rows = worths.in_view(name, self.price) & worths.contrasts.ties.free_rows(name)
        rows &= column.notna().to_numpy()
        amounts, weights = column.to_numpy()[rows], worths.population.weights
        weights = weights[worths.menus.set_of_row[rows]]
        points = round_amounts(amounts, weights)
        place = np.abs(points - quantile(amounts, 0.5, weights)).argmin()
        return float(points[place]), np.delete(points, place).tolist()


def round_amounts(amounts: Floats, weights: Floats) -> Floats:
    """All of them if they are few. Otherwise round numbers that span the middle 90%."""
    distinct = np.unique(amounts)
    if len(distinct) <= DESIGN_LEVELS:
        return distinct
    low, median, high = quantile(amounts, np.array([0.05, 0.5, 0.95]), weights)
    if low == high:
        low, high = distinct[[0, -1]]
    is_skewed = 0 < 10 * low <= high and median - low < (high - low) / 4
    grids = _rising_by_factors(low, high) if is_skewed else _rising_by_steps(low, high)
    grid = next((grid for grid in grids if len(grid) <= DESIGN_LEVELS), distinct[:0])
    return grid if len(grid) > 1 else np.array([low, high])


def _rising_by_steps(low: float, high: float) -> Iterator[Floats]:
    for power in count(math.floor(math.log10((high - low) / DESIGN_LEVELS))):
        for step in (10.0**power, 2 * 10.0**power, 5 * 10.0**power):
            yield step * np.arange(math.ceil(low / step), math.floor(high / step) + 1, dtype=float)


def _rising_by_factors(low: float, high: float) -> Iterator[Floats]:
    tens = 10.0 ** np.arange(math.floor(math.log10(low)), math.log10(high) + 1)
    for grid in (np.outer(tens, [1, 2, 5]), np.outer(tens, [1, 3]), tens, tens[::2]):
        yield grid[(grid >= low) & (grid <= high)]
