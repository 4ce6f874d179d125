"""What each kind of job does. Each returns the figures to keep in its status."""

from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING

from sda_core.analysis.evaluate import evaluate
from sda_core.errors import collecting_cautions
from sda_core.runs.workspace import open_run
from sda_core.training.fit import fit, fit_baseline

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
    with collecting_cautions():
        baseline = evaluate(fit_baseline(training), test).add_prefix("mnl_")
    return {str(name): score for name, score in [*evaluate(model, test).items(), *baseline.items()]}


TASKS: dict[str, Callable[[Path, "Reporter"], dict[str, float]]] = {"train": train}
