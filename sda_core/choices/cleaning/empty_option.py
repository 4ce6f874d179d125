"""Survey tools write "none of these" as an option with nothing in its attributes."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from sda_core.choices.data import ChoiceData
from sda_core.choices.layouts.picks import OPT_OUT
from sda_core.choices.values import cells

MOST_LABELS = 20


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
    if len(labels) > MOST_LABELS:
        return None
    by_set = data.table[list(names)].groupby(data.set_of_row).nunique(dropna=False)
    own = data.table[by_set.columns[by_set.max() > 1]]
    described = ~(own.isna() | own.isin([0, "0", ""]) | says_none(own)).all(axis=1).to_numpy()
    empty = (np.bincount(codes, described) == 0) & (np.bincount(codes) == len(data))
    return labels[empty.argmax()] if empty.sum() == 1 else None
