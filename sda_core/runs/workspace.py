"""The folder in which a user's runs are kept."""

import os
import secrets
import shutil
from collections.abc import Mapping
from datetime import UTC, datetime
from pathlib import Path

import platformdirs

from sda_core import bundle
from sda_core.choices.data import ChoiceData
from sda_core.errors import SdaError
from sda_core.runs.job import Status
from sda_core.runs.run import Request, Run, Settings, table_bytes
from sda_core.runs.stored import read_record, write_record
from sda_core.storage import write_atomically
from sda_core.wording import no_such

VARIABLE = "SDA_WORKSPACE"
PRETRAINED = bundle.DATA / "runs"
_REQUEST = "run.json"


class Workspace:
    """Pretrained runs are read-only. Changing one copies it here, where it hides the original."""

    def __init__(self, root: Path | None = None) -> None:
        given = root or os.environ.get(VARIABLE) or platformdirs.user_data_dir("sda", False)
        self.root = Path(given).expanduser().resolve()
        self.folder = self.root / "runs"

    def ids(self) -> list[str]:
        """The runs kept here, newest first."""
        return _ids_in(self.folder)[::-1]

    def all_ids(self) -> list[str]:
        """The user's own runs, then the pretrained ones."""
        pretrained = _ids_in(PRETRAINED)
        return [run_id for run_id in self.ids() if run_id not in pretrained] + pretrained

    def open(self, run_id: str) -> Run:
        if run_id not in self.all_ids():
            raise SdaError(no_such("run", run_id, self.all_ids()))
        return open_run((self.folder if run_id in self.ids() else PRETRAINED) / run_id)

    def create(
        self, data: ChoiceData, dataset: str, settings: Settings, example: str | None = None
    ) -> Run:
        """Store a request to train. It starts with `run.training.start()`."""
        now = datetime.now(UTC)
        request = Request(dataset, data.roles, settings, now, example)
        run = Run(self.folder / f"{now:%Y%m%d-%H%M%S}-{secrets.token_hex(2)}", request)
        self.make(run.folder)
        if example is None:
            write_atomically(run.data_path, table_bytes(data))
        run.training.write(Status("starting"))
        # Written last: a folder without it is not a run.
        write_record(run.folder / _REQUEST, request)
        return run

    def writable(self, run: Run) -> Run:
        """The run itself, or for a pretrained one the user's own copy."""
        if run.id not in self.ids():
            self.make(self.folder / run.id)
            for file in sorted(run.folder.iterdir(), key=lambda file: file.name == _REQUEST):
                write_atomically(self.folder / run.id / file.name, file.read_bytes())
        return self.open(run.id)

    def name_dimensions(self, run: Run, names: Mapping[int, str]) -> None:
        named = self.open(run.id).model().with_names(names)
        named.save(self.writable(run).model_path)

    def delete(self, run_id: str) -> None:
        """Delete a run, even a damaged one. Deleting the copy of a pretrained run resets it."""
        if run_id not in self.ids():
            raise SdaError(no_such("run of yours called", run_id, self.ids()))
        try:
            run = self.open(run_id)
            busy = any(job.exists and job.status().active for job in (run.training, run.stability))
        except SdaError:
            busy = False
        if busy:
            raise SdaError(f'Run "{run_id}" is still at work. Cancel it, or wait for it to end.')
        shutil.rmtree(self.folder / run_id)

    def make(self, folder: Path) -> None:
        try:
            folder.mkdir(parents=True, exist_ok=True)
        except OSError as error:
            message = f'Could not write in the workspace "{self.root}": {error.strerror}.'
            raise SdaError(message) from error


def open_run(folder: Path) -> Run:
    return Run(folder, read_record(folder / _REQUEST, Request))


def _ids_in(folder: Path) -> list[str]:
    return sorted(request.parent.name for request in folder.glob(f"*/{_REQUEST}"))
