"""A run's people, whose segments are found once and then kept in its folder."""

from contextlib import suppress
from pathlib import Path

from sda_core.analysis.people.people import People
from sda_core.analysis.people.search import SegmentFit
from sda_core.choices.data import ChoiceData
from sda_core.choices.fingerprint import fingerprint
from sda_core.errors import SdaError
from sda_core.model.choice_model import ChoiceModel
from sda_core.records import read_if_sound, write_record
from sda_core.runs.run import Run
from sda_core.runs.workspace import PRETRAINED, Workspace
from sda_core.storage import read_bytes


class PeopleOfRun(People):
    """`model` and `data` are the run's own, which the caller has opened already."""

    def __init__(self, run: Run, model: ChoiceModel, data: ChoiceData) -> None:
        super().__init__(model, data)
        self._run = run

    def segment_fit(self) -> SegmentFit:
        path = self._run.folder / "segments.json"
        if kept := read_if_sound(path, SegmentFit, "segments"):
            return kept
        fit = super().segment_fit()
        if self._run.folder.parent != PRETRAINED:
            # On a full disk, they are found again next time.
            with suppress(SdaError):
                write_record(path, fit)
        return fit


def people_of_kept_model(
    workspace: Workspace, path: Path, model: ChoiceModel, data: ChoiceData
) -> People | None:
    """If the `model` from this file is that of a run on this data, and has personal tastes."""
    if not (model.offers.personal and data.roles.chosen):
        return None
    content = read_bytes(path)
    for run in workspace.on(fingerprint(data)).values():
        with suppress(SdaError):
            if read_bytes(run.model_path) == content:
                return PeopleOfRun(run, model, data)
    return None
