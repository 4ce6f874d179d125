"""What a run's stability job leaves in its folder."""

from collections.abc import Sequence

from sda_core.analysis.dimensions.stability import Stability
from sda_core.model.choice_model import ChoiceModel, load
from sda_core.records import read_record
from sda_core.runs.run import Run


def save_refits(run: Run, refits: Sequence[ChoiceModel]) -> None:
    for number, model in enumerate(refits):
        model.save(run.stability.file(f"{number}.sda"))


def stored_stability(run: Run) -> Stability | None:
    return (
        read_record(run.stability.result, Stability, "stability")
        if run.stability.result.exists()
        else None
    )


def stored_refits(run: Run) -> list[ChoiceModel]:
    """Empty until the job has finished, since its result is written last."""
    found = stored_stability(run)
    return [load(run.stability.file(f"{n}.sda")) for n in range(found.refits if found else 0)]
