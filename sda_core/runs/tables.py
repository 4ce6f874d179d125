"""The tables of a workspace, and the fingerprints by which they are known."""

from collections.abc import Callable
from pathlib import Path

from sda_core.choices.data import ChoiceData
from sda_core.choices.fingerprint import fingerprint
from sda_core.choices.values import cells

DATA_FILE = "data.parquet"
# By folder. A folder's table is written once, so its fingerprint never changes.
_WORKED_OUT: dict[Path, str] = {}


def table_bytes(data: ChoiceData) -> bytes:
    """The clean table, as Parquet. That has no type for a mix of numbers and text."""
    table = data.table[data.roles.kept].reset_index(drop=True)
    for name in table.columns:
        if table[name].dtype in ("object", "category"):
            labels = table[name].astype(object).map(cells.label, na_action="ignore")
            table[name] = labels.astype("str")
    return table.to_parquet(index=False)


def fingerprint_in(folder: Path, read: Callable[[], ChoiceData]) -> str:
    """For a record of version 1, which holds none."""
    if folder not in _WORKED_OUT:
        _WORKED_OUT[folder] = fingerprint(read())
    return _WORKED_OUT[folder]
