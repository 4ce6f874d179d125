"""The small versioned JSON files of a workspace."""

import json
from functools import cache
from pathlib import Path
from typing import Any, Protocol, TypeVar

from pydantic import TypeAdapter, ValidationError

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
