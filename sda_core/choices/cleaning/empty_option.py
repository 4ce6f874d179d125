"""Survey tools write "none of these" as an option with nothing in its attributes."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from sda_core.choices.data import ChoiceData
from sda_core.choices.layouts.picks import OPT_OUT
from sda_core.choices.values import cells
from sda_core.choices.values.cells import Flags

MOST_LABELS = 20
_ZERO = r"\D{0,4}0+([.,]0*)?\D{0,12}"


def says_none(table: pd.DataFrame) -> pd.DataFrame:
    """By cell: whether it holds words such as "None of these"."""
    words = {
        name: [*filter(OPT_OUT.fullmatch, map(str, table[name].dropna().unique()))]
        for name in table.select_dtypes(exclude="number")
    }
    return table.isin(words)


def empty_option(data: ChoiceData, names: Sequence[str]) -> str | None:
    """The one option that is in every set, and is 0, blank or "none" in all these columns."""
    codes, labels = cells.levels(data.table[data.roles.item])
    options = of_the_options(data, names)
    if len(labels) > MOST_LABELS or options.empty:
        return None
    blank = options.apply(_is_zero_or_blank).astype(bool) | says_none(options)
    described = ~blank.all(axis=1).to_numpy()
    empty = (np.bincount(codes, described) == 0) & (np.bincount(codes) == len(data))
    return labels[empty.argmax()] if empty.sum() == 1 else None


def of_the_options(data: ChoiceData, names: Sequence[str]) -> pd.DataFrame:
    """Those of the columns that differ within some set."""
    return data.table[[name for name in names if data.mixed(name).any()]]


def _is_zero_or_blank(column: pd.Series) -> Flags:
    if pd.api.types.is_numeric_dtype(column):
        return np.asarray(np.nan_to_num(cells.numbers(column)) == 0)
    codes, labels = cells.levels(column)
    zero: Flags = pd.Series(labels).str.fullmatch(_ZERO).to_numpy(dtype=bool)[codes]
    return zero | cells.missing(column)
