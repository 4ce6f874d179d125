"""Values that do not belong among an amount's others: codes for "missing", and typing errors."""

import re
from itertools import product

import numpy as np

from sda_core.choices.values import cells
from sda_core.choices.values.cells import Floats

# At each end of the range, and as a share of the rows.
MOST_VALUES, MOST_SHARE = 3, 0.2
# A value of any kind is stray if it lies this many times the others' range beyond them.
FAR = 5
FEWEST_ROWS = 30
_LONG_CODE = re.compile(r"-?(9{2,}[6-8]?|9[78]|8{2,}|7{2,}|6{3,})(\.9+)?")
_SHORT_CODES = (-1, -7, -8, -9)


def strays(values: Floats) -> list[float]:
    """The most values at either end that stand apart from all the rest."""
    distinct, rows = np.unique(values[np.isfinite(values)], return_counts=True)
    trims = product(range(MOST_VALUES + 1), repeat=2)
    for below, above in sorted(trims, key=sum, reverse=True)[:-1]:
        end = len(distinct) - above
        if end - below < 2:
            continue
        others, ends = distinct[below:end], [*distinct[:below], *distinct[end:]]
        rare = rows.sum() >= FEWEST_ROWS and rows[below:end].sum() >= (1 - MOST_SHARE) * rows.sum()
        if all(_is_code(own, others, rare) or (rare and _is_far(own, others)) for own in ends):
            return [float(own) for own in ends]
    return []


def _is_code(value: float, others: Floats, rare: bool) -> bool:
    low, high = others[0], others[-1]
    gap = max(low - value, value - high)
    if value in _SHORT_CODES:
        return bool(rare and low >= 0 and gap > 1.5 * np.median(np.diff(others)))
    if not _LONG_CODE.fullmatch(cells.label(value)) or 0 < value < low:
        return False
    if value < 0 <= low:
        return True
    # Among 199 and 499, 999 is one more price.
    if (np.floor(others) % 10 == 9).mean() > 0.5:
        return bool(rare and gap > 2 * (high - low))
    least = (high - low) / 4 if rare else high - low
    return bool(gap > least and gap > 3 * np.diff(others).max())


def _is_far(value: float, others: Floats) -> bool:
    low, high = others[0], others[-1]
    # Incomes and the like have long tails, which are ordinary on a scale of ratios.
    in_a_tail = 0 <= low < value and value / high < high / np.median(others)
    return bool(max(low - value, value - high) > FAR * (high - low) and not in_a_tail)
