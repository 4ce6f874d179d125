"""What a run's stability job leaves in its folder."""

from collections.abc import Sequence
from contextlib import suppress

from sda_core.analysis.dimensions.stability import Stability
from sda_core.errors import SdaError, caution
from sda_core.model.choice_model import ChoiceModel, load
from sda_core.records import DamagedError, read_record
from sda_core.runs.job import Status
from sda_core.runs.run import Run


def save_refits(run: Run, refits: Sequence[ChoiceModel]) -> None:
    for number, model in enumerate(refits):
        model.save(run.stability.file(f"{number}.sda"))


def stored_stability(run: Run) -> Stability | None:
    try:
        if run.stability.result.exists():
            return read_record(run.stability.result, Stability, "stability")
    except DamagedError as error:
        _set_aside(run, error)
    return None


def stored_refits(run: Run) -> list[ChoiceModel]:
    """Empty until the job has finished, since its result is written last."""
    found = stored_stability(run)
    try:
        return [load(run.stability.file(f"{n}.sda")) for n in range(found.refits if found else 0)]
    except DamagedError as error:
        _set_aside(run, error)
    return []


def _set_aside(run: Run, error: DamagedError) -> None:
    """The model works without refits. Their job now counts as failed, so it can be done again."""
    caution(f"The refits are left out. {error}")
    with suppress(SdaError):
        if run.stability.status().state == "finished":
            run.stability.write(Status("failed", message=str(error)))
