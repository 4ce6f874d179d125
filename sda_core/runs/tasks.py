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
from sda_core.errors import collecting_cautions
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

# The share of a run's work that the fit to its split takes.
FIRST_FIT = 0.45


def train(folder: Path, reporter: Reporter) -> dict[str, float]:
    """With test sets, a first fit to the others gives the scores. The model is fitted to all."""
    run = open_run(folder)
    settings, data, checkpoints = run.request.settings, run.data(), Checkpoints(folder)
    check_installed(settings.fitted_spec)
    training, test = settings.split(data)
    # If it is there, only the scores are missing, and the user may have named its dimensions.
    model = run.model() if run.model_path.exists() else None
    if test is not None and settings.final_fit:
        with collecting_cautions():
            first = _fit(run, training, reporter, checkpoints, share=FIRST_FIT)
            first, scores = _tested(first, training, test)
        model = model or _final_fit(first, data, settings, reporter, checkpoints)
    else:
        model, scores = model or _fit(run, training, reporter, checkpoints), {}
        if test is not None:
            model, scores = _tested(model, training, test)
    model.save(run.model_path)
    checkpoints.clear()
    reporter.status = replace(reporter.status, epochs=model.record.history)
    return scores | _holdout_scores(model, run.learned_from(data))


def _fit(
    run: Run, data: ChoiceData, reporter: Reporter, checkpoints: Checkpoints, share: float = 1.0
) -> ChoiceModel:
    """`share` is how much of the job's work this is."""
    if run.request.settings.search:
        return _tuned(run, data, lambda done: reporter.progress(share * done))
    return learn(data, run.request.settings, _as_part(reporter, 0, share), checkpoints)


def _final_fit(
    first: ChoiceModel,
    data: ChoiceData,
    settings: Settings,
    reporter: Reporter,
    checkpoints: Checkpoints,
) -> ChoiceModel:
    """It has seen every set, so its standing is that of the `first` fit."""
    reporter.status = replace(reporter.status, epochs=())
    settings = replace(settings, spec=first.spec) if settings.search else settings
    model = learn(data, settings, _as_part(reporter, FIRST_FIT, 1), checkpoints, assessed=False)
    return replace(model, record=replace(model.record, held_out=first.record.held_out))


def _as_part(reporter: Reporter, start: float, end: float) -> Callable[[Epoch], None]:
    return lambda epoch: reporter.epoch(replace(epoch, done=start + (end - start) * epoch.done))


def _tested(
    model: ChoiceModel, training: ChoiceData, test: ChoiceData
) -> tuple[ChoiceModel, dict[str, float]]:
    """The model with its standing on the test sets, and its scores there beside a logit's."""
    plain = fit_baseline(model.read(training))
    baseline = held_out_scores(plain, test).add_prefix("mnl_")
    scores = [*held_out_scores(model, test).items(), *baseline.items()]
    return with_test_sets(model, plain, test), {str(name): score for name, score in scores}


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
    assessed: bool = True,
) -> ChoiceModel:
    streamed = settings.stream
    return fit_with(
        open_stream(Path(streamed), training.roles, settings.passes) if streamed else training,
        settings.fitted_spec,
        settings.for_fit(training.roles),
        settings.device,
        on_epoch,
        checkpoints,
        assessed,
    )


def _tuned(run: Run, training: ChoiceData, on_progress: Callable[[float], None]) -> ChoiceModel:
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
        on_progress=on_progress,
        **asdict(settings.search or Search()),
    )
    write_record(run.study_path, tuned.study)
    return tuned.model


def check_stability(folder: Path, reporter: Reporter) -> dict[str, float]:
    """Refit on halves of the people that the model learned from, and keep what came back."""
    run = open_run(folder)
    settings = run.request.settings
    model, training = run.model(), run.learned_from(run.data())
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
