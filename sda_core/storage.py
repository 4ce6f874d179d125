"""Writing files so that a crash or a full disk never damages the previous version."""

import os
import secrets
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from sda_core.errors import SdaError


def make_folder(folder: Path) -> None:
    try:
        folder.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise SdaError(f'Could not write in "{folder.parent}": {error.strerror}.') from error


def write_atomically(path: Path, content: bytes) -> None:
    """Readers see the old file or the new one, never a part of either."""
    draft = path.with_name(f".{secrets.token_hex(6)}.draft")
    try:
        with draft.open("wb") as file:
            file.write(content)
            file.flush()
            os.fsync(file.fileno())
        draft.replace(path)
    except OSError as error:
        raise SdaError(f'Could not write "{path}": {error.strerror}.') from error
    finally:
        if draft.exists():
            draft.unlink()


@contextmanager
def new_folder(folder: Path) -> Iterator[None]:
    """A folder that is removed again if it cannot be filled."""
    make_folder(folder)
    try:
        yield
    except SdaError:
        shutil.rmtree(folder, ignore_errors=True)
        raise
