"""The one epoch loop."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from statistics import fmean

import torch
from torch import Tensor

from sda_core.choices.values.cells import Floats
from sda_core.errors import caution
from sda_core.scoring.batch import Batch
from sda_core.scoring.ranks import Standing
from sda_core.scoring.scorer import Scorer
from sda_core.training import distributed
from sda_core.training.checkpoints import Checkpoints, Course

STILL_FALLING = 0.01

# Called after each epoch with the training loss, the validation loss and the share done.
Report = Callable[[float, float | None, float], None]


@dataclass(frozen=True)
class Schedule:
    """Adam's `rate` is multiplied by `decay(epochs so far)`.

    Training stops after `patience` epochs without a better validation loss or, `by_accuracy`, a
    better top-1. The first `warm_up` epochs neither count towards that nor can be kept as the best.
    A later epoch is kept instead of the best if its loss is higher by less than the share `leeway`.
    Where epochs have different sets, the `mean_weight` of them all keeps them in proportion.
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
    leeway: float = 0.0
    mean_weight: float | None = None


@dataclass(frozen=True)
class Trained:
    """`losses` has each epoch's training loss. `best_loss` is infinite without validation sets."""

    losses: list[float]
    best_loss: float
    stopped_early: bool
    diverged: bool

    @property
    def converged(self) -> bool:
        """It stopped early, or its loss fell by under `STILL_FALLING` in the last fifth."""
        if self.diverged or self.stopped_early:
            return not self.diverged
        fifth = max(1, len(self.losses) // 5)
        before, last = self.losses[-2 * fifth : -fifth], self.losses[-fifth:]
        return bool(before) and fmean(last) > (1 - STILL_FALLING) * fmean(before)


class Learner:
    """What the optimiser moves, and in which direction. This one descends the log-loss."""

    def __init__(self, scorer: Scorer) -> None:
        self.scorer = scorer

    @cached_property
    def score(self) -> Callable[[Batch], Tensor]:
        """Call this once for each backward pass, so that all processes share the gradient."""
        return distributed.averaging(self.scorer)

    def parameters(self) -> list[Tensor]:
        return list(self.scorer.parameters())

    def begin_epoch(self) -> None:
        """A checkpoint holds only `parameters`, so nothing else may outlive an epoch."""
        self.scorer.train()

    def find_gradients(self, batch: Batch, per_pick: Tensor, done: float) -> Tensor:
        """Fill in the parameters' gradients, and return the batch's log-loss."""
        loss = -(batch.picks @ batch.sets.log_softmax(self.score(batch))) * per_pick
        loss.backward()
        return loss.detach()

    def after_step(self) -> None:
        """Bring the scorer into line after the parameters have moved."""

    def validation_loss(self, batch: Batch) -> float:
        return log_loss(self.scorer, batch)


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


@torch.no_grad()
def set_losses(scorer: Scorer, batch: Batch) -> Floats:
    """[sets]: minus the log of each pick's probability."""
    by_piece = [
        -piece.sets.sum(scorer.log_probability(piece) * piece.pick_shares)
        for piece in batch.pieces()
    ]
    return torch.cat(by_piece).cpu().double().numpy()


def train(
    learner: Learner,
    training: Batch | Callable[[int], Batch],
    validation: Batch | None,
    schedule: Schedule,
    report: Report,
    checkpoints: Checkpoints,
) -> Trained:
    """Train in place. With validation sets, stop early and keep the epoch that suited them best.

    `training` is the sets, or a function from an epoch's number to its sets.
    """
    parameters = learner.parameters()
    optimiser = torch.optim.Adam(
        parameters, betas=schedule.betas, weight_decay=schedule.weight_decay, fused=True
    )
    checkpoint = checkpoints.next(optimiser)
    course, best = checkpoint.restore() or (Course(), _copies(parameters))
    learner.after_step()
    for epoch, losses in enumerate(course.losses):
        report(*losses, (epoch + 1) / schedule.epochs)
    while not course.ended:
        epoch = len(course.losses)
        sets = training if isinstance(training, Batch) else training(epoch)
        training_loss = _epoch(learner, optimiser, sets, schedule, epoch)
        validation_loss = None if validation is None else learner.validation_loss(validation)
        finite = all(parameter.isfinite().all() for parameter in parameters)
        if not (finite and math.isfinite(training_loss + (validation_loss or 0))):
            caution("The loss stopped being a number. Training ended at the best epoch before it.")
            break
        if validation is None or validation_loss is None or epoch < schedule.warm_up:
            course.best_epoch, best = epoch, _copies(parameters)
        else:
            loss = -top_1(learner.scorer, validation) if schedule.by_accuracy else validation_loss
            # Machines may round differently, and all must stop at the same epoch.
            loss = float(distributed.follow_the_leader(torch.tensor(loss, dtype=torch.float64)))
            if loss < _best_loss(course) * (1 + schedule.leeway):
                best = _copies(parameters)
            if loss < _best_loss(course):
                course.best_loss, course.best_epoch = loss, epoch
        course.losses.append((training_loss, validation_loss))
        course.ended = epoch + 1 == schedule.epochs or _out_of_patience(course, schedule)
        checkpoint.save(course, best)
        report(training_loss, validation_loss, (epoch + 1) / schedule.epochs)
    for parameter, kept in zip(parameters, best, strict=True):
        parameter.detach().copy_(kept)
    learner.after_step()
    learner.scorer.eval()
    return Trained(
        losses=[loss for loss, _ in course.losses],
        best_loss=_best_loss(course),
        stopped_early=_out_of_patience(course, schedule),
        diverged=not course.ended,
    )


def _best_loss(course: Course) -> float:
    return math.inf if course.best_loss is None else course.best_loss


def _out_of_patience(course: Course, schedule: Schedule) -> bool:
    return len(course.losses) - 1 - course.best_epoch >= schedule.patience


def cosine(epochs: int) -> Callable[[float], float]:
    """A decay that falls smoothly to nothing."""
    return lambda so_far: (1 + math.cos(math.pi * so_far / epochs)) / 2


def _epoch(
    learner: Learner, optimiser: torch.optim.Adam, training: Batch, schedule: Schedule, epoch: int
) -> float:
    """Make one pass over the shuffled sets, and return its mean loss."""
    steps = math.ceil(len(training) / schedule.batch_sets)
    per_pick = steps / training.picks.sum()
    if schedule.mean_weight:
        per_pick = per_pick.new_tensor(steps / (len(training) * schedule.mean_weight))
    shuffled = training.take(torch.randperm(len(training)).to(training.x.device))
    total = training.x.new_zeros(())
    learner.begin_epoch()
    for step, whole in enumerate(shuffled.chunks(math.ceil(len(training) / steps))):
        so_far = epoch + step / steps
        optimiser.param_groups[0]["lr"] = schedule.rate * schedule.decay(so_far)
        optimiser.zero_grad()
        batch, parts = distributed.own_part(whole)
        total += learner.find_gradients(batch, per_pick * parts, so_far / schedule.epochs)
        optimiser.step()
        learner.after_step()
    learner.scorer.eval()
    # Processes draw different amounts of dropout, and must shuffle alike again.
    torch.set_rng_state(distributed.follow_the_leader(torch.get_rng_state()))
    return float(distributed.averaged(total)) / steps


def _copies(parameters: list[Tensor]) -> list[Tensor]:
    return [parameter.detach().clone() for parameter in parameters]
