"""From a file to a DataFrame, with ids left as they were written."""

import csv
import gzip
import io
import zlib
from collections import Counter
from collections.abc import Collection
from pathlib import Path

import pandas as pd
import pyarrow

from sda_core.errors import DataError
from sda_core.wording import quoted

SEPARATORS = ",\t;|"
MISSING = ["", "NA", "N/A", "n/a", "#N/A", "NaN", "nan", "NULL", "null", "."]
_PLAIN_INTEGER = r"0|-?[1-9][0-9]{0,17}"
_UNREADABLE = (OSError, EOFError, zlib.error, csv.Error, ValueError, pyarrow.ArrowException)


def read_table(path: Path, labels: Collection[str] = (), rows: int | None = None) -> pd.DataFrame:
    """Read delimited text (plain or .gz) or Parquet. In `labels` columns, 007 stays 007."""
    if not path.is_file():
        raise DataError(f'There is no file "{path}".')
    if path.stat().st_size == 0:
        raise _empty(path)
    try:
        if path.suffix.lower() in (".parquet", ".pq"):
            return pd.read_parquet(path).iloc[:rows]
        return _read_delimited(path, labels, rows)
    except DataError:
        raise
    except UnicodeDecodeError as error:
        raise DataError(
            f'"{path.name}" is not UTF-8 text. Save it as "CSV UTF-8", or as Parquet.'
        ) from error
    except _UNREADABLE as error:
        raise DataError(f'"{path.name}" cannot be read as a table: {error}'.strip()) from error


def _read_delimited(path: Path, labels: Collection[str], rows: int | None) -> pd.DataFrame:
    opener = gzip.open if path.suffix.lower() == ".gz" else open
    with opener(path, "rt", encoding="utf-8-sig", newline="") as file:
        header = next((line for line in file if line.strip()), None)
        if header is None:
            raise _empty(path)
        separator = max(SEPARATORS, key=header.count)
        names = next(csv.reader(io.StringIO(header), delimiter=separator))
        if repeated := [name for name, uses in Counter(names).items() if name and uses > 1]:
            raise DataError(f"Two columns share a name: {quoted(repeated)}. Rename one.")
        file.seek(0)
        table = pd.read_csv(
            file,
            sep=separator,
            nrows=rows,
            index_col=False,
            low_memory=False,
            dtype=dict.fromkeys(labels, "str"),
            # An id may be "NA" and a category "None", so only attributes get missing markers.
            keep_default_na=False,
            na_values={name: [""] if name in labels else MISSING for name in names},
        )
    return table.assign(**{name: _plain_integers(table[name]) for name in labels if name in table})


def _plain_integers(labels: pd.Series) -> pd.Series:
    """Labels as integers when that loses nothing, so that they join with the user's own table."""
    return labels.astype("int64") if labels.str.fullmatch(_PLAIN_INTEGER).all() else labels


def _empty(path: Path) -> DataError:
    return DataError(f'"{path.name}" is empty. It needs a header, then one row per option shown.')
