"""The datasets kept in a workspace: each a clean table, with the recipe that made it."""

import secrets
from collections.abc import Collection
from contextlib import suppress
from dataclasses import dataclass, replace
from datetime import UTC, datetime
from pathlib import Path

from sda_core.choices.data import ChoiceData
from sda_core.choices.fingerprint import fingerprint
from sda_core.choices.recipes.roles import Roles
from sda_core.errors import NotKeptError, SdaError
from sda_core.records import read_record, write_record
from sda_core.runs.tables import fingerprint_in, read_table, write_table
from sda_core.runs.trash import Trash
from sda_core.runs.workspace import Workspace
from sda_core.storage import changing, new_folder
from sda_core.wording import no_such

LONGEST_TITLE = 120
_RECORD = "dataset.json"


@dataclass(frozen=True)
class FormerTitle:
    title: str
    until: datetime


@dataclass(frozen=True)
class DatasetRecord:
    """`notes` are what reading the file reported. The title is never part of a path.

    `former_titles`, and the ids of the `earlier` versions that this one corrects, are oldest first.
    """

    title: str
    roles: Roles
    notes: tuple[str, ...]
    created: datetime
    fingerprint: str | None
    data_checksum: str | None
    former_titles: tuple[FormerTitle, ...]
    earlier: tuple[str, ...]
    version: int = 3

    def title_at(self, time: datetime) -> str:
        return next((own.title for own in self.former_titles if time < own.until), self.title)


class Datasets:
    """Runs have their own copies of the data, so deleting a dataset harms none of them."""

    def __init__(self, workspace: Workspace) -> None:
        self.root = workspace.root
        self.folder = workspace.root / "datasets"

    def ids(self) -> list[str]:
        """Newest first."""
        return sorted(
            (file.parent.name for file in self.folder.glob(f"[!.]*/{_RECORD}")), reverse=True
        )

    def titles(self) -> dict[str, str]:
        """By id. A damaged dataset is listed too, so that it can be deleted."""
        titles: dict[str, str] = {}
        for dataset_id in self.ids():
            try:
                path = self.folder / dataset_id / _RECORD
                title = read_record(path, DatasetRecord, "dataset").title
            except SdaError:
                title = f"{dataset_id} (damaged)"
            # One that was restored from the trash may find its title taken.
            titles[dataset_id] = _free(title, titles.values())
        return titles

    def record(self, dataset_id: str) -> DatasetRecord:
        return read_record(self._folder(dataset_id) / _RECORD, DatasetRecord, "dataset")

    def data(self, dataset_id: str) -> ChoiceData:
        record = self.record(dataset_id)
        data = read_table(self._folder(dataset_id), record.roles, record.data_checksum)
        return replace(data, notes=record.notes)

    def fingerprint(self, dataset_id: str) -> str:
        stored = self.record(dataset_id).fingerprint
        return stored or fingerprint_in(self.folder / dataset_id, lambda: self.data(dataset_id))

    def add(self, data: ChoiceData, title: str) -> str:
        """Keep a dataset and return its id. A title in use gains a number."""
        with changing(self.root):
            return self._write(data, _free(_checked(title), self.titles().values()))

    def correct(self, dataset_id: str, data: ChoiceData) -> str:
        """Keep `data` under a dataset's title, and return its id. The old one gains its version's
        number. An id always means the same content, so nothing cached under it goes stale.
        """
        with changing(self.root):
            old = self.record(dataset_id)
            if old.roles == data.roles and self.fingerprint(dataset_id) == fingerprint(data):
                return dataset_id
            titles = self.titles()
            title, earlier = titles[dataset_id], (*old.earlier, dataset_id)
            if later := self.later(dataset_id):
                # It has its number already, as when another tab corrected it first.
                return self._write(data, _free(titles[later[0]], titles.values()), (), earlier)
            new_id = self._write(data, title, old.former_titles, earlier)
            self._retitle(dataset_id, _free(f"{title} (version {len(earlier)})", titles.values()))
        return new_id

    def later(self, dataset_id: str) -> list[str]:
        """The versions that correct it, newest first."""
        found = []
        for other in self.ids():
            with suppress(SdaError):
                if dataset_id in self.record(other).earlier:
                    found.append(other)
        return found

    def rename(self, dataset_id: str, title: str) -> None:
        with changing(self.root):
            record, title = self.record(dataset_id), _checked(title)
            if title != record.title and title in self.titles().values():
                raise SdaError(f'There is already a dataset called "{title}". Choose another name.')
            self._retitle(dataset_id, title)

    def delete(self, dataset_id: str) -> str:
        """Move it to the trash, even if it is damaged, and return its id there."""
        trash = Trash(self)
        with changing(self.root):
            titles = self.titles()
            if dataset_id in titles:
                return trash.put(self.folder / dataset_id, dataset_id, titles[dataset_id])
            unknown = no_such("dataset", dataset_id, titles)
            return trash.id_of("dataset", dataset_id, otherwise=unknown)

    def _retitle(self, dataset_id: str, title: str) -> None:
        record = self.record(dataset_id)
        former = (*record.former_titles, FormerTitle(record.title, datetime.now(UTC)))
        renamed = replace(record, title=title, former_titles=former)
        write_record(self._folder(dataset_id) / _RECORD, renamed)

    def _write(
        self,
        data: ChoiceData,
        title: str,
        former_titles: tuple[FormerTitle, ...] = (),
        earlier: tuple[str, ...] = (),
    ) -> str:
        now = datetime.now(UTC)
        folder = self.folder / f"{now:%Y%m%d-%H%M%S-%f}-{secrets.token_hex(2)}"
        with new_folder(folder):
            checksum = write_table(folder, data)
            # Written last: a folder without it is not a dataset.
            record = DatasetRecord(
                title,
                data.roles,
                data.notes,
                now,
                fingerprint(data),
                checksum,
                former_titles,
                earlier,
            )
            write_record(folder / _RECORD, record)
        return folder.name

    def _folder(self, dataset_id: str) -> Path:
        if dataset_id not in self.ids():
            raise NotKeptError(no_such("dataset", dataset_id, self.ids()), "dataset")
        return self.folder / dataset_id


def _free(title: str, taken: Collection[str]) -> str:
    numbered = (f"{title} ({number})" for number in range(2, len(taken) + 2))
    return next(name for name in (title, *numbered) if name not in taken)


def _checked(title: str) -> str:
    title = " ".join(title.split())
    if not 0 < len(title) <= LONGEST_TITLE:
        raise SdaError(f"A dataset's name has 1 to {LONGEST_TITLE} characters.")
    return title
