"""Where a tuned run keeps its study, so that resuming it never starts another."""

import os
from dataclasses import dataclass
from pathlib import Path

from sda_core.errors import SdaError, caution
from sda_core.records import read_if_sound, write_record
from sda_core.runs.run import Run

VARIABLE = "SDA_STORAGE"
_RECORD, _JOURNAL = "storage.json", "study.journal"


@dataclass(frozen=True)
class StudyPlace:
    """With neither, it is the run's own journal. A `database` is its URL without the login."""

    file: str | None = None
    database: str | None = None
    version: int = 1


def note_place(run: Run, place: StudyPlace) -> None:
    write_record(run.folder / _RECORD, place)


def storage_of(run: Run) -> str | Path:
    place, given = read_if_sound(run.folder / _RECORD, StudyPlace, "storage"), given_place()
    journal = run.folder / _JOURNAL
    if place is None:
        # Runs of earlier releases have no record. Trials without a journal were kept elsewhere.
        elsewhere = run.study_path.exists() and not journal.exists()
        if elsewhere and given == StudyPlace():
            raise SdaError(_ask_for("what --storage was"))
        place = given if elsewhere else StudyPlace()
    if place.database:
        if given != place:
            raise SdaError(_ask_for(f"the full URL of {place.database}"))
        return os.environ[VARIABLE]
    file = Path(place.file or journal)
    if run.study_path.exists() and not file.exists():
        caution(f'"{file}" is gone, so its study was started again.')
    return file


def given_place() -> StudyPlace:
    given = os.environ.get(VARIABLE)
    if not given:
        return StudyPlace()
    if "://" not in given:
        return StudyPlace(file=str(Path(given).resolve()))
    from sda_core.training.studies import without_login

    return StudyPlace(database=without_login(given))


def _ask_for(what: str) -> str:
    return f"This run's study is stored elsewhere. Set {VARIABLE} to {what}, and resume it."
