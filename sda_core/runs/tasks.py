"""What each kind of job does. Each returns the figures to keep in its status.

Started again after a stop or a kill, each takes up what it had stored.
"""

from collections.abc import Callable
from dataclasses import asdict, replace
from functools import partial
from pathlib import Path

from sda_core.analysis.compare.comparison import Comparison
from sda_core.analysis.compare.run import complete
from sda_core.analysis.dimensions.stability import stability
from sda_core.analysis.evaluate import held_out_scores
from sda_core.analysis.verdict.ladder import verdict
from sda_core.choices.data import ChoiceData
from sda_core.choices.stream import open_stream
from sda_core.model.choice_model import ChoiceModel
from sda_core.model.record import Epoch
from sda_core.records import read_if_sound, write_record
from sda_core.runs.comparisons import open_comparison
from sda_core.runs.refits import save_refits
from sda_core.runs.reporter import Reporter
from sda_core.runs.run import Run, Settings, open_run
from sda_core.runs.study_place import storage_of
from sda_core.specs.assembly import check_installed
from sda_core.specs.search import Search
from sda_core.training.checkpoints import Checkpoints
from sda_core.training.fit import fit_baseline, fit_with
from sda_core.training.held_out import with_test_sets
from sda_core.training.refits import refit_with


def train(folder: Path, reporter: Reporter) -> dict[str, float]:
    """Fit and save the model. Score it on any holdouts, and beside a logit on any test sets."""
    run = open_run(folder)
    settings = run.request.settings
    training, test = settings.split(run.data())
    check_installed(settings.fitted_spec)
    checkpoints = Checkpoints(folder)
    if run.model_path.exists():
        # Only the scores are missing, and the user may have named its dimensions since.
        model = run.model()
        reporter.status = replace(reporter.status, epochs=model.record.history)
    elif settings.search:
        model = _tuned(run, training, reporter)
    else:
        model = learn(training, settings, reporter.epoch, checkpoints)
    model.save(run.model_path)
    checkpoints.clear()
    scores = _holdout_scores(model, training)
    if test is None:
        return scores
    plain = fit_baseline(model.read(training))
    with_test_sets(model, plain, test).save(run.model_path)
    baseline = held_out_scores(plain, test).add_prefix("mnl_")
    tested = [*held_out_scores(model, test).items(), *baseline.items()]
    return {str(name): score for name, score in tested} | scores


def _holdout_scores(model: ChoiceModel, data: ChoiceData) -> dict[str, float]:
    if (holdout := data.holdout) is None:
        return {}
    scores = held_out_scores(model, holdout.first_choices())
    return {f"holdout_{name}": scores[name] for name in ("log_loss", "top_1")}


def learn(
    training: ChoiceData,
    settings: Settings,
    on_epoch: Callable[[Epoch], None],
    checkpoints: Checkpoints | None = None,
) -> ChoiceModel:
    streamed = settings.stream
    return fit_with(
        open_stream(Path(streamed), training.roles, settings.passes) if streamed else training,
        settings.fitted_spec,
        settings.for_fit(training.roles),
        settings.device,
        on_epoch,
        checkpoints,
    )


def _tuned(run: Run, training: ChoiceData, reporter: Reporter) -> ChoiceModel:
    from sda_core.training.tune import tune

    settings = run.request.settings
    tuned = tune(
        training,
        settings.fitted_spec,
        seed=settings.seed,
        dimensions=settings.dimensions,
        device=settings.device,
        storage=storage_of(run),
        on_trial=partial(write_record, run.study_path),
        on_progress=reporter.progress,
        **asdict(settings.search or Search()),
    )
    write_record(run.study_path, tuned.study)
    reporter.status = replace(reporter.status, epochs=tuned.model.record.history)
    return tuned.model


def check_stability(folder: Path, reporter: Reporter) -> dict[str, float]:
    """Refit on halves of the people that the model learned from, and keep what came back."""
    run = open_run(folder)
    settings = run.request.settings
    model, (training, _) = run.model(), settings.split(run.data())
    checkpoints = Checkpoints(folder)
    # A model of version 1 does not say whether its dimensions were fixed. Its run does.
    again = replace(model.settings, dimensions=model.settings.dimensions or settings.dimensions)
    refits = refit_with(
        model.read(training),
        model.spec,
        again,
        on_progress=reporter.progress,
        checkpoints=checkpoints,
    )
    save_refits(run, refits)
    found = stability(model, training, refits)
    write_record(run.stability.result, found)
    checkpoints.clear()
    return {"stable": float(found.table()["stable"].sum()), "dimensions": found.dimensions}


def compare(folder: Path, reporter: Reporter) -> dict[str, float]:
    """The verdict first, since it is the quicker answer. Then one fit after another."""
    kept = open_comparison(folder)
    data = kept.data()
    found = read_if_sound(kept.job.result, Comparison, "comparison")
    if found is None:
        found = Comparison(kept.request.plan)
    first = 3 / (3 + len(found.plan.cells())) if kept.request.verdict else 0.0
    if first and found.verdict is None:
        seed = found.plan.seed
        reached = verdict(data, seed=seed, on_progress=lambda done: reporter.progress(first * done))
        found = replace(found, verdict=reached)
        write_record(kept.job.result, found)
    for grown in complete(found, data, lambda done: reporter.progress(first + (1 - first) * done)):
        write_record(kept.job.result, grown)
    return {}


TASKS: dict[str, Callable[[Path, Reporter], dict[str, float]]] = {
    "train": train,
    "stability": check_stability,
    "compare": compare,
}
