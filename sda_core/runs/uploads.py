"""Uploads that are not kept as datasets yet. Each tab of the dashboard has its own."""

import time
from contextlib import suppress
from pathlib import Path

from sda_core.errors import SdaError
from sda_core.storage import checksum_of, failing_as, make_folder, read_bytes, write_atomically

# Since a draft was last used.
DAYS_KEPT = 14


class Uploads:
    """A file is known by its `use`, such as "score", and by the checksum of its content."""

    def __init__(self, workspace: Path, tab: str) -> None:
        self.folder, self.tab = workspace / "drafts", tab

    def hold(self, use: str, checksum: str, content: bytes) -> None:
        """Write it, or else note that it is still in use."""
        path = self._path(use, checksum)
        if path.exists():
            with failing_as(f'Could not write "{path}"'):
                path.touch()
        else:
            make_folder(self.folder)
            write_atomically(path, content)

    def read(self, use: str, checksum: str) -> bytes | None:
        """None if it has gone, or is damaged."""
        with suppress(SdaError):
            content = read_bytes(self._path(use, checksum))
            return content if checksum_of(content) == checksum else None
        return None

    def discard(self, use: str, checksum: str) -> None:
        with suppress(OSError):
            self._path(use, checksum).unlink()

    def copy_from(self, tab: str) -> None:
        for path in self.folder.glob(f"{tab}.*"):
            write_atomically(path.with_name(path.name.replace(tab, self.tab, 1)), read_bytes(path))

    def clear_old(self) -> None:
        """Of every tab."""
        for path in self.folder.glob("*"):
            with suppress(OSError):
                if time.time() - path.stat().st_mtime > DAYS_KEPT * 86_400:
                    path.unlink()

    def _path(self, use: str, checksum: str) -> Path:
        return self.folder / f"{self.tab}.{use}.{checksum}"
