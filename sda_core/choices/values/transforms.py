"""Features made from other columns. One that a table already has is never made again."""

import numpy as np
import pandas as pd

from sda_core.choices.data import ChoiceData
from sda_core.choices.recipes.recipe import Transform
from sda_core.choices.values import cells, popularity
from sda_core.errors import DataError
from sda_core.wording import quoted

OF_NUMBERS = {"log": np.log1p, "sqrt": np.sqrt, "hours": lambda seconds: seconds / 3600}
OF_DATES = ("week", "month")


def derive(data: ChoiceData, transform: Transform) -> pd.Series:
    column = data.table[transform.column]
    if transform.kind == "popularity":
        rates = data.roles.recipe.popularity.get(transform.column, {})
        return pd.Series(popularity.recall(column, rates), column.index)
    if transform.kind in OF_DATES:
        return _of_dates(column.mask(data.is_none), transform.kind)
    values = np.where(data.is_none, np.nan, cells.numbers(column))
    bad = (cells.words(column) & ~data.is_none) | ((values < 0) & (transform.kind != "hours"))
    if bad.any():
        raise DataError(
            f'"{column.name}" holds {quoted(cells.levels(column[bad])[1], 3)}, and the transform'
            f' "{transform.kind}" needs numbers from zero up. Correct them, or leave it out.'
        )
    return pd.Series(OF_NUMBERS[transform.kind](values), column.index)  # type: ignore[operator]


def _of_dates(column: pd.Series, kind: str) -> pd.Series:
    codes, texts = cells.levels(column)
    # The day as it was written, whatever the time zone.
    days = pd.Series(texts, dtype="str").str[:10]
    dates = pd.to_datetime(days.str.replace("/", "-"), format="%Y-%m-%d", errors="coerce")
    if (unclear := dates.isna() & ~days.isin(cells.MISSING)).any():
        raise DataError(
            f'"{column.name}" holds {quoted(np.array(texts)[unclear], 3)}. Write dates year first,'
            " as 2024-02-01, so that day and month cannot be confused."
        )
    parts = dates.dt.isocalendar().week if kind == "week" else dates.dt.month
    return pd.Series(parts.to_numpy(dtype=float, na_value=np.nan)[codes], column.index)
