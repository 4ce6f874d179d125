"""Which row names the columns, when a title or export details come first."""

from collections import Counter
from collections.abc import Sequence

import pandas as pd

from sda_core.choices import limits
from sda_core.choices.sources import qualtrics
from sda_core.choices.values import cells
from sda_core.errors import DataError, caution
from sda_core.wording import counted, quoted

ROWS_SEARCHED = 50


def find_header(name: str, rows: Sequence[Sequence[object]], given: int | None) -> int:
    """The place of the first row that is about as full as the table is wide."""
    filled = [[text for text in map(_text, row) if text] for row in rows]
    if not any(filled):
        raise empty(name)
    if given is not None:
        if not 1 <= given <= len(rows) or not filled[given - 1]:
            raise DataError(f'Row {given} of "{name}" is empty, so it cannot be the header row.')
        return given - 1
    width = max(map(len, filled))
    place = next(place for place, row in enumerate(filled) if 3 * len(row) > 2 * width)
    if skipped := sum(1 for row in filled[:place] if row):
        caution(
            f'Row {place + 1} of "{name}" is taken as the header row, and'
            f" {counted(skipped, 'row')} of text above it left out."
        )
    return place


def column_names(name: str, header: Sequence[object]) -> list[str]:
    limits.check_shape(name, columns=len(header))
    names = [_text(cell) or f"Unnamed: {place}" for place, cell in enumerate(header)]
    if qualtrics.is_export(names):
        names = qualtrics.told_apart(names)
    if repeated := [column for column, uses in Counter(names).items() if uses > 1]:
        raise DataError(
            f"Two columns share a name: {quoted(repeated)}. Rename one, or set the header row if"
            " the names are further down."
        )
    return names


def empty(name: str) -> DataError:
    return DataError(f'"{name}" is empty. It needs a header, then one row per option shown.')


def _text(cell: object) -> str:
    return "" if pd.isna(cell) else cells.label(cell)
