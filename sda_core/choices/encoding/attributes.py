"""How one column becomes model inputs. Inputs are centred, so zero means "average"."""

from dataclasses import dataclass
from typing import Literal, Self

import numpy as np
import pandas as pd

from sda_core.choices.recipes.recipe import Transform
from sda_core.choices.values import cells, transforms
from sda_core.choices.values.cells import Floats
from sda_core.errors import caution
from sda_core.knots import quantile_knots
from sda_core.wording import counted, quoted

SEGMENTS = 6
MOST_LEVELS = 50
RARE_ROWS, RARE_SHARE = 30, 0.01
OTHER = "(other)"
# In place of a level, the mean of them all.
AVERAGE = "(average)"
# Far beyond any real value, yet small enough that sums of inputs stay finite.
FARTHEST = 1e6


@dataclass(frozen=True)
class Amount:
    """A numeric attribute: one standardised input, and a second if it was ever missing.

    `knots` are quantiles of the training values, from the lowest to the highest.
    """

    name: str
    mean: float
    scale: float
    knots: tuple[float, ...]
    flags_missing: bool
    kind: Literal["amount"] = "amount"

    @classmethod
    def learn(cls, column: pd.Series, weights: Floats) -> Self:
        values = cells.numbers(column)
        known = ~np.isnan(values)
        if not known.all():
            values, weights = values[known], weights[known]
        mean = values @ weights / weights.sum()
        scale = np.sqrt((values - mean) ** 2 @ weights / weights.sum())
        knots = quantile_knots(values, np.linspace(0, 1, SEGMENTS + 1), weights)
        spread = float(scale) if len(knots) > 1 else 1.0
        return cls(str(column.name), float(mean), spread, tuple(knots), not known.all())

    @property
    def low(self) -> float:
        return self.knots[0]

    @property
    def high(self) -> float:
        return self.knots[-1]

    @property
    def is_yes_or_no(self) -> bool:
        return self.knots == (0, 1)

    @property
    def inputs(self) -> list[str]:
        return [self.name, f"{self.name} is missing"] if self.flags_missing else [self.name]

    @property
    def centres(self) -> tuple[float, ...]:
        """What was taken off each input."""
        return (self.mean / self.scale, 0.0) if self.flags_missing else (self.mean / self.scale,)

    def before(self, transform: Transform) -> "Amount":
        """The same amount in the user's own column. Its mean is what a missing value counts as."""
        points = np.array([self.mean - self.scale, self.mean, self.mean + self.scale, *self.knots])
        below, mean, above, *knots = transforms.undo(points, transform.kind).tolist()
        return Amount(transform.column, mean, (above - below) / 2, tuple(knots), self.flags_missing)

    def encode(self, column: pd.Series) -> Floats:
        values = cells.numbers(column)
        missing = np.isnan(values)
        standard = np.clip((values - self.mean) / self.scale, -FARTHEST, FARTHEST)
        standard[missing] = 0
        if self.flags_missing:
            return np.column_stack([standard, missing])
        if missing.any():
            message = (
                f'"{self.name}" is missing in {counted(int(missing.sum()), "row")}, but never was'
                " in training. Those rows take its training mean."
            )
            caution(message)
        return standard[:, None]


@dataclass(frozen=True)
class Category:
    """A categorical attribute: one input per level, the base and then the commonest first.

    A level is pooled into `OTHER` if it is on fewer than `RARE_ROWS` rows and fewer than
    `RARE_SHARE` of them, or is not among the `MOST_LEVELS` commonest. Blank is a level, and
    spellings that differ only in case or spacing take the commonest one's name.
    """

    name: str
    levels: tuple[str, ...]
    shares: tuple[float, ...]
    pooled: tuple[str, ...]
    kind: Literal["category"] = "category"

    @classmethod
    def learn(
        cls, column: pd.Series, weights: Floats, most: int | None = None, base: str | None = None
    ) -> Self:
        """Given `most`, that many of the commonest levels are kept, however rare they are.

        Without a `base` that occurs, the commonest level is the base.
        """
        codes, names = cells.levels(column)
        rows = pd.Series(np.bincount(codes, weights), index=names)
        rows = rows.sort_index().sort_values(ascending=False, kind="stable")
        spelling = {cells.fold(name): name for name in rows.index[::-1]}
        rows = rows.groupby([spelling[cells.fold(name)] for name in rows.index]).sum()
        rows = rows.sort_values(ascending=False, kind="stable")
        enough = 0 if most else min(RARE_ROWS, RARE_SHARE * rows.sum())
        common = rows[(rows >= enough) & (rows.index != OTHER)].head(most or MOST_LEVELS)
        if base is not None and (first := cells.match(base, rows.index)) is not None:
            common = rows[list(dict.fromkeys([first, *common.index]))]
        rare = rows.drop(common.index)
        if len(rare):
            common[OTHER] = rare.sum()
        shares = tuple((common / rows.sum()).tolist())
        return cls(str(column.name), tuple(common.index), shares, tuple(rare.index))

    @property
    def inputs(self) -> list[str]:
        return [f"{self.name} = {level or '(blank)'}" for level in self.levels]

    @property
    def centres(self) -> tuple[float, ...]:
        return self.shares

    def unseen(self, names: list[str]) -> list[str]:
        """Those that were no level in training, however they are spelt."""
        known = {*self.levels, *self.pooled, OTHER, AVERAGE}
        if known.issuperset(names):
            return []
        folded = set(map(cells.fold, known))
        return sorted({name for name in names if cells.fold(name) not in folded})

    def encode(self, column: pd.Series) -> Floats:
        codes, names = cells.levels(column)
        if not set(self.levels).issuperset(names):
            spelling = {cells.fold(name): name for name in (*self.pooled, *self.levels)}
            names = [spelling.get(cells.fold(name), name) for name in names]
        if new := self.unseen(names):
            rule = "are pooled with its rare levels" if self.pooled else "count as an average level"
            message = f'"{self.name}" has levels not seen in training: {quoted(new)}. They {rule}.'
            caution(message)
        by_level = dict(zip(self.levels, np.eye(len(self.levels)) - self.shares, strict=True))
        by_level.setdefault(AVERAGE, np.zeros(len(self.levels)))
        unknown = by_level.get(OTHER, np.zeros(len(self.levels)))
        rows = np.array([by_level.get(name, unknown) for name in names])
        return rows.reshape(len(names), len(self.levels))[codes]


Attribute = Amount | Category


@dataclass(frozen=True)
class FixedAmount:
    """At one level of an `attribute`, an amount always has a `value` beyond its range elsewhere.

    `level` is a category's by its place, or 0 for no and 1 for yes. `free` is the amount elsewhere.
    """

    attribute: str
    level: int
    value: float
    free: Amount
