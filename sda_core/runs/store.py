"""Folders of one kind of work: the user's own, beside read-only ones that are bundled."""

import secrets
import shutil
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from datetime import datetime
from pathlib import Path
from typing import Generic, Protocol, TypeVar

from sda_core.choices.data import ChoiceData
from sda_core.errors import NotKeptError, SdaError
from sda_core.records import Versioned, write_record
from sda_core.runs.job import Job, Status
from sda_core.runs.tables import write_table
from sda_core.runs.trash import Kind, Trash
from sda_core.storage import changing, new_folder
from sda_core.wording import no_such


class Work(Protocol):
    @property
    def fingerprint(self) -> str: ...

    @property
    def title(self) -> str: ...

    @property
    def jobs(self) -> tuple[Job, ...]: ...


Kept = TypeVar("Kept", bound=Work)


class Store(Generic[Kept]):
    """A folder counts once it has its request, `NOUN.json`. A user's hides a bundled one."""

    def __init__(
        self, folder: Path, bundled: Path, noun: Kind, read: Callable[[Path], Kept]
    ) -> None:
        self.folder, self.bundled, self.noun, self.read = folder, bundled, noun, read
        self.root = folder.parent

    def ids(self) -> list[str]:
        """The user's own, newest first."""
        return self._ids_in(self.folder)[::-1]

    def all_ids(self) -> list[str]:
        """The user's own, then the bundled ones. Of an example's, NAME-MODEL comes before NAME."""
        bundled = sorted(self._ids_in(self.bundled), key=lambda n: (n.split("-")[0], "-" not in n))
        return [name for name in self.ids() if name not in bundled] + bundled

    def open(self, name: str) -> Kept:
        for folder in (self.folder, self.bundled):
            if Path(name).name == name and (folder / name / f"{self.noun}.json").exists():
                return self.read(folder / name)
        raise NotKeptError(no_such(self.noun, name, self.all_ids()), self.noun)

    def readable(self) -> dict[str, Kept]:
        """By id. A damaged one is left out, and does not hide the others."""
        found = {}
        for name in self.all_ids():
            try:
                found[name] = self.open(name)
            except SdaError:
                continue
        return found

    def on(self, fingerprint: str) -> dict[str, Kept]:
        """Those made from the data with this fingerprint: the user's own first, newest first."""
        found = {}
        for name, kept in self.readable().items():
            with suppress(SdaError):
                if kept.fingerprint == fingerprint:
                    found[name] = kept
        return found

    def delete(self, name: str, listed_as: str | None = None) -> str:
        """Move it to the trash, even if it is damaged, and return its id there.

        Deleting the copy of a bundled one resets it.
        """
        trash = Trash(self)
        with changing(self.root):
            if name not in self.ids():
                unknown = no_such(f"{self.noun} of yours called", name, self.ids())
                return trash.id_of(self.noun, name, otherwise=unknown)
            try:
                kept = self.open(name)
                title = kept.title
                busy = any(job.exists and job.status().active for job in kept.jobs)
            except SdaError:
                title, busy = "Damaged", False
            if busy:
                raise SdaError(f'"{title}" is still at work. Cancel it, or wait for it to end.')
            return trash.put(self.folder / name, name, listed_as or f"{title} ({name})")

    def discard(self, name: str) -> None:
        """Remove for good one that holds no work, or that the user did not ask to keep."""
        shutil.rmtree(self.folder / name, ignore_errors=True)

    def add(self, request: Versioned, now: datetime, job: str, data: ChoiceData | None) -> Kept:
        folder = self.folder / f"{now:%Y%m%d-%H%M%S}-{secrets.token_hex(2)}"
        with new_folder(folder):
            if data is not None:
                request = replace(request, data_checksum=write_table(folder, data))
            Job(folder, job).write(Status("starting"))
            write_record(folder / f"{self.noun}.json", request)
        return self.read(folder)

    def _ids_in(self, folder: Path) -> list[str]:
        return sorted(request.parent.name for request in folder.glob(f"[!.]*/{self.noun}.json"))
