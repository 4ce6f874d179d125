"""Versioned JSON: the one reader and writer of every stored record."""

from dataclasses import Field, replace
from functools import cache
from pathlib import Path
from typing import Any, ClassVar, Protocol, TypeVar

from pydantic import TypeAdapter, ValidationError
from pydantic_core import from_json

from sda_core.errors import SdaError
from sda_core.storage import write_atomically

LARGEST_BYTES = 64 * 2**20


class Versioned(Protocol):
    """A dataclass whose `version` defaults to the format that this release writes.

    An older format opens as the newest, so every field that was added has a default.
    """

    __dataclass_fields__: ClassVar[dict[str, Field[Any]]]

    @property
    def version(self) -> int: ...


Record = TypeVar("Record", bound=Versioned)


def record_bytes(record: Versioned) -> bytes:
    return _adapter(type(record)).dump_json(record, indent=1) + b"\n"


def write_record(path: Path, record: Versioned) -> None:
    write_atomically(path, record_bytes(record))


def read_record(path: Path, kind: type[Record], noun: str) -> Record:
    """`noun` is what the user calls such a file: "run", "scenario"."""
    try:
        with path.open("rb") as file:
            content = file.read(LARGEST_BYTES + 1)
    except FileNotFoundError as error:
        raise SdaError(f'There is no file "{path}".') from error
    except OSError as error:
        raise SdaError(f'Could not read "{path}": {error.strerror}.') from error
    return parse_record(content, kind, noun, str(path))


def parse_record(content: bytes, kind: type[Record], noun: str, name: str) -> Record:
    if len(content) > LARGEST_BYTES:
        raise SdaError(f'"{name}" is larger than any {noun} file.')
    newest = kind.__dataclass_fields__["version"].default
    try:
        version = from_json(content)["version"]
        if version <= newest:
            record: Record = _adapter(kind).validate_json(content)
            return replace(record, version=newest)
    except ValidationError as error:
        first = error.errors()[0]
        place = ".".join(map(str, first["loc"]))
        raise SdaError(f'"{name}" is damaged at {place}: {first["msg"]}.') from error
    except (ValueError, KeyError, TypeError) as error:
        raise SdaError(damaged(name, noun)) from error
    raise SdaError(
        f'"{name}" is in {noun} format {version}, from a newer release. Upgrade to open it.'
    )


def damaged(name: str, noun: str) -> str:
    return (
        f'"{name}" is damaged, or is not a {noun} file. Restore it from a copy, or make it again.'
    )


@cache
def _adapter(kind: type) -> TypeAdapter[Any]:
    return TypeAdapter(kind)
