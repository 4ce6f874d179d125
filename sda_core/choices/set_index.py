"""Which rows of a table form which set."""

from functools import cached_property

import numpy as np

from sda_core.choices.values.cells import Flags, Floats, Ints


class SetIndex:
    """`set_of_row` numbers the sets from zero. The length is the number of sets."""

    set_of_row: Ints

    def __len__(self) -> int:
        return len(self.sizes)

    @cached_property
    def sizes(self) -> Ints:
        return np.bincount(self.set_of_row)

    @cached_property
    def order(self) -> Ints:
        """Row numbers, arranged so that each set's rows are adjacent."""
        return np.argsort(self.set_of_row, kind="stable")

    @cached_property
    def is_grouped(self) -> bool:
        """Whether they are adjacent already."""
        return bool((self.set_of_row[1:] >= self.set_of_row[:-1]).all())

    @cached_property
    def first_rows(self) -> Ints:
        return self.order.take(np.cumsum(self.sizes) - self.sizes)

    def per_set(self, by_row: Floats | Flags) -> Floats:
        """Sum a quantity over each set's rows."""
        return np.bincount(self.set_of_row, by_row, len(self)).astype(float)
