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

_OPENERS = {".gz": gzip.open, ".bz2": bz2.open, ".xz": lzma.open}


def unpack(name: str, content: bytes) -> tuple[str, bytes]:
    """The extension that says what the content is, and the content."""
    path, most = PurePath(name.lower()), limits.unpacked_bytes(len(content))
    if path.suffix in _OPENERS:
        with _OPENERS[path.suffix](io.BytesIO(content)) as file:  # type: ignore[operator]
            content = file.read(most + 1)
        limits.check_bytes(name, len(content), most)
        return PurePath(path.stem).suffix, content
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
        limits.check_bytes(name, members[0].file_size, most)
        return PurePath(members[0].filename.lower()).suffix, archive.read(members[0])


def _is_document(member: zipfile.ZipInfo) -> bool:
    """macOS adds hidden companions to an archive."""
    return not member.is_dir() and not PurePath(member.filename).name.startswith(".")
