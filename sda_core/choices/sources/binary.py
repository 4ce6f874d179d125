"""Workbooks, Stata and SPSS."""

import io
import re
import zipfile

import numpy as np
import pandas as pd

from sda_core.choices import limits
from sda_core.choices.recipes.recipe import FileOptions
from sda_core.choices.sources import header
from sda_core.choices.values import cells
from sda_core.errors import DataError
from sda_core.wording import no_such, quoted

Labels = dict[float, str]
WORKBOOKS = (".xlsx", ".xlsm", ".xlsb", ".xls", ".ods")
STATISTICS = (".dta", ".sav", ".zsav")
_LAST_CELL = re.compile(rb'<dimension ref="[A-Z]+\d+:([A-Z]+)(\d+)"')
_SHARED_TEXTS, _LONG_TEXT_BYTES = "xl/sharedStrings.xml", 256
_SHARED_CELL = re.compile(rb'\bt="s"[^<>]*><v>(\d{1,9})<')


def filled_sheets(name: str, content: bytes) -> list[str]:
    from python_calamine import CalamineWorkbook

    _check_workbook(name, content)
    book = CalamineWorkbook.from_filelike(io.BytesIO(content))
    if len(book.sheet_names) == 1:
        return book.sheet_names
    # A sheet of one column is a note, not a table.
    return [sheet for sheet in book.sheet_names if book.get_sheet_by_name(sheet).width > 1]


def read_workbook(name: str, content: bytes, options: FileOptions) -> pd.DataFrame:
    sheets = filled_sheets(name, content)
    if not sheets:
        raise header.empty(name)
    sheet = cells.match(options.sheet or sheets[0], sheets)
    if sheet is None:
        raise DataError(no_such("sheet", options.sheet, sheets))
    if len(sheets) > 1 and not options.sheet:
        raise DataError(f'"{name}" has several sheets: {quoted(sheets, 30)}. Choose the sheet.')
    grid = pd.read_excel(
        io.BytesIO(content), sheet, header=None, dtype=object, engine="calamine", na_filter=False
    )
    grid = grid.map(_trimmed)
    top = grid.head(header.ROWS_SEARCHED + (options.header_row or 0)).to_numpy().tolist()
    place = header.find_header(name, top, options.header_row)
    names = header.column_names(name, top[place])
    return grid.iloc[place + 1 :].set_axis(names, axis=1).infer_objects().copy()


def read_statistics(
    name: str, content: bytes, extension: str
) -> tuple[pd.DataFrame, dict[str, pd.Series], dict[str, Labels]]:
    """Stata or SPSS, the codes that labels replaced, and the labels of columns of numbers.

    A column keeps its codes unless every one has a label, as when only a scale's ends do. Declared
    missing values are blank.
    """
    import pyreadstat

    read = pyreadstat.read_dta if extension == ".dta" else pyreadstat.read_sav
    try:
        about = read(io.BytesIO(content), metadataonly=True)[1]
        rows, columns = about.number_rows or 0, about.number_columns or 0
        limits.check_shape(name, rows, columns)
        limits.check_bytes(name, 8 * rows * columns, limits.FILE_BYTES)
        table, about = read(io.BytesIO(content))
    except (pyreadstat.ReadstatError, pyreadstat.PyreadstatError) as error:
        raise ValueError(error) from error
    frame, codes, of_numbers = pd.DataFrame(table).replace("", None), {}, {}
    for column, labels in about.variable_value_labels.items():
        if pd.api.types.is_numeric_dtype(frame[column]):
            of_numbers[column] = {
                float(n): str(label) for n, label in labels.items() if not isinstance(n, str)
            }
        if frame[column].dropna().isin(list(labels)).all():
            codes[column], frame[column] = frame[column], frame[column].map(labels)
    return frame.replace("", None), codes, of_numbers


def _check_workbook(name: str, content: bytes) -> None:
    """A workbook is an archive, and a sheet is read as a full grid up to its farthest cell."""
    if not zipfile.is_zipfile(io.BytesIO(content)):
        return
    with zipfile.ZipFile(io.BytesIO(content)) as archive:
        size = sum(member.file_size for member in archive.infolist())
        limits.check_bytes(name, size, limits.unpacked_bytes(len(content)))
        limits.check_bytes(name, _shared_text_bytes(archive), limits.unpacked_bytes(len(content)))
        for member in archive.namelist():
            with archive.open(member) as part:
                last = _LAST_CELL.search(part.read(4096))
            if not last:
                continue
            letters, row = last[1].decode(), int(last[2])
            if _column_number(letters) * row > limits.SHEET_CELLS:
                raise DataError(
                    f'A sheet of "{name}" reaches cell {letters}{row}, past the limit of'
                    f" {limits.SHEET_CELLS:,} cells. Copy the table to a new workbook."
                )


def _shared_text_bytes(archive: zipfile.ZipFile) -> int:
    """A workbook stores each text once, and reading gives every cell that uses it a copy."""
    if _SHARED_TEXTS not in archive.namelist():
        return 0
    lengths = np.array([len(text) for text in archive.read(_SHARED_TEXTS).split(b"<si>")[1:]])
    # Texts this short cannot outgrow the sheet that refers to them by much.
    if lengths.max(initial=0) < _LONG_TEXT_BYTES:
        return 0
    total = 0
    for member in archive.namelist():
        if member.startswith("xl/worksheets/"):
            used = np.array(_SHARED_CELL.findall(archive.read(member)), dtype=int)
            total += int(lengths.take(used, mode="clip").sum())
    return total


def _column_number(letters: str) -> int:
    """A is 1, Z is 26 and AA is 27."""
    number = 0
    for letter in letters:
        number = 26 * number + ord(letter) - ord("A") + 1
    return number


def _trimmed(cell: object) -> object:
    if isinstance(cell, str):
        return cell.strip() or None
    return cell
