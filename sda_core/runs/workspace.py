"""The folder in which a user's work is kept, and the runs in it."""

import os
from collections.abc import Mapping
from contextlib import suppress
from datetime import UTC, datetime
from pathlib import Path

import platformdirs

from sda_core import bundle
from sda_core.choices.data import ChoiceData
from sda_core.choices.fingerprint import fingerprint
from sda_core.runs.run import Request, Run, Settings, open_run
from sda_core.runs.store import Store
from sda_core.runs.study_place import given_place, note_place
from sda_core.runs.trash import KIND_IN
from sda_core.storage import PRIVATE, changing, make_folder, read_bytes, write_atomically

VARIABLE = "SDA_WORKSPACE"
PRETRAINED = bundle.DATA / "runs"


class Workspace(Store[Run]):
    """Pretrained runs are read-only. Changing one copies it here, where it hides the original."""

    def __init__(self, root: Path | None = None) -> None:
        given = root or os.environ.get(VARIABLE) or platformdirs.user_data_dir("sda", False)
        super().__init__(Path(given).expanduser().resolve() / "runs", PRETRAINED, "run", open_run)
        # Earlier releases left these open to all. The root may be a folder of the user's own.
        for name in (*KIND_IN, "trash"):
            with suppress(OSError):
                if (self.root / name).stat().st_mode & 0o077:
                    (self.root / name).chmod(PRIVATE)

    def create(
        self, data: ChoiceData, dataset: str, settings: Settings, example: str | None = None
    ) -> Run:
        """Store a request to train. It starts with `run.training.start()`."""
        request = Request(
            dataset, data.roles, settings, datetime.now(UTC), example, fingerprint(data)
        )
        place = given_place() if settings.search else None
        run = self.add(request, request.created, "train", None if example else data)
        if place:
            note_place(run, place)
        return run

    def writable(self, run: Run) -> Run:
        """The run itself, or for a pretrained one the user's own copy."""
        with changing(self.root):
            if run.id not in self.ids() and run.folder.parent == self.bundled:
                make_folder(self.folder / run.id)
                for file in sorted(run.folder.iterdir(), key=lambda file: file.name == "run.json"):
                    write_atomically(self.folder / run.id / file.name, read_bytes(file))
            return self.open(run.id)

    def name_dimensions(self, run: Run, names: Mapping[int, str]) -> None:
        """Names that are not given stay as they are on disk, whoever saved them."""
        with changing(self.root):
            own = self.writable(run)
            own.model().with_names(names).save(own.model_path)
