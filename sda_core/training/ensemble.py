"""Fitting the ensemble: all members in one pass, each stopped on people that it never sees."""

import copy
import math
from dataclasses import replace
from functools import partial

import numpy as np
import torch
from torch import Tensor

from sda_core.scoring.batch import Batch
from sda_core.scoring.ensemble.basis import Expanded
from sda_core.scoring.ensemble.ensemble import Ensemble
from sda_core.scoring.ensemble.members import DIRECT_SCALE, Masks
from sda_core.specs.fitter import Fitter
from sda_core.specs.solvers import CrossValidated, Stage
from sda_core.training import distributed, logit
from sda_core.training.directions import Directions
from sda_core.training.loop import Learner, Schedule, cosine, train
from sda_core.training.task import Fitted, Task, Validated, splittable

SAMPLE_ROWS = 60_000
FEWEST_BATCH_SETS, MOST_BATCH_SETS = 16, 128
BETAS = (0.9, 0.99)


class MembersLearner(Learner):
    """Trains a copy of the ensemble, which keeps a running average of that copy's parameters.

    `fold` has, for each person, the member that must not learn from them.
    """

    def __init__(
        self,
        ensemble: Ensemble,
        stage: Stage,
        fold: Tensor,
        averaging: float,
        directions: Directions,
    ) -> None:
        super().__init__(ensemble)
        self.average, self.moving = ensemble, copy.deepcopy(ensemble).requires_grad_()
        self.stage, self.fold, self.averaging, self.directions = stage, fold, averaging, directions
        self.before_step: Tensor | None = None
        self.connected = Masks(
            (ensemble.option_slopes != 0) | (not stage.sparse),
            (ensemble.situation_slopes != 0) | (not stage.sparse),
        )

    def parameters(self) -> list[Tensor]:
        return [*self.moving.parameters(), *self.average.parameters()]

    def decay(self, rounds_so_far: float) -> float:
        """What the rate is multiplied by."""
        return cosine(self.stage.rounds)(rounds_so_far) if self.stage.annealed else 1.0

    def find_gradients(self, batch: Batch, per_pick: Tensor, done: float) -> Tensor:
        moving, members = self.moving, len(self.moving.slopes)
        masks = Masks(self._mask(self.connected.option), self._mask(self.connected.situation))

        def log_probability(batch: Expanded) -> Tensor:
            return batch.sets.log_softmax(moving.scores(batch, masks=masks))

        logs = log_probability(self._expanded(batch))
        held_out_by = batch.sets.spread(self.fold[batch.person])
        seen = held_out_by[:, None] != torch.arange(members, device=logs.device)
        loss = -(batch.picks @ (logs * seen)).sum() * per_pick / (members - 1)
        penalty: Tensor | float = 0.0
        if nudge := self.directions.nudge(batch):
            penalty = nudge.penalty(logs, log_probability(moving.basis.expand(nudge.batch)))
        (loss + penalty).backward()
        with torch.no_grad():
            for own, average in zip(moving.parameters(), self.average.parameters(), strict=True):
                if own.grad is not None:
                    own.grad = distributed.averaged(own.grad)
                average.lerp_(own, 1 - self.averaging)
            self._decay_weights(self.stage.rate * self.decay(done * self.stage.rounds))
        self.before_step = moving.set_network.detach().clone()
        return loss.detach()

    def after_step(self) -> None:
        """Lengthen the step that the set network has just taken."""
        if self.before_step is not None:
            network = self.moving.set_network.detach()
            network.lerp_(self.before_step, 1 - self.stage.set_network_rate)
        self.before_step = None

    def validation_loss(self, batch: Batch) -> float:
        weights = batch.sets.sum(batch.picks)
        return float(weights @ self.held_out_losses(batch) / weights.sum())

    @torch.no_grad()
    def held_out_losses(self, batch: Batch) -> Tensor:
        """[sets]: each set is scored by the member that never saw it."""
        fold, losses = self.fold[batch.person], batch.x.new_zeros(len(batch))
        for member in fold.unique().tolist():
            numbers = (fold == member).nonzero().squeeze(1)
            own = self._expanded(batch.take(numbers))
            logs = own.sets.log_softmax(self.average.scores(own, slice(member, member + 1))[:, 0])
            losses[numbers] = -own.sets.sum(logs * own.pick_shares)
        return losses

    def _decay_weights(self, rate: float) -> None:
        """Apart from the gradient, as in AdamW (Loshchilov and Hutter 2019)."""
        moving, shrink = self.moving, rate * self.stage.weight_decay
        slopes = (moving.option_slopes, moving.situation_slopes)
        for own in (*slopes, moving.set_network, moving.taste_loadings):
            own.mul_(1 - shrink)
        for own in (moving.weight, moving.gain):
            own.mul_(1 - DIRECT_SCALE * shrink)
        spline_slopes = moving.option_slopes[:, :, moving.shape.inputs :]
        for stiff in (spline_slopes, moving.situation_slopes):
            stiff.mul_(1 - rate * self.stage.spline_decay)

    def _expanded(self, batch: Batch) -> Expanded:
        return batch if isinstance(batch, Expanded) else self.average.basis.expand(batch)

    def _mask(self, connected: Tensor) -> Tensor:
        """Each member goes without some of its inputs, for a whole step."""
        kept = torch.rand(len(connected), 1, connected.shape[2]) >= self.stage.dropout
        return connected * (kept.to(connected.device) / (1 - self.stage.dropout))


def fit_ensemble(task: Task, solver: CrossValidated) -> Fitted:
    data = splittable(task.data)
    whole = replace(task.everything, person=torch.tensor(data.person_of_set, device=task.device))
    shuffled = np.random.default_rng(task.settings.seed).permutation(data.people)
    fold = torch.tensor(shuffled % solver.members)

    sample = whole.sample(SAMPLE_ROWS)
    on_cpu = sample.to(torch.device("cpu"), torch.float32)
    ensemble = Ensemble(task.spec, task.shape(len(task.encoding.attributes)))
    exact = on_cpu.to(torch.device("cpu"), torch.float64)
    slopes = logit.without_each_fold(exact, fold[on_cpu.person], solver.members, solver.ridge)
    ensemble.begin(on_cpu, slopes.float().contiguous())
    ensemble.to(task.device)
    # The basis is many times the size of the data, so it is kept only for a sample.
    sample = ensemble.basis.expand(sample)
    source = sample if len(sample) == len(whole) else whole
    batch_sets = solver.batch_rows * len(whole) // len(whole.x)
    batch_sets = min(max(batch_sets, FEWEST_BATCH_SETS), MOST_BATCH_SETS)

    def draw(_: int) -> Batch:
        """One round's sets. To the loop a round is an epoch, however large the data is."""
        wanted = solver.steps_per_round * batch_sets
        laps = [torch.randperm(len(whole)) for _ in range(math.ceil(wanted / len(whole)))]
        return source.take(torch.cat(laps)[:wanted].to(task.device))

    best_loss, converged = math.inf, False
    for stage in solver.stages:
        learner = MembersLearner(
            copy.deepcopy(ensemble), stage, fold.to(task.device), solver.averaging, Directions(task)
        )
        schedule = Schedule(
            stage.rounds,
            batch_sets,
            stage.rate,
            learner.decay,
            patience=stage.patience or math.inf,
            betas=BETAS,
            leeway=solver.leeway,
        )
        report = partial(task.history.report, stage.name)
        trained = train(learner, draw, sample, schedule, report, task.checkpoints)
        if not trained.best_loss < (1 - solver.min_gain) * best_loss:
            # More training was tried, and found nothing more.
            converged = not trained.diverged
            break
        ensemble, best_loss, converged = learner.average, trained.best_loss, trained.converged
        if stage.sparse and trained.losses[-1] < best_loss:
            # It has begun to overfit.
            converged = not trained.diverged
            break
    scoring = MembersLearner(ensemble, stage, fold.to(task.device), 0, Directions(task))
    losses = torch.cat([scoring.held_out_losses(piece) for piece in whole.pieces()])
    validated = Validated(np.full(len(whole), True), losses.cpu().double().numpy())
    ensemble.cpu().requires_grad_(False)
    ensemble.learn_own_values(on_cpu.sample(SAMPLE_ROWS // 5))
    return Fitted(ensemble, converged, validated=validated)


ENSEMBLE = Fitter(
    "ensemble", fit_ensemble, CrossValidated(), obeys_directions=True, seconds=(20, 170)
)
