"""The steps from a file as it comes to a long, clean table. They travel in `Roles.recipe`."""

from dataclasses import dataclass, field
from typing import Literal

# The columns that a table of counts gains: which pick a copy of a set stands for, and its weight.
PICKED, TIMES = "picked option", "times picked"


@dataclass(frozen=True)
class FileOptions:
    """Each settles something that is otherwise found from the file. Rows count from 1."""

    sheet: str | None = None
    header_row: int | None = None
    separator: str | None = None
    encoding: str | None = None
    decimal: str | None = None


@dataclass(frozen=True)
class Long:
    """A row per option shown."""

    kind: Literal["long"] = "long"


@dataclass(frozen=True)
class Wide:
    """A row per set. `columns[attribute][option]` is a column of the file.

    `codes` says which option each pick stands for, or None for no answer. Sets are `numbered` by
    row if the file has no id for them.
    """

    options: tuple[str, ...] = ()
    codes: dict[str, str | None] = field(default_factory=dict)
    columns: dict[str, dict[str, str]] = field(default_factory=dict)
    numbered: bool = False
    kind: Literal["wide"] = "wide"


@dataclass(frozen=True)
class Survey:
    """A design and its answers, whose columns are named `answers` plus a task's number.

    The design's attributes are level codes, except for `amounts`.
    """

    version: str | None = None
    answers: str | None = None
    amounts: tuple[str, ...] = ()
    numbered: bool = False
    kind: Literal["survey"] = "survey"


@dataclass(frozen=True)
class Counts:
    """A row per option, with how many chose it. `weight` is the file's own weight column."""

    weight: str | None = None
    kind: Literal["counts"] = "counts"


@dataclass(frozen=True)
class Outbrain:
    """The four files of Kaggle's Outbrain Click Prediction."""

    kind: Literal["outbrain"] = "outbrain"


Layout = Long | Wide | Survey | Counts | Outbrain
LAYOUTS: dict[str, type[Layout]] = {
    layout.kind: layout for layout in (Long, Wide, Survey, Counts, Outbrain)
}
TRANSFORMS = {
    "log": "log {}",
    "ln": "ln {}",
    "sqrt": "sqrt {}",
    "hours": "{} in hours",
    "week": "{} week",
    "month": "{} month",
    "popularity": "{} popularity",
}
NUMERIC_TRANSFORMS = ("log", "ln", "sqrt", "hours")
REPAIRS = {
    "blank-ids": "Drop those rows",
    "unavailable-pick": "Drop those sets",
    "duplicates": "Drop the repeats",
    "no-pick": "Drop those sets",
    "several-picks": "Drop those sets",
    "bad-weights": "Drop those sets",
    "not-numbers": "Treat them as missing",
}


@dataclass(frozen=True)
class Transform:
    """A new feature, made from `column`."""

    column: str
    kind: str

    @property
    def name(self) -> str:
        return TRANSFORMS[self.kind].format(self.column)


@dataclass(frozen=True)
class Recipe:
    """`only` keeps the rows with a given value in a column.

    `missing` has each column's codes for a missing value. `leave_out` names columns that are no
    features. `max_levels` is how many of a category's levels keep an effect of their own.
    `popularity[column][label]` is the one part that is learned: from training sets alone.
    """

    file: FileOptions = FileOptions()
    layout: Layout = field(default_factory=Long)
    available: str | None = None
    only: dict[str, str] = field(default_factory=dict)
    max_set_size: int | None = None
    transforms: tuple[Transform, ...] = ()
    repairs: tuple[str, ...] = ()
    popularity: dict[str, dict[str, float]] = field(default_factory=dict, repr=False)
    # Stored studies are named by this class's repr, so later fields stay out of it.
    missing: dict[str, tuple[float, ...]] = field(default_factory=dict, repr=False)
    leave_out: tuple[str, ...] = field(default=(), repr=False)
    max_levels: int | None = field(default=None, repr=False)

    @property
    def columns(self) -> list[str]:
        """The columns that the steps read, besides those of the layout."""
        sources = [transform.column for transform in self.transforms]
        return [
            *filter(None, [self.available]),
            *self.only,
            *self.missing,
            *self.leave_out,
            *sources,
        ]

    @property
    def counted_for_popularity(self) -> list[str]:
        return [each.column for each in self.transforms if each.kind == "popularity"]

    @property
    def transformed_amounts(self) -> list[str]:
        """The user's own columns of numbers, which a model reads through a transform."""
        return [each.column for each in self.transforms if each.kind in NUMERIC_TRANSFORMS]

    @property
    def derived(self) -> list[str]:
        return [transform.name for transform in self.transforms]
