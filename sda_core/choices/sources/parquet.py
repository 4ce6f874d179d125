"""Parquet. A repeated value takes no room in the file, so its size is worked out before reading."""

import io
from collections.abc import Iterator
from pathlib import Path

import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from sda_core.choices import limits
from sda_core.errors import DataError

EXTENSIONS = (".parquet", ".pq")
# Text in these encodings cannot be read as a dictionary, so it is read a few rows at a time.
_DELTAS = {"DELTA_BYTE_ARRAY", "DELTA_LENGTH_BYTE_ARRAY"}
_MANY_ROWS, _FEW_ROWS = 65_536, 128


def read_parquet(name: str, content: bytes) -> pd.DataFrame:
    about = pq.read_metadata(io.BytesIO(content))
    limits.check_shape(name, about.num_rows, about.num_columns)
    most = limits.unpacked_bytes(len(content))
    chunks = [chunk for place in range(about.num_columns) for chunk in _chunks(about, place)]
    # A number takes eight bytes once it is read.
    limits.check_bytes(name, 8 * sum(chunk.num_values for chunk in chunks), limits.FILE_BYTES)
    limits.check_bytes(name, sum(chunk.total_uncompressed_size for chunk in chunks), most)
    check_text(name, pa.BufferReader(content), most)
    table = pd.read_parquet(io.BytesIO(content))
    named_index = any(table.index.names) and not set(table.index.names) & set(table.columns)
    return table.reset_index() if named_index else table


def check_text(name: str, source: Path | pa.BufferReader, most: int) -> None:
    """Refuse a file whose text comes to more than `most` bytes once every repeat is spelt out."""
    about, total = pq.read_metadata(source), 0
    for place in range(about.num_columns):
        for size in _text_sizes(source, about, place):
            total += size
            if total > most:
                column = about.schema.column(place).path
                raise DataError(
                    f'The text in "{name}" unpacks to more than the limit of {most / 2**20:,.0f}'
                    f' MB, which it passes in the column "{column}". Save it without long text.'
                )


def _text_sizes(
    source: Path | pa.BufferReader, about: pq.FileMetaData, place: int
) -> Iterator[int]:
    """The bytes of text in one column, a batch at a time."""
    column, chunks = about.schema.column(place), _chunks(about, place)
    if column.physical_type == "FIXED_LEN_BYTE_ARRAY":
        yield from (column.length * chunk.num_values for chunk in chunks)
    elif column.physical_type == "BYTE_ARRAY":
        coded = not any(_DELTAS & set(chunk.encodings) for chunk in chunks)
        file = pq.ParquetFile(source, metadata=about, read_dictionary=[place] if coded else None)
        rows = _MANY_ROWS if coded else _FEW_ROWS
        # A group at a time, since each has a dictionary of its own.
        for group in range(about.num_row_groups):
            for batch in file.iter_batches(rows, [group], [column.path]):
                yield sum(map(_spelt_out, batch.columns))


def _spelt_out(cells: pa.Array) -> int:
    if isinstance(cells, pa.DictionaryArray):
        lengths = pc.binary_length(cells.dictionary).take(cells.indices)
        return int(pc.sum(lengths).as_py() or 0)
    if isinstance(cells, pa.StructArray):
        return sum(map(_spelt_out, cells.flatten()))
    if pa.types.is_nested(cells.type):
        return _spelt_out(cells.values)
    return int(cells.nbytes)


def _chunks(about: pq.FileMetaData, place: int) -> list[pq.ColumnChunkMetaData]:
    return [about.row_group(group).column(place) for group in range(about.num_row_groups)]
