"""Whatever a user hands over, as DataFrames."""

import codecs
import csv
import lzma
import zipfile
import zlib
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from os import PathLike
from pathlib import Path

import pandas as pd
import pyarrow
from python_calamine import CalamineError

from sda_core.choices import limits
from sda_core.choices.recipes.recipe import FileOptions
from sda_core.choices.sources import binary, header, parquet, qualtrics
from sda_core.choices.sources.delimited import read_delimited
from sda_core.choices.sources.nested import with_tuples
from sda_core.choices.sources.unpack import unpack
from sda_core.errors import DataError, SdaError, collecting_cautions
from sda_core.storage import patiently
from sda_core.wording import counted

_UNREADABLE = (
    OSError,
    EOFError,
    ValueError,
    RuntimeError,
    csv.Error,
    pyarrow.ArrowException,
    zlib.error,
    lzma.LZMAError,
    zipfile.BadZipFile,
    CalamineError,
)


@dataclass(frozen=True)
class Upload:
    """A file that is not on disk. Its name is only ever shown."""

    name: str
    content: bytes = field(repr=False)


@dataclass(frozen=True, eq=False)
class Table:
    """An opened file. If it is `typed`, its ids keep their types.

    `decimal` settles numbers such as 1.234: "." or ",", "?" to ask, or None for the usual point.
    `questions` has a Qualtrics export's question texts, by column. `codes` has the numbers behind
    the columns whose Stata or SPSS labels are shown, and `labels` what such numbers mean.
    """

    name: str
    frame: pd.DataFrame
    typed: bool = False
    decimal: str | None = None
    notes: tuple[str, ...] = ()
    questions: dict[str, str] = field(default_factory=dict)
    codes: dict[str, pd.Series] = field(default_factory=dict)
    labels: dict[str, binary.Labels] = field(default_factory=dict)


OneSource = str | PathLike[str] | pd.DataFrame | Upload | Table
Source = OneSource | Sequence[OneSource]


def open_tables(source: Source, options: FileOptions) -> list[Table]:
    _check_options(options)
    several = source if isinstance(source, list | tuple) else [source]
    if not several:
        raise DataError("Give at least one file.")
    return [_open(one, options) for one in several]


def sheets_of(upload: Upload) -> list[str]:
    """The sheets that hold a table, or none if this is not a workbook."""
    with _reading(upload.name):
        extension, content = unpack(upload.name, upload.content)
        return binary.filled_sheets(upload.name, content) if extension in binary.WORKBOOKS else []


def _open(source: object, options: FileOptions) -> Table:
    if isinstance(source, Table):
        return source
    if isinstance(source, pd.DataFrame):
        limits.check_shape("the table", *source.shape)
        frame = with_tuples(source).rename(columns=str)
        return _below_the_questions(Table("the table", frame, True, options.decimal))
    if isinstance(source, str | PathLike):
        source = _load(Path(source))
    if not isinstance(source, Upload):
        raise SdaError(f"Choices come from a path or a DataFrame, not a {type(source).__name__}.")
    if not source.content:
        raise header.empty(source.name)
    with _reading(source.name), collecting_cautions() as notes:
        table = _parse(source, options)
    limits.check_shape(source.name, *table.frame.shape)
    table = replace(table, decimal=options.decimal or table.decimal, notes=tuple(notes))
    return _below_the_questions(table)


def _below_the_questions(table: Table) -> Table:
    if not (rows := qualtrics.extra_rows(table.frame)):
        return table
    frame, questions = qualtrics.without_extra_rows(table.frame, rows)
    note = f"Skipped {counted(rows, 'extra header row')} that Qualtrics writes under the names."
    return replace(table, frame=frame, typed=False, notes=(*table.notes, note), questions=questions)


def _load(path: Path) -> Upload:
    if not path.exists() or path.is_dir():
        raise DataError(f'There is no file "{path}".')
    limits.check_bytes(path.name, path.stat().st_size, limits.FILE_BYTES, "takes")
    with _reading(path.name):
        return Upload(path.name, patiently(path.read_bytes))


def _parse(file: Upload, options: FileOptions) -> Table:
    extension, content = unpack(file.name, file.content)
    if extension in parquet.EXTENSIONS:
        frame = parquet.read_parquet(file.name, content)
        return Table(file.name, with_tuples(frame).rename(columns=str), typed=True)
    separator = None
    codes: dict[str, pd.Series] = {}
    labels: dict[str, binary.Labels] = {}
    if extension in binary.WORKBOOKS:
        frame = binary.read_workbook(file.name, content, options)
    elif extension in binary.STATISTICS:
        frame, codes, labels = binary.read_statistics(file.name, content, extension)
    else:
        frame, separator = read_delimited(file.name, content, options)
    # Where semicolons separate fields, a point often separates thousands.
    decimal = "?" if separator == ";" else None
    frame = _without_empty_margins(frame)
    codes = {name: column[frame.index].reset_index(drop=True) for name, column in codes.items()}
    return Table(
        file.name, frame.reset_index(drop=True), decimal=decimal, codes=codes, labels=labels
    )


def _without_empty_margins(frame: pd.DataFrame) -> pd.DataFrame:
    unnamed = [name for name in frame.columns if str(name).startswith("Unnamed: ")]
    frame = frame.drop(columns=[name for name in unnamed if frame[name].isna().all()])
    if len(frame.columns) and frame.iloc[:, 0].hasnans:
        frame = frame.dropna(how="all")
    return frame


@contextmanager
def _reading(name: str) -> Iterator[None]:
    try:
        yield
    except SdaError:
        raise
    except _UNREADABLE as error:
        raise DataError(f'"{name}" cannot be read as a table: {error}'.strip()) from error


def _check_options(options: FileOptions) -> None:
    if options.decimal not in (None, ".", ","):
        raise DataError(f'The decimal mark is "." or ",", not "{options.decimal}".')
    separator = options.separator
    if separator and (len(separator.encode()) > 1 or separator in '"\r\n'):
        raise DataError(f'The separator is one plain character, such as ";", not "{separator}".')
    if options.header_row is not None and not 1 <= options.header_row <= 10_000:
        raise DataError(f"The header row is from 1 to 10,000, not {options.header_row}.")
    try:
        codecs.lookup(options.encoding or "utf-8")
    except LookupError as error:
        message = f'There is no encoding "{options.encoding}". Try "cp1250" or "shift_jis".'
        raise DataError(message) from error
