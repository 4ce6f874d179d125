"""The one epoch loop."""

import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass

import torch
from torch import Tensor

from sda_core.errors import caution
from sda_core.scoring.batch import Batch
from sda_core.scoring.ranks import Standing
from sda_core.scoring.scorer import Scorer

# Called after each epoch with the training loss, the validation loss and the share done.
Report = Callable[[float, float | None, float], None]


@dataclass(frozen=True)
class Schedule:
    """Adam's `rate` is multiplied by `decay(epochs so far)`.

    Training stops after `patience` epochs without a better validation loss or, `by_accuracy`, a
    better top-1. The first `warm_up` epochs neither count towards that nor can be kept as the best.
    """

    epochs: int
    batch_sets: int
    rate: float
    decay: Callable[[float], float]
    patience: float = math.inf
    warm_up: int = 0
    weight_decay: float = 0.0
    betas: tuple[float, float] = (0.9, 0.999)
    by_accuracy: bool = False


class Learner:
    """What the optimiser moves, and in which direction. This one descends the log-loss."""

    def __init__(self, scorer: Scorer) -> None:
        self.scorer = scorer

    def parameters(self) -> list[Tensor]:
        return list(self.scorer.parameters())

    def find_gradients(self, batch: Batch, per_pick: Tensor, done: float) -> Tensor:
        """Fill in the parameters' gradients, and return the batch's log-loss."""
        loss = -(batch.picks @ self.scorer.log_probability(batch)) * per_pick
        loss.backward()
        return loss.detach()

    def settle(self) -> None:
        """Bring the scorer into line after the parameters have moved."""


@torch.no_grad()
def top_1(scorer: Scorer, batch: Batch) -> float:
    def hits(piece: Batch) -> float:
        standing = Standing.of(scorer.score(piece), piece.picks, piece.sets)
        return float(piece.sets.sum(piece.picks) @ standing.within(1))

    return sum(map(hits, batch.pieces())) / float(batch.picks.sum())


@torch.no_grad()
def log_loss(scorer: Scorer, batch: Batch) -> float:
    total = sum(float(piece.picks @ scorer.log_probability(piece)) for piece in batch.pieces())
    return -total / float(batch.picks.sum())


def train(
    learner: Learner, training: Batch, validation: Batch | None, schedule: Schedule, report: Report
) -> None:
    """Train in place. With validation sets, stop early and keep the epoch that suited them best."""
    parameters = learner.parameters()
    best_loss, best_epoch, best = math.inf, 0, _copies(parameters)
    for epoch, training_loss in enumerate(_epochs(learner, training, schedule)):
        validation_loss = None if validation is None else log_loss(learner.scorer, validation)
        finite = all(parameter.isfinite().all() for parameter in parameters)
        if not (finite and math.isfinite(training_loss + (validation_loss or 0))):
            caution("The loss stopped being a number. Training ended at the best epoch before it.")
            break
        if validation is None or validation_loss is None or epoch < schedule.warm_up:
            best_epoch, best = epoch, _copies(parameters)
        else:
            loss = -top_1(learner.scorer, validation) if schedule.by_accuracy else validation_loss
            if loss < best_loss:
                best_loss, best_epoch, best = loss, epoch, _copies(parameters)
        report(training_loss, validation_loss, (epoch + 1) / schedule.epochs)
        if epoch - best_epoch >= schedule.patience:
            break
    for parameter, kept in zip(parameters, best, strict=True):
        parameter.detach().copy_(kept)
    learner.settle()


def _epochs(learner: Learner, training: Batch, schedule: Schedule) -> Iterator[float]:
    """Make one pass over the shuffled sets at a time, and yield its mean loss."""
    optimiser = torch.optim.Adam(
        learner.parameters(), betas=schedule.betas, weight_decay=schedule.weight_decay, fused=True
    )
    steps = math.ceil(len(training) / schedule.batch_sets)
    per_pick = steps / training.picks.sum()
    for epoch in range(schedule.epochs):
        shuffled = training.take(torch.randperm(len(training)).to(training.x.device))
        total = training.x.new_zeros(())
        learner.scorer.train()
        for step, batch in enumerate(shuffled.chunks(math.ceil(len(training) / steps))):
            so_far = epoch + step / steps
            optimiser.param_groups[0]["lr"] = schedule.rate * schedule.decay(so_far)
            optimiser.zero_grad()
            total += learner.find_gradients(batch, per_pick, so_far / schedule.epochs)
            optimiser.step()
            learner.settle()
        learner.scorer.eval()
        yield float(total) / steps


def _copies(parameters: list[Tensor]) -> list[Tensor]:
    return [parameter.detach().clone() for parameter in parameters]
