"""Lengths of time, as a spreadsheet holds them or as they are typed: 1:30, 0:45:30."""

import re
from datetime import timedelta

import numpy as np
import pandas as pd

from sda_core.choices.values import cells

UNIT = "min"
_WRITTEN = re.compile(r"(\d{1,4}):([0-5]\d)(?::([0-5]\d(?:\.\d+)?))?")
# A time of day is written alike, but later is not more. Nor is a ratio such as 16:10.
_NOT_A_LENGTH = re.compile(
    r"depart|arriv|clock|ratio(\b|_)|aspect|(\b|_)(dep|arr|start|end|open|clos(e|ing)|slot)(s|ing)?(\b|_|time)",
    re.I,
)


def in_minutes(column: pd.Series) -> pd.Series | None:
    """None unless most filled cells are lengths of time. Any others stay, to be reported."""
    if column.dtype.kind not in "Om" or _NOT_A_LENGTH.search(str(column.name)):
        return None
    filled = column[~cells.missing(column)]
    if filled.empty or filled.head(200).astype(object).map(_minutes).isna().mean() >= 0.5:
        return None
    codes, distinct = pd.factorize(column, use_na_sentinel=False)
    minutes = pd.Series(np.array([*map(_minutes, distinct)])[codes], column.index, name=column.name)
    words = minutes.isna() & ~cells.missing(column)
    return minutes.astype(object).mask(words, column) if words.any() else minutes


def _minutes(cell: object) -> float:
    if isinstance(cell, timedelta):
        return cell.total_seconds() / 60
    if parts := _WRITTEN.fullmatch(str(cell).strip()):
        return 60 * int(parts[1]) + int(parts[2]) + float(parts[3] or 0) / 60
    return np.nan
