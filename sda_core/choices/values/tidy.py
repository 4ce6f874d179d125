"""Names and ids, made the same however the file was saved."""

from collections.abc import Iterable

import pandas as pd

from sda_core.choices.values import cells


def with_names(table: pd.DataFrame, wanted: Iterable[str]) -> pd.DataFrame:
    """Columns take the spelling of wanted names that differ only in case or spaces."""
    wanted = set(wanted)
    absent = {cells.fold(name): name for name in wanted if name not in table}
    if not absent:
        return table
    spare = [name for name in table.columns if name not in wanted]
    return table.rename(columns={name: absent.get(cells.fold(name), name) for name in spare})


def as_labels(column: pd.Series) -> pd.Series:
    """Integers where that loses nothing, so that ids join with the user's own table. Else text."""
    if column.dtype.kind in "iubmM":
        return column
    if not isinstance(column.dtype, pd.StringDtype):
        column = cells.texts(column)
    if column.empty or column.hasnans:
        return column
    if column.str.endswith(".0").all() and column.str.fullmatch(r"-?\d+\.0").all():
        column = column.str.removesuffix(".0")
    try:
        integers = column.astype("int64[pyarrow]")
    except ValueError:
        return column
    # 007 is not 7.
    return integers.astype("int64") if (integers.astype("str") == column).all() else column


def unused_name(name: str, taken: Iterable[str]) -> str:
    folded = {cells.fold(other) for other in taken}
    while cells.fold(name) in folded:
        name += "_"
    return name
