"""Names and ids, made the same however the file was saved."""

from collections.abc import Iterable

import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from sda_core.choices.values import cells

_PROBED_ROWS = 200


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
    if str(column.iloc[0]).endswith(".0") and column.str.fullmatch(r"-?\d+\.0").all():
        column = column.str.removesuffix(".0")
    text = pa.chunked_array(pa.array(column))
    try:
        text[:_PROBED_ROWS].cast(pa.int64())
        integers = text.cast(pa.int64())
    except pa.ArrowInvalid:
        return column
    # Only a sign or a leading zero can make the text differ from its number.
    unusual = text.filter(pc.less(text, "1"))
    if not unusual.cast(pa.int64()).cast(text.type).equals(unusual):
        return column
    return pd.Series(integers.to_numpy(), column.index, name=column.name)


def unused_name(name: str, taken: Iterable[str]) -> str:
    folded = {cells.fold(other) for other in taken}
    while cells.fold(name) in folded:
        name += "_"
    return name
