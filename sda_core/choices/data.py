"""Choice sets, held as the user's table plus an index of which rows form which set."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np
import pandas as pd

from sda_core.choices import cells
from sda_core.choices.cells import Flags, Floats, Ints
from sda_core.choices.roles import Roles
from sda_core.errors import DataError, SdaError
from sda_core.wording import counted, listed


@dataclass(frozen=True, eq=False, repr=False)
class ChoiceData:
    """Checked choice sets, made by `read_choices`. Its length is the number of sets.

    Arrays by row follow `table`, which keeps the input's order. Sets are numbered from zero in
    order of first appearance.
    """

    table: pd.DataFrame
    roles: Roles
    set_of_row: Ints
    notes: tuple[str, ...] = ()

    @classmethod
    def group(cls, table: pd.DataFrame, roles: Roles) -> Self:
        """Index a table's sets, without checking it."""
        sets = table.groupby(list(roles.set_id), sort=False, dropna=False, observed=True)
        return cls(table, roles, sets.ngroup().to_numpy(dtype=np.intp))

    def __len__(self) -> int:
        return len(self.sizes)

    def __repr__(self) -> str:
        low, high = self.sizes.min(), self.sizes.max()
        sizes = f"{low}" if low == high else f"{low} to {high}"
        people = f", {counted(self.people, 'person', 'people')}" if self.roles.person else ""
        features = listed(self.roles.features, 20)
        return f"<{counted(len(self), 'set')} of {sizes} options{people}; features: {features}>"

    @cached_property
    def sizes(self) -> Ints:
        return np.bincount(self.set_of_row)

    @cached_property
    def order(self) -> Ints:
        """Row numbers, arranged so that each set's rows are adjacent."""
        return np.argsort(self.set_of_row, kind="stable")

    @cached_property
    def first_rows(self) -> Ints:
        return self.order[np.cumsum(self.sizes) - self.sizes]

    @cached_property
    def is_none(self) -> Flags:
        """Which rows are the "none of these" option."""
        if self.roles.none is None:
            return np.zeros(len(self.table), dtype=bool)
        return cells.is_label(self.table[self.roles.item], self.roles.none)

    @cached_property
    def picks(self) -> Floats:
        """1 on each chosen row and 0 on the others."""
        if self.roles.chosen is None:
            raise DataError("This needs to know what was chosen. Name the chosen column.")
        return cells.marks(self.table[self.roles.chosen])

    @cached_property
    def weights(self) -> Floats:
        """How many times each set counts."""
        if self.roles.weight is None:
            return np.ones(len(self))
        return cells.numbers(self.table[self.roles.weight])[self.first_rows]

    @cached_property
    def person_of_set(self) -> Ints:
        """Each set's chooser, numbered from zero. Without a person column, all differ."""
        if self.roles.person is None:
            return np.arange(len(self))
        return pd.factorize(self.table[self.roles.person].iloc[self.first_rows])[0]

    @property
    def people(self) -> int:
        return int(self.person_of_set.max()) + 1

    def set_names(self, sets: Ints | Flags | slice = slice(None)) -> list[str]:
        """The user's ids of some sets, with the parts of a compound id joined by slashes."""
        ids = self.table[list(self.roles.set_id)].iloc[self.first_rows[sets]]
        return ["/".join(map(cells.label, parts)) for parts in ids.itertuples(index=False)]

    def per_set(self, by_row: Floats | Flags) -> Floats:
        """Sum a quantity over each set's rows."""
        return np.bincount(self.set_of_row, by_row, len(self)).astype(float)

    def select(self, keep: Flags) -> Self:
        """The sets where `keep` is true."""
        rows = keep[self.set_of_row]
        renumbered = np.cumsum(keep) - 1
        return replace(self, table=self.table[rows], set_of_row=renumbered[self.set_of_row[rows]])

    def sample(self, most: int, seed: int = 0) -> Self:
        """At most `most` sets, drawn at random."""
        if len(self) <= most:
            return self
        return self.select(np.random.default_rng(seed).permutation(len(self)) < most)

    def held_out(self, share: float, seed: int) -> Flags:
        """Mark the sets of a random `share` of the people, leaving somebody on each side."""
        if not 0 < share < 1:
            raise SdaError(f"The share to hold out must lie between 0 and 1, not {share}.")
        if self.people < 2:
            unit = "people" if self.roles.person else "sets"
            raise DataError(f"A split needs at least two {unit}, and this table has one.")
        held = np.clip(round(share * self.people), 1, self.people - 1)
        return (np.random.default_rng(seed).permutation(self.people) < held)[self.person_of_set]

    def split(self, test: float = 0.2, seed: int = 0) -> tuple[Self, Self]:
        """Training and test sets. All of one person's sets fall on the same side."""
        held = self.held_out(test, seed)
        return self.select(~held), self.select(held)
