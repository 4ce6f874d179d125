"""Changes of one attribute that the data can speak to, made to one option in each set."""

import math
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from sda_core.analysis import edits
from sda_core.analysis.edits import Cell
from sda_core.choices.encoding.attributes import OTHER, Amount, Category
from sda_core.choices.encoding.ties import Ties
from sda_core.choices.menus import Menus
from sda_core.choices.values import cells
from sda_core.choices.values.cells import Flags, Floats, Ints
from sda_core.errors import SdaError
from sda_core.model.choice_model import ChoiceModel
from sda_core.wording import amount, joined, no_such

# An attribute with no more amounts than this was set by a design, which chose its steps.
DESIGN_LEVELS = 6
# The options at an amount are the nearest share of them, up to so many.
NEAREST_SHARE, NEAREST_OPTIONS = 0.1, 200
SETS_FOR_A_DIRECTION = 300


class NothingToChangeError(SdaError):
    """No option in view can take a change."""


@dataclass(frozen=True, eq=False)
class Contrast:
    """The sets `before` and `after` a change to their `rows`. No set has more than one of those.

    Attributes:
        change: A step in an amount, 1 or -1 for yes/no, or a level to switch to.
        base: The level that is switched from. For an amount, options near it take the step.
    """

    attribute: str
    change: Cell
    base: Cell | None
    description: str
    before: Menus
    after: Menus
    rows: Flags


@dataclass(frozen=True, eq=False)
class Contrasts:
    """Steps and ties are read from the `observed` sets, if the `menus` are made up."""

    model: ChoiceModel
    menus: Menus
    observed: Menus | None = None

    def of(
        self,
        attribute: str,
        change: Cell | None = None,
        base: Cell | None = None,
        among: Flags | None = None,
    ) -> Contrast:
        """In each set, one option is drawn from those `among` the rows that can take the change."""
        model, menus = self.model, self.menus
        known, column = edits.attribute_named(model, attribute), edits.own_column(model, attribute)
        if edits.of_the_chooser(model, attribute):
            raise SdaError("Choose an attribute of the options, other than the price.")
        change = edits.checked(known, self.default_change(attribute) if change is None else change)
        now = model.encoding.values(menus, attribute)
        able = self.ties.free_rows(column, menus) & now.notna().to_numpy()
        able &= (menus.sizes > 1)[menus.set_of_row] & (True if among is None else among)
        if edits.is_yes_or_no(known) and base is not None:
            raise SdaError(f'"{attribute}" is yes or no, so it takes a change and no base.')
        values: dict[str, Cell] = {}
        wanted: Floats | Cell
        if isinstance(known, Category):
            base = str(edits.checked(known, default_base(known, change) if base is None else base))
            able &= (now == base).to_numpy() & (base != change)
            wanted, values = change, self.tied_amounts(column, base, change)
            description = f"a switch of {attribute} from {base or 'blank'} to {change or 'blank'}"
        elif known.is_yes_or_no:
            if change not in (1, -1):
                raise SdaError(
                    f'"{attribute}" is yes or no. Give 1 for no to yes, or -1 for the reverse.'
                )
            wanted = float(change == 1)
            able &= (now == 1 - wanted).to_numpy()
            values = self.tied_amounts(column, 1 - wanted, wanted)
            description = f"going from {'no to yes' if wanted else 'yes to no'} on {attribute}"
        else:
            description = f"a change of {float(change):+g} in {model.roles.label(attribute)}"
            if base is not None:
                base = float(edits.checked(known, base))
                able = _nearest(now.to_numpy(), base, able)
                description += f" from about {base:g}"
            wanted = now.to_numpy() + float(change)
            able &= (wanted >= edits.least_value(model, attribute)) & (change != 0)
            stays_in_range = able & self._in_range(known, wanted)
            able = stays_in_range if stays_in_range.any() else able
        if not able.any():
            raise NothingToChangeError(f'That would change "{attribute}" for no option.')
        rows = self._one_per_set(able)
        after = edits.with_values(model, menus, attribute, rows, wanted)
        for name, value in values.items():
            after = edits.with_values(model, after, name, rows, value)
        if values:
            usual = joined(f"{name} {amount(float(value))}" for name, value in values.items())
            description += f" (with its usual {usual})"
        return Contrast(attribute, change, base, description, menus, after, rows)

    def default_change(self, attribute: str) -> Cell:
        """The level after the base; no to yes; or a step that the data has, for the better."""
        known = edits.attribute_named(self.model, attribute)
        if isinstance(known, Category):
            return default_base(known, known.levels[0])
        if known.is_yes_or_no:
            return 1.0
        step, direction = self.usual_step(known), self.model.roles.direction(attribute)
        if direction < 0 or edits.is_a_cost(self.model, attribute):
            return -step
        return -step if direction == 0 and self._loses_share(attribute, step) else step

    def usual_step(self, known: Amount) -> float:
        """The size of a step that the data has."""
        is_free = self.ties.free_rows(edits.own_column(self.model, known.name))
        amounts = self.model.encoding.values(self._seen, known.name)[is_free].dropna()
        return _usual_step(amounts, self._seen.set_of_row[amounts.index]) or _rounded(known.scale)

    def _loses_share(self, attribute: str, step: float) -> bool:
        try:
            contrast = self.of(attribute, step)
        except NothingToChangeError:
            return True
        changed = self.menus.set_of_row[contrast.rows]
        drawn = np.random.default_rng(0).permutation(changed)[:SETS_FOR_A_DIRECTION]
        sets = np.isin(np.arange(len(self.menus)), drawn)
        before, after = (
            edits.shares(self.model, menus.select(sets)) for menus in (self.menus, contrast.after)
        )
        return bool((after - before)[contrast.rows[sets[self.menus.set_of_row]]].sum() < 0)

    def rows_of(self, option: str) -> Flags:
        rows = self.menus.named(cells.label(option))
        if not rows.any():
            raise SdaError(no_such("option", option, self.menus.option.unique()))
        return rows

    @property
    def _seen(self) -> Menus:
        return self.menus if self.observed is None else self.observed

    @cached_property
    def ties(self) -> Ties:
        return Ties(self.model.columns, self._seen)

    def tied_amounts(self, attribute: str, start: Cell, end: Cell) -> dict[str, Cell]:
        """A car has no headway, so an option that becomes a train takes a train's usual one."""
        if self.model.encoding.follows_from_others(attribute):
            return {}
        table = self._seen.table
        at_the_end = (table[attribute] == end).to_numpy() & ~self._seen.is_none
        usual = {
            tie.amount: float(table[tie.amount][at_the_end].quantile(0.5, interpolation="lower"))
            if at_the_end.any()
            else tie.usual
            for tie in self.ties.inseparable
            if tie.attribute == attribute and {start, end} & set(tie.levels)
        }
        return {name: value for name, value in usual.items() if math.isfinite(value)}

    def _in_range(self, known: Amount, amounts: Floats) -> Flags:
        """A tied amount's range leaves out the value at which it is fixed."""
        low, high, slack = known.low, known.high, 1e-9 * known.scale
        if any(tie.amount == known.name for tie in self.ties.inseparable):
            free = self._seen.table[known.name][self.ties.free_rows(known.name)]
            low, high = free.min(), free.max()
        return (amounts >= low - slack) & (amounts <= high + slack)

    def _one_per_set(self, able: Flags) -> Flags:
        shuffled = np.random.default_rng(0).permutation(np.flatnonzero(able))
        _, first_in_its_set = np.unique(self.menus.set_of_row[shuffled], return_index=True)
        rows = np.zeros(len(able), dtype=bool)
        rows[shuffled[first_in_its_set]] = True
        return rows


def default_base(category: Category, level: Cell) -> str:
    """The category's base level or, for that level itself, the next."""
    return next((each for each in category.levels if each not in (level, OTHER)), OTHER)


def _nearest(amounts: Floats, base: float, among: Flags) -> Flags:
    """Options that are equally near are drawn at random. In a design, all are at one amount."""
    rows = np.random.default_rng(0).permutation(np.flatnonzero(among))
    distance = np.abs(amounts[rows] - base)
    count = math.ceil(NEAREST_SHARE * len(rows))
    if len(np.unique(amounts[rows])) <= DESIGN_LEVELS:
        count = int((distance == distance.min(initial=math.inf)).sum())
    nearest = rows[distance.argsort(kind="stable")[: min(count, NEAREST_OPTIONS)]]
    return np.isin(np.arange(len(among)), nearest)


def _usual_step(amounts: pd.Series, sets: Ints) -> float:
    """A design's smallest gap, or a round step within the median gap between rival options."""
    distinct = np.unique(amounts)
    if 1 < len(distinct) <= DESIGN_LEVELS:
        return float(f"{np.diff(distinct).min():.12g}")
    order = np.lexsort((amounts.to_numpy(), sets))
    gaps = np.diff(amounts.to_numpy()[order])[np.diff(sets[order]) == 0]
    return _rounded(float(np.median(gaps[gaps > 0]))) if (gaps > 0).any() else 0.0


def _rounded(step: float) -> float:
    """Down to 1, 2 or 5 times a power of ten."""
    mantissa, exponent = f"{step:.9e}".split("e")
    return float(f"{max(digit for digit in (1, 2, 5) if digit <= float(mantissa))}e{exponent}")
