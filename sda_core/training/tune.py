"""`tune`: search a network's rate, weight decay and dropout, on validation sets alone."""

import math
import time
from collections.abc import Callable
from contextlib import nullcontext
from dataclasses import asdict, dataclass, replace

import optuna
from optuna.samplers import BaseSampler, PartialFixedSampler, TPESampler
from optuna.study import StudyDirection

from sda_core.choices.data import ChoiceData
from sda_core.errors import SdaError, collecting_cautions
from sda_core.model.choice_model import ChoiceModel
from sda_core.model.record import Epoch
from sda_core.model.study import Study
from sda_core.model.tensors import to_batch
from sda_core.specs.catalog import find_spec
from sda_core.specs.search import PRESETS, Search, check_tunable
from sda_core.specs.spec import Spec
from sda_core.training.constants import with_constants_decided
from sda_core.training.fit import check_settings, fit
from sda_core.training.loop import log_loss, top_1
from sda_core.training.studies import STANDING, Storage, open_study, run_trial, snapshot, study_name
from sda_core.training.task import validation_sets

MEASURES = {
    "log_loss": (log_loss, StudyDirection.MINIMIZE),
    "top_1": (top_1, StudyDirection.MAXIMIZE),
}


@dataclass(frozen=True)
class Tuned:
    """The best trial's model, and everything that was tried."""

    model: ChoiceModel
    study: Study


def tune(
    data: ChoiceData,
    name: str | Spec = "sda_plus",
    *,
    preset: str = "default",
    trials: int | None = None,
    minutes: float | None = None,
    seed: int = 0,
    dimensions: int | None = None,
    device: str = "cpu",
    storage: Storage = None,
    on_trial: Callable[[Study], None] | None = None,
    on_progress: Callable[[float], None] | None = None,
) -> Tuned:
    """Tune a model with Optuna. Give it training data only: it holds out its own validation sets.

    Args:
        preset: "default", or "paper" for section D.3.
        trials: How many the study should hold in the end, counting earlier calls and other workers.
        minutes: This call's budget. The first trial always finishes.
        storage: A file or a database URL. The same call then resumes the study, or joins it.
        on_trial: Called after each trial.
        on_progress: Called after each epoch with the share done. It may raise to stop.
    """
    spec, search = find_spec(name), Search(preset, trials, minutes)
    check_tunable(spec)
    check_settings(data, spec, seed, dimensions)
    spec, plan = with_constants_decided(data, spec), PRESETS[search.preset]
    budget = Search(preset, trials or plan.trials, minutes or plan.minutes)
    trier = _Trier(data, spec, budget, seed, dimensions, device, on_progress or (lambda _: None))
    measure = plan.descent.stop_on
    named = study_name(data, spec.name, bool(spec.constants), preset, seed, dimensions)
    with open_study(storage, named, MEASURES[measure][1]) as study:
        study.pruner = optuna.pruners.MedianPruner(n_startup_trials=3, n_warmup_steps=4)
        found = snapshot(study, measure)
        while found.best is None or trier.share_done(len(found.trials)) < 1:
            run_trial(study, trier.score)
            found = snapshot(study, measure)
            if on_trial:
                on_trial(found)
    kept = trier.best if trier.best_settings == found.best.settings else None
    return Tuned(kept or trier.fit(found.best.settings, lambda _: None), found)


class _Trier:
    def __init__(
        self,
        data: ChoiceData,
        spec: Spec,
        budget: Search,
        seed: int,
        dimensions: int | None,
        device: str,
        on_progress: Callable[[float], None],
    ) -> None:
        self.data, self.spec, self.budget, self.seed = data, spec, budget, seed
        self.plan = PRESETS[budget.preset]
        self.dimensions, self.device, self.on_progress = dimensions, device, on_progress
        self.validation = data.select(
            validation_sets(data, seed, self.plan.descent.validation_share)
        )
        self.started = time.monotonic()
        self.best: ChoiceModel | None = None
        self.best_settings: dict[str, float] = {}

    def share_done(self, trials: int) -> float:
        spent = (time.monotonic() - self.started) / 60 / (self.budget.minutes or math.inf)
        return min(1.0, max(spent, trials / (self.budget.trials or 1)))

    def fit(self, settings: dict[str, float], on_epoch: Callable[[Epoch], None]) -> ChoiceModel:
        spec = replace(self.spec, descent=replace(self.plan.descent, **settings))  # type: ignore[arg-type]
        return fit(
            self.data,
            spec,
            seed=self.seed,
            dimensions=self.dimensions,
            device=self.device,
            on_epoch=on_epoch,
        )

    def score(self, trial: optuna.Trial) -> float:
        earlier = [t for t in trial.study.get_trials(False, STANDING) if t.number < trial.number]
        scores = [t.value for t in earlier if t.state == optuna.trial.TrialState.COMPLETE]
        trial.study.sampler = self._sampler(len(earlier))
        ranges = self.plan.ranges
        settings = {
            name: trial.suggest_float(name, *ranges[name][:2], log=ranges[name].log)
            for name in self.spec.tunable
        }

        def watch(epoch: Epoch) -> None:
            self.on_progress(self.share_done(len(earlier)))
            if self.plan.thrifty and epoch.validation_loss is not None:
                trial.report(epoch.validation_loss, epoch.number)
            if scores and (self.share_done(0) >= 1 or trial.should_prune()):
                raise optuna.TrialPruned

        self.on_progress(self.share_done(len(earlier)))
        # The data's own warnings would be the same in every trial.
        with collecting_cautions() if earlier else nullcontext():
            model = self.fit(settings, watch)
        measure, direction = MEASURES[self.plan.descent.stop_on]
        with collecting_cautions():
            score = measure(model.scorer, to_batch(model.read(self.validation), model.encoding))
        if not math.isfinite(score):
            raise SdaError("The validation sets give no score. Are all their weights zero?")
        sign = 1 if direction == StudyDirection.MINIMIZE else -1
        if all(other is None or sign * score < sign * other for other in scores):
            self.best, self.best_settings = model, settings
        return score

    def _sampler(self, place: int) -> BaseSampler:
        """Seeded by the trial's place, so that workers differ and a resumed study repeats."""
        sampler = TPESampler(seed=(self.seed * 100_003 + place) % 2**32)
        if place or not self.plan.thrifty:
            return sampler
        return PartialFixedSampler(asdict(self.plan.descent), sampler)
