"""The tables of a workspace, and the fingerprints by which they are known."""

from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

from sda_core.choices.data import ChoiceData
from sda_core.choices.fingerprint import fingerprint
from sda_core.choices.read import read_like
from sda_core.choices.recipes.roles import Roles
from sda_core.choices.sources.tables import Upload
from sda_core.choices.values import cells
from sda_core.errors import DataError, collecting_cautions
from sda_core.records import damaged
from sda_core.storage import checksum_of, read_bytes, write_atomically

DATA_FILE = "data.parquet"
# By folder. A folder's table is written once, so its fingerprint never changes.
_WORKED_OUT: dict[Path, str] = {}


def write_table(folder: Path, data: ChoiceData) -> str:
    """Returns the file's checksum, for the folder's record to keep."""
    content = table_bytes(data)
    write_atomically(folder / DATA_FILE, content)
    return checksum_of(content)


def read_table(folder: Path, roles: Roles, checksum: str | None) -> ChoiceData:
    """A record of version 1 has no checksum, so its table is taken as it is."""
    path = folder / DATA_FILE
    content = read_bytes(path)
    if checksum is not None and checksum_of(content) != checksum:
        raise DataError(damaged(str(path), "data"))
    # What reading has to say was said when the table was first read.
    with collecting_cautions():
        data = read_like(
            Upload(str(path), content), replace(roles, recipe=roles.recipe.unfiltered())
        )
    return data.with_roles(replace(data.roles, recipe=roles.recipe))


def table_bytes(data: ChoiceData) -> bytes:
    """The clean table, as Parquet. That has no type for a mix of numbers and text."""
    table = data.whole_table[data.roles.kept].reset_index(drop=True)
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
