"""Copies of real sets, to be edited and scored."""

from dataclasses import dataclass, replace

import numpy as np

from sda_core.choices.menus import Menus
from sda_core.choices.values.cells import Floats, Ints

FEWEST_SETS = 4


@dataclass(frozen=True)
class Sample:
    """Sets in the user's units, and how much each counts."""

    menus: Menus
    weights: Floats

    @property
    def row_weights(self) -> Floats:
        return self.weights[self.menus.set_of_row]

    def sets_within(self, rows: int, copies: int) -> int:
        """How many sets fit in so many rows, if each is copied so many times."""
        return max(FEWEST_SETS, int(rows / copies / self.menus.sizes.mean()))

    def some_sets(self, rows: int, copies: int) -> Ints:
        return evenly(np.arange(len(self.menus)), self.weights, self.sets_within(rows, copies))

    def copies(self, sets: Ints) -> tuple[Menus, Ints]:
        """These sets, one after another and before strangers; and where each row came from."""
        menus, sizes = self.menus, self.menus.sizes[sets]
        starts = (menus.sizes.cumsum() - menus.sizes)[sets]
        within = np.arange(sizes.sum()) - (sizes.cumsum() - sizes).repeat(sizes)
        rows = menus.order[starts.repeat(sizes) + within]
        numbers = np.arange(len(sets)).repeat(sizes)
        return replace(menus.take(rows), set_of_row=numbers, person=None), rows


def evenly(items: Ints, weights: Floats, count: int) -> Ints:
    """A systematic sample, in which each item comes up in proportion to its weight."""
    order = np.random.default_rng(0).permutation(len(items))
    so_far = weights[order].cumsum()
    marks = (np.arange(count) + 0.5) / count * so_far[-1]
    return np.asarray(items[order[so_far.searchsorted(marks)]])
