"""Delimited text. Every cell stays text here, so that 007 is still 007 when its role is known."""

import codecs
import csv
import io
import re
from itertools import islice
from statistics import median, mode

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv

from sda_core.choices.recipes.recipe import FileOptions
from sda_core.choices.sources import header
from sda_core.errors import DataError, caution
from sda_core.wording import counted

SEPARATORS = ",;\t|"
# In this order, since statistics take a short file's few accents for the wrong code page.
USUAL_ENCODINGS = ["utf-8", "cp1252"]
_SPACES = " \t\r\n\0\u00a0\u200b\u2009\u202f\u3000\ufeff"
_HEAD_BYTES, _SNIFFED_CHARACTERS = 2**20, 10_000


def read_delimited(name: str, content: bytes, options: FileOptions) -> tuple[pd.DataFrame, str]:
    """The table, and the separator of its fields."""
    content = _as_utf8(name, content, options.encoding)
    head = io.StringIO(content[:_HEAD_BYTES].decode(errors="ignore"), newline="")
    lines = list(islice(head, header.ROWS_SEARCHED + (options.header_row or 0)))
    if not "".join(lines).strip():
        raise header.empty(name)
    separator = options.separator or _separator(name, lines[(options.header_row or 1) - 1 :])
    reader = csv.reader(lines, delimiter=separator, skipinitialspace=True)
    rows, ends = zip(*((row, reader.line_num) for row in reader), strict=True)
    place = header.find_header(name, rows, options.header_row)
    names = header.column_names(name, _as_wide_as_the_data(rows[place], rows[place + 1 :]))
    start = len("".join(lines[: ends[place]]).encode())
    if start == len(content):
        return pd.DataFrame(columns=names), separator
    table = _parse(name, pa.py_buffer(content)[start:], names, separator)
    if len(table) and "\n" in (table[-1][-1].as_py() or "") and content.count(b'"') % 2:
        raise DataError(f'A quote opens in data row {len(table):,} of "{name}" and never closes.')
    return pa.table([_trimmed(column) for column in table.columns], names).to_pandas(), separator


def _as_utf8(name: str, content: bytes, encoding: str | None) -> bytes:
    from bs4.dammit import UnicodeDammit

    text = UnicodeDammit(content, [encoding] if encoding else [], user_encodings=USUAL_ENCODINGS)
    used = codecs.lookup(text.original_encoding or "utf-8").name
    if not used.startswith("utf") and used != codecs.lookup(encoding or "utf-8").name:
        caution(f'"{name}" is read in the encoding {used}. If letters look wrong, set another.')
    if used == "utf-8" and not text.contains_replacement_characters:
        return content.removeprefix(codecs.BOM_UTF8)
    return (text.unicode_markup or "").encode()


def _separator(name: str, lines: list[str]) -> str:
    # A value that runs over several lines leaves each of them with an odd quote.
    lines = [line for line in lines if line.count('"') % 2 == 0] or lines
    # Separators inside quotes, and apostrophes that look like quotes, mislead the sniffer.
    lines = [re.sub(r"\"[^\"]*\"|'", "_", line) for line in lines]
    counts = [sum(map(line.count, SEPARATORS)) for line in lines]
    # Titles and empty lines, which have few separators, would hide the pattern.
    enough = median([count for count in counts if count] or [0]) / 3
    sample = "\n".join(
        line.rstrip("\r\n") for line, n in zip(lines, counts, strict=True) if n > enough
    )
    try:
        whole_lines = sample[:_SNIFFED_CHARACTERS].rsplit("\n", 1)[0]
        return csv.Sniffer().sniff(whole_lines, SEPARATORS).delimiter
    except csv.Error as error:
        raise DataError(
            f'The rows of "{name}" do not split evenly at commas, semicolons, tabs or bars. If it'
            " is a table, set the separator."
        ) from error


def _as_wide_as_the_data(names: list[str], rows: tuple[list[str], ...]) -> list[str]:
    """R leaves its row numbers without a name, and some exports end rows with a separator."""
    rows = tuple(row for row in rows if len(row) > 1)
    if not rows or mode(map(len, rows)) != len(names) + 1:
        return names
    if not any(row[-1].strip() for row in rows):
        return [*names, ""]
    return ["", *names] if len({row[0] for row in rows}) == len(rows) else names


def _parse(name: str, body: pa.Buffer, names: list[str], separator: str) -> pa.Table:
    uneven = []

    def skip_if_empty(row: pyarrow.csv.InvalidRow) -> str:
        if not row.text.strip(f"{separator} \t\x1a"):
            return "skip"
        uneven.append(row)
        return "error"

    try:
        return pyarrow.csv.read_csv(
            body,
            pyarrow.csv.ReadOptions(column_names=names, use_threads=False, block_size=2**22),
            pyarrow.csv.ParseOptions(
                delimiter=separator, newlines_in_values=True, invalid_row_handler=skip_if_empty
            ),
            pyarrow.csv.ConvertOptions(
                column_types=dict.fromkeys(names, pa.large_string()),
                null_values=[""],
                strings_can_be_null=True,
                check_utf8=False,
            ),
        )
    except pa.ArrowInvalid as error:
        if not uneven:
            raise
        row = uneven[0]
        raise DataError(
            f'Data row {row.number:,} of "{name}" has {counted(row.actual_columns, "field")} where'
            f' the header has {row.expected_columns}: "{row.text[:60]}". Delete the row if it is'
            f' not data, or put quotes around values that hold "{separator}".'
        ) from error


def _trimmed(column: pa.ChunkedArray) -> pa.ChunkedArray:
    # As signed bytes, every kind of space is 32 or less. Columns of numbers seldom have any.
    characters = (np.frombuffer(chunk.buffers()[2], np.int8) for chunk in column.chunks)
    if all(part.min(initial=127) > 32 for part in characters):
        return column
    column = pc.utf8_trim(column, _SPACES)
    blank = pc.equal(pc.binary_length(column), 0)
    return pc.if_else(blank, None, column) if pc.any(blank).as_py() else column
