"""Search with every dimension, prune the idle ones, then finish on all the data."""

import math
from dataclasses import dataclass

import torch

from sda_core.scoring.aggregator import Aggregator
from sda_core.scoring.batch import Batch
from sda_core.training.anchored import surgery
from sda_core.training.anchored.directions import Directions
from sda_core.training.anchored.posterior import Belief, Posterior
from sda_core.training.anchored.priors import priors
from sda_core.training.anchored.start import from_the_logit
from sda_core.training.loop import Schedule, log_loss, train
from sda_core.training.task import Task


@dataclass(frozen=True)
class Stage:
    """The rate falls to zero over `steps`, and the prior gains strength over `warm_up` of them.

    `progress` is the stretch of the progress bar that the stage covers.
    """

    name: str
    steps: int
    rate: float
    progress: tuple[float, float]
    warm_up: float = 0.0


SEARCH = Stage("Finding dimensions", 1000, 0.02, (0.0, 0.6), warm_up=0.5)
RETRY = Stage("Pruning", 150, 0.015, (0.65, 0.65))
FINISH = Stage("Finishing", 500, 0.01, (0.7, 1.0))

VALIDATION_SHARE = 0.1
BATCH_SETS, FEWEST_STEPS_PER_EPOCH = 256, 20
# A dimension stays if losing it would cost more log-likelihood than this, plus so much per set.
IDLE_NATS, IDLE_NATS_PER_SET = 6.0, 0.0005
SAMPLE_ROWS = 60_000


def fit_anchored(task: Task) -> Aggregator:
    training, validation = task.split(VALIDATION_SHARE)
    sample = training.sample(SAMPLE_ROWS)
    belief = Belief.around(from_the_logit(task, sample))
    belief = _learn(task, SEARCH, belief, training, validation)

    idle = IDLE_NATS / len(sample) + IDLE_NATS_PER_SET
    while belief.scorer.shape.dimensions > (task.dimensions or 1):
        bearable = log_loss(belief.scorer, sample) + idle
        smaller = _one_smaller(belief, sample)
        if log_loss(smaller.scorer, sample) > bearable:
            smaller = _learn(task, RETRY, smaller, training, validation)
            if not task.dimensions and log_loss(smaller.scorer, sample) > bearable:
                break
        belief = smaller

    belief = _learn(task, FINISH, belief, task.everything, None)
    scorer = surgery.standardised(belief.scorer.cpu().double(), task.exact)
    # Once more in double precision, so that rounding leaves no slope of the wrong sign.
    Directions(task).constrain(scorer)
    return scorer


def _one_smaller(belief: Belief, sample: Batch) -> Belief:
    few = sample.sample(SAMPLE_ROWS // 4)
    kept, scorer = min(
        surgery.one_smaller(belief.scorer, few), key=lambda way: log_loss(way[1], few)
    )
    return Belief(scorer, surgery.select(belief.log_doubts, kept))


def _learn(
    task: Task, stage: Stage, belief: Belief, training: Batch, validation: Batch | None
) -> Belief:
    """Train for the stage's steps, or for one pass over the sets if that is more."""
    posterior = Posterior(
        belief,
        priors(belief.scorer, task.encoding),
        Directions(task),
        choices=float(training.picks.sum()),
        choices_per_person=len(task.data) / task.data.people,
        warm_up=stage.warm_up,
    )
    batch_sets = min(BATCH_SETS, len(training))
    # A small dataset is repeated, so that an epoch is long enough to be worth reporting.
    if (copies := math.ceil(FEWEST_STEPS_PER_EPOCH * batch_sets / len(training))) > 1:
        training = training.take(torch.arange(len(training), device=task.device).repeat(copies))
    epochs = math.ceil(stage.steps * batch_sets / len(training))
    schedule = Schedule(
        epochs,
        batch_sets,
        stage.rate,
        decay=lambda so_far: (1 + math.cos(math.pi * so_far / epochs)) / 2,
        patience=math.ceil(epochs / 8),
        warm_up=math.ceil(0.75 * epochs),
        betas=(0.9, 0.99),
    )

    def report(loss: float, validation_loss: float | None, done: float) -> None:
        first, last = stage.progress
        task.report(stage.name, loss, validation_loss, first + (last - first) * done)

    train(posterior, training, validation, schedule, report)
    return posterior.belief
