"""What each kind of job does. Each returns the figures to keep in its status."""

from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING

from sda_core.analysis.dimensions.stability import stability
from sda_core.analysis.evaluate import evaluate
from sda_core.runs.refits import save_refits
from sda_core.runs.stored import write_record
from sda_core.runs.workspace import open_run
from sda_core.training.fit import fit, fit_baseline
from sda_core.training.refits import refit

if TYPE_CHECKING:
    from sda_core.runs.worker import Reporter


def train(folder: Path, reporter: "Reporter") -> dict[str, float]:
    """Fit and save the model. With test sets, score it and a plain logit on them."""
    run = open_run(folder)
    settings = run.request.settings
    training, test = run.split(run.data())
    model = fit(
        training,
        settings.model,
        seed=settings.seed,
        dimensions=settings.dimensions,
        on_epoch=reporter.epoch,
    )
    model.save(run.model_path)
    if test is None:
        return {}
    baseline = evaluate(fit_baseline(training), test).add_prefix("mnl_")
    return {str(name): score for name, score in [*evaluate(model, test).items(), *baseline.items()]}


def check_stability(folder: Path, reporter: "Reporter") -> dict[str, float]:
    """Refit on halves of the people that the model learned from, and keep what came back."""
    run = open_run(folder)
    settings = run.request.settings
    model, (training, _) = run.model(), run.split(run.data())
    refits = refit(
        model,
        training,
        seed=settings.seed,
        dimensions=settings.dimensions,
        on_progress=reporter.progress,
    )
    save_refits(run, refits)
    found = stability(model, training, refits)
    write_record(run.stability.result, found)
    return {"stable": float(found.table()["stable"].sum()), "dimensions": found.dimensions}


TASKS: dict[str, Callable[[Path, "Reporter"], dict[str, float]]] = {
    "train": train,
    "stability": check_stability,
}
