"""Rows that repeat an earlier row of their own set."""

from collections.abc import Iterator, Sequence
from itertools import pairwise

import numpy as np
import pandas as pd

from sda_core.choices.data import ChoiceData
from sda_core.choices.values.cells import Flags, Floats, Ints

# A block this small stays in the processor's cache.
BLOCK_ROWS = 30_000


def repeated_rows(data: ChoiceData, columns: Sequence[Floats | Ints]) -> Flags:
    """Rows are compared by a 64-bit digest of their set and these columns."""
    repeated = np.zeros(len(data.table), dtype=bool)
    for rows in _blocks(data):
        digest = data.set_of_row[rows].astype(np.uint64)
        for column in columns:
            digest *= np.uint64(0x9E3779B97F4A7C15)
            digest ^= digest >> np.uint64(29)
            digest += column[rows].view(np.uint64)
        repeated[rows] = pd.Index(digest).duplicated()
    return repeated


def _blocks(data: ChoiceData) -> Iterator[slice | Ints]:
    """The rows of one run of whole sets after another."""
    sets = max(1, BLOCK_ROWS * len(data) // len(data.table))
    starts = (np.cumsum(data.sizes) - data.sizes)[::sets]
    for start, end in pairwise([*starts, len(data.table)]):
        yield slice(start, end) if data.is_grouped else data.order[start:end]
