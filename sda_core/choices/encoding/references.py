"""What a set's options are judged against, worked out whenever sets are scored."""

from dataclasses import dataclass, field
from typing import Self

import numpy as np
import pandas as pd

from sda_core.choices.menus import Menus
from sda_core.choices.recipes.roles import LAST_PICKED, Roles
from sda_core.choices.values import cells
from sda_core.choices.values.cells import Flags, Floats

STATUS_QUO = "status quo"


@dataclass(frozen=True)
class Reference:
    """An encoded `amount` is judged against a `column`, or else against the status quo's value.

    `typical` is the median reference, in the amount's standard units.
    """

    amount: str
    column: str | None
    typical: float = 0.0

    @property
    def inputs(self) -> list[str]:
        return [f"reference of {self.amount}", f"reference of {self.amount} is known"]


@dataclass(frozen=True)
class StatusQuo:
    """It is the `option` of this name, or the one that a column names, or one at the references.

    `references` has the column that each amount must equal.
    """

    option: str | None = None
    named_in: str | None = None
    references: dict[str, str] = field(default_factory=dict, hash=False)

    @classmethod
    def of(cls, roles: Roles) -> Self | None:
        if roles.status_quo is not None:
            return cls(option=roles.status_quo)
        if roles.last_pick:
            return cls(named_in=LAST_PICKED.format(roles.item))
        return cls(references=roles.reference_columns) if roles.references else None

    @property
    def columns(self) -> list[str]:
        return [self.named_in] if self.named_in else [*self.references.values()]

    def rows(self, menus: Menus) -> Flags:
        real = ~menus.is_none
        if self.option is not None:
            return real & cells.is_label(menus.option, self.option)
        if self.named_in:
            names = cells.texts(menus.option).to_numpy()
            return np.asarray(real & (names == cells.texts(menus.table[self.named_in]).to_numpy()))
        for name, column in self.references.items():
            reference = by_set(menus, menus.table[column], ~menus.is_none)[menus.set_of_row]
            real = real & np.isclose(cells.numbers(menus.table[name]), reference, 1e-9, 0)
        return real


def by_set(menus: Menus, column: pd.Series, rows: Flags) -> Floats:
    """The number that these rows have in each set, or NaN."""
    values, numbers = cells.numbers(column), np.full(len(menus), np.nan)
    known = rows & np.isfinite(values)
    numbers[menus.set_of_row[known]] = values[known]
    return numbers
