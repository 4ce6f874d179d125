"""Copies of real sets, to be edited and scored."""

from dataclasses import dataclass, replace

import numpy as np

from sda_core.choices.menus import Menus
from sda_core.choices.values.cells import Floats

FEWEST_SETS = 4
# A figure is worked out on about MANY_ROWS, and its error on FEW_ROWS.
MANY_ROWS, FEW_ROWS = 30_000, 2_000


@dataclass(frozen=True)
class Sample:
    """Sets in the user's units, and how much each counts."""

    menus: Menus
    weights: Floats

    @property
    def row_weights(self) -> Floats:
        return self.weights[self.menus.set_of_row]

    def some(self, rows: int, copies: int = 1) -> Menus:
        """A systematic sample by weight, before strangers. Its `copies` have about so many rows."""
        menus = self.menus
        count = max(FEWEST_SETS, int(rows / copies / menus.sizes.mean()))
        order = np.random.default_rng(0).permutation(len(menus))
        so_far = self.weights[order].cumsum()
        sets = order[so_far.searchsorted((np.arange(count) + 0.5) / count * so_far[-1])]
        sizes, starts = menus.sizes[sets], (menus.sizes.cumsum() - menus.sizes)[sets]
        within = np.arange(sizes.sum()) - (sizes.cumsum() - sizes).repeat(sizes)
        taken = menus.take(menus.order[starts.repeat(sizes) + within])
        return replace(taken, set_of_row=np.arange(count).repeat(sizes), person=None)
