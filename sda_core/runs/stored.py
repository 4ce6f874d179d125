"""The files of a workspace: small versioned JSON records, and tables."""

import json
from functools import cache
from pathlib import Path
from typing import Any, Protocol, TypeVar

from pydantic import TypeAdapter, ValidationError

from sda_core.choices.data import ChoiceData
from sda_core.choices.values import cells
from sda_core.errors import SdaError
from sda_core.storage import write_atomically


class Versioned(Protocol):
    """A dataclass whose `version` defaults to the newest format that this release writes."""

    @property
    def version(self) -> int: ...


Record = TypeVar("Record", bound=Versioned)


@cache
def _adapter(kind: type) -> TypeAdapter[Any]:
    return TypeAdapter(kind)


def write_record(path: Path, record: Versioned) -> None:
    write_atomically(path, _adapter(type(record)).dump_json(record, indent=1) + b"\n")


def read_record(path: Path, kind: type[Record]) -> Record:
    try:
        text = path.read_bytes()
        if json.loads(text)["version"] <= kind.version:
            record: Record = _adapter(kind).validate_json(text)
            return record
    except FileNotFoundError as error:
        raise SdaError(f'There is no file "{path}".') from error
    except ValidationError as error:
        first = error.errors()[0]
        where = ".".join(map(str, first["loc"]))
        raise SdaError(f'"{path}" is damaged at {where}: {first["msg"]}.') from error
    except (OSError, ValueError, KeyError, TypeError) as error:
        raise SdaError(f'"{path}" is damaged. Restore it from a copy, or delete it.') from error
    raise SdaError(f'"{path}" was written by a newer release. Upgrade to open it.')


def table_bytes(data: ChoiceData) -> bytes:
    """The clean table, as Parquet. That has no type for a mix of numbers and text."""
    table = data.table[data.roles.kept].reset_index(drop=True)
    for name in table.columns:
        if table[name].dtype in ("object", "category"):
            table[name] = (
                table[name].astype(object).map(cells.label, na_action="ignore").astype("str")
            )
    return table.to_parquet(index=False)
