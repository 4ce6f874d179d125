"""Fitting the ensemble: all members in one pass, each stopped on people that it never sees."""

import copy
import math
from dataclasses import dataclass, replace
from functools import partial

import numpy as np
import torch
from torch import Tensor

from sda_core.scoring.batch import Batch
from sda_core.scoring.ensemble.ensemble import DIRECT_PACE, Ensemble
from sda_core.scoring.ensemble.grouping import own_values
from sda_core.scoring.ensemble.senses import Sensed
from sda_core.scoring.scorer import Scorer
from sda_core.training import distributed, logit
from sda_core.training.directions import Directions
from sda_core.training.loop import Learner, Schedule, cosine, train
from sda_core.training.task import Task, splittable

MEMBERS, RIDGE, SAMPLE_ROWS = 8, 10.0, 60_000
BATCH_ROWS, BATCH_SETS = 768, (16, 128)
# To the epoch loop, so many steps are one epoch, however large the data is.
STEPS = 40
BETAS, AVERAGING = (0.9, 0.99), 0.98
# Members are validated alone, but their mean goes on improving after each has begun to overfit.
LEEWAY = 0.0015


@dataclass(frozen=True)
class Stage:
    name: str
    rounds: int
    patience: float
    rate: float
    dropout: float
    decay: float
    narrow: bool = False
    slowing: bool = False
    # How many times longer the set network's steps are.
    stride: float = 1.0
    # More decay for the bins and shifts alone, which keeps curves straight and bends still.
    stiffness: float = 0.0

    def pace(self, rounds_so_far: float) -> float:
        """What the rate is multiplied by, and the decay with it."""
        return cosine(self.rounds)(rounds_so_far) if self.slowing else 1.0


# Most data is used up by the first stage. If that has not begun to overfit, a short trial without
# its restraints shows whether there is more to learn. A stage is kept, and the next begun, only if
# it takes `WORTH` off the loss.
WORTH = 0.02
STAGES = (
    Stage("Training", 60, 6, 0.01, dropout=0.15, decay=0.2, narrow=True),
    Stage("Looking for detail", 3, 3, 0.01, dropout=0, decay=0.02),
    # Its gain comes as it slows, so it always runs to the end.
    Stage(
        "Sharpening", 500, math.inf, 0.01, 0, decay=0.015, slowing=True, stride=3, stiffness=0.25
    ),
)


class Members(Learner):
    """Trains a copy of the ensemble, which keeps a running average of that copy's parameters.

    The last column of a batch's context names the member that must not learn from each set.
    """

    def __init__(self, ensemble: Ensemble, stage: Stage, directions: Directions) -> None:
        super().__init__(ensemble)
        self.average, self.moving = ensemble, copy.deepcopy(ensemble).requires_grad_()
        self.stage, self.directions = stage, directions
        self.before_step: Tensor | None = None
        self.wires = [(own != 0) | (not stage.narrow) for own in (ensemble.curves, ensemble.shifts)]

    def parameters(self) -> list[Tensor]:
        return [*self.moving.parameters(), *self.average.parameters()]

    def find_gradients(self, batch: Batch, per_pick: Tensor, done: float) -> Tensor:
        batch, held_by = _untagged(batch)
        moving, members = self.moving, len(self.moving.slopes)
        masks = (self._mask(self.wires[0]), self._mask(self.wires[1]))

        def log_probability(batch: Sensed) -> Tensor:
            return batch.sets.log_softmax(moving.scores(batch, masks=masks))

        logs = log_probability(self._sensed(batch))
        seen = batch.sets.spread(held_by)[:, None] != torch.arange(members, device=logs.device)
        loss = -(batch.picks @ (logs * seen)).sum() * per_pick / (members - 1)
        penalty: Tensor | float = 0.0
        if nudge := self.directions.nudge(batch):
            penalty = nudge.penalty(logs, log_probability(moving.senses.read(nudge.batch)))
        (loss + penalty).backward()
        with torch.no_grad():
            for own, average in zip(moving.parameters(), self.average.parameters(), strict=True):
                if own.grad is not None:
                    own.grad = distributed.averaged(own.grad)
                average.lerp_(own, 1 - AVERAGING)
            self._shrink(self.stage.rate * self.stage.pace(done * self.stage.rounds))
        self.before_step = moving.pooled.detach().clone()
        return loss.detach()

    def settle(self) -> None:
        if self.before_step is not None:
            self.moving.pooled.detach().lerp_(self.before_step, 1 - self.stage.stride)
        self.before_step = None

    @torch.no_grad()
    def validation_loss(self, batch: Batch) -> float:
        """Each set is scored by the member that never saw it."""
        batch, held_by = _untagged(batch)
        total = 0.0
        for member in held_by.unique().long().tolist():
            own = self._sensed(batch.take((held_by == member).nonzero().squeeze(1)))
            scores = self.average.scores(own, slice(member, member + 1))
            total -= float(own.picks @ own.sets.log_softmax(scores[:, 0]))
        return total / float(batch.picks.sum())

    def _shrink(self, rate: float) -> None:
        moving, shrink = self.moving, rate * self.stage.decay
        for own in (moving.curves, moving.shifts, moving.pooled, moving.tastes.lines):
            own.mul_(1 - shrink)
        for own in (moving.weight, moving.gain):
            own.mul_(1 - DIRECT_PACE * shrink)
        for stiff in (moving.curves[:, :, moving.shape.inputs :], moving.shifts):
            stiff.mul_(1 - rate * self.stage.stiffness)

    def _sensed(self, batch: Batch) -> Sensed:
        return batch if isinstance(batch, Sensed) else self.average.senses.read(batch)

    def _mask(self, wires: Tensor) -> Tensor:
        """Each member goes without some of its inputs, for a whole step."""
        kept = torch.rand(len(wires), 1, wires.shape[2]) >= self.stage.dropout
        return wires * (kept.to(wires.device) / (1 - self.stage.dropout))


def fit_ensemble(task: Task) -> Scorer:
    data, whole = splittable(task.data), task.everything
    held_by = np.random.default_rng(task.seed).permutation(data.people) % MEMBERS
    tags = torch.tensor(held_by[data.person_of_set]).to(whole.context)
    tagged = replace(whole, context=torch.column_stack([whole.context, tags]))
    sample = tagged.sample(SAMPLE_ROWS)
    on_cpu, sample_tags = _untagged(sample.to(torch.device("cpu"), torch.float32))
    ensemble = Ensemble(task.spec, task.shape(len(task.encoding.attributes)))
    ensemble.begin(on_cpu, _logits(on_cpu, sample_tags))
    ensemble.to(task.device)
    sample = replace(ensemble.senses.read(_untagged(sample)[0]), context=sample.context)
    # What is sensed is many times the size of the data, so it is kept only for a sample.
    source = sample if len(sample) == len(whole) else tagged
    sets = int(np.clip(BATCH_ROWS * len(whole) // len(whole.x), *BATCH_SETS))

    def draw(_: int) -> Batch:
        laps = [torch.randperm(len(whole)) for _ in range(math.ceil(STEPS * sets / len(whole)))]
        return source.take(torch.cat(laps)[: STEPS * sets].to(task.device))

    best = math.inf
    for stage in STAGES:
        learner = Members(copy.deepcopy(ensemble), stage, Directions(task))
        schedule = Schedule(
            stage.rounds, sets, stage.rate, stage.pace, stage.patience, betas=BETAS, leeway=LEEWAY
        )
        loss = train(learner, draw, sample, schedule, partial(task.report, stage.name))
        if not loss < (1 - WORTH) * best:
            break
        ensemble, best = learner.average, loss
        if stage.narrow and task.history[-1].training_loss < loss:
            break
    ensemble.cpu().requires_grad_(False)
    ensemble.own_slopes = own_values(ensemble, on_cpu.sample(SAMPLE_ROWS // 5))
    return ensemble


def _logits(batch: Batch, held_by: Tensor) -> Tensor:
    """[members, inputs]: a Newton step from everyone's logit to one without a member's people."""
    batch = batch.to(batch.x.device, torch.float64)
    slopes = logit.best_slopes(batch, RIDGE)
    folds = [(held_by == member).nonzero().squeeze(1) for member in range(MEMBERS)]
    parts = [logit.derivatives([batch.take(own)] if len(own) else [], slopes) for own in folds]
    information = torch.stack([part.information for part in parts])
    others = information.sum(dim=0) - information + RIDGE * torch.eye(len(slopes))
    moves: Tensor = torch.linalg.solve(others, torch.stack([part.gradient for part in parts]))
    return (slopes - moves).float().contiguous()


def _untagged(batch: Batch) -> tuple[Batch, Tensor]:
    return replace(batch, context=batch.context[:, :-1]), batch.context[:, -1]
