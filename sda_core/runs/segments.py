"""A run's people, whose segments are found once and then kept in its folder."""

from contextlib import suppress

from sda_core.analysis.people.people import People
from sda_core.analysis.people.search import SegmentFit
from sda_core.choices.data import ChoiceData
from sda_core.errors import SdaError
from sda_core.model.choice_model import ChoiceModel
from sda_core.records import read_if_sound, write_record
from sda_core.runs.run import Run
from sda_core.runs.workspace import PRETRAINED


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
