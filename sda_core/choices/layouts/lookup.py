"""For layouts that come as several files."""

import numpy as np
import pandas as pd

from sda_core.choices.values import cells


def look_up(keys: pd.Series, table: pd.DataFrame, key: str, column: str) -> pd.Series:
    """`column` on the first row of `table` that has each key. Blank where no row does."""
    codes, wanted = cells.levels(keys)
    table_codes, known = cells.levels(table[key])
    first_rows = np.unique(table_codes, return_index=True)[1]
    # A key that is not found has the place -1, and so takes the row -1, which is no row.
    rows = np.append(first_rows, -1)[pd.Index(known).get_indexer(pd.Index(wanted))][codes]
    return table[column].reset_index(drop=True).reindex(rows).set_axis(keys.index)
