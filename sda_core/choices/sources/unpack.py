"""A file's content, out of its archive and within the size limits."""

import bz2
import gzip
import io
import lzma
import zipfile
from pathlib import PurePath

from sda_core.choices import limits
from sda_core.errors import DataError
from sda_core.wording import counted, quoted

_STEP_BYTES = 2**24
_OPENERS = {".gz": gzip.open, ".bz2": bz2.open, ".xz": lzma.open}


def unpack(name: str, content: bytes) -> tuple[str, bytes]:
    """The extension that says what the content is, and the content."""
    path = PurePath(name.lower())
    if path.suffix in _OPENERS:
        packed, unpacked = io.BytesIO(content), io.BytesIO()
        with _OPENERS[path.suffix](packed) as file:  # type: ignore[operator]
            # These formats do not state their size, so it is checked against what has been read.
            while unpacked.write(file.read(_STEP_BYTES)):
                limits.check_bytes(name, unpacked.tell(), limits.unpacked_bytes(packed.tell()))
        return PurePath(path.stem).suffix, unpacked.getvalue()
    if path.suffix != ".zip":
        return path.suffix, content
    with zipfile.ZipFile(io.BytesIO(content)) as archive:
        members = [member for member in archive.infolist() if _is_document(member)]
        if len(members) != 1:
            found = quoted(member.filename for member in members) or "nothing"
            raise DataError(
                f'"{name}" holds {counted(len(members), "file")} ({found}). Unpack it, and give'
                " the tables themselves."
            )
        limits.check_bytes(name, members[0].file_size, limits.unpacked_bytes(len(content)))
        return PurePath(members[0].filename.lower()).suffix, archive.read(members[0])


def _is_document(member: zipfile.ZipInfo) -> bool:
    """macOS adds hidden companions to an archive."""
    return not member.is_dir() and not PurePath(member.filename).name.startswith(".")
