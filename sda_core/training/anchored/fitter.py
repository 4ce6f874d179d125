"""Search with every dimension, prune the idle ones, then finish on all the data."""

import math
from dataclasses import dataclass, replace

import torch

from sda_core.scoring.aggregator import Aggregator
from sda_core.scoring.batch import Batch
from sda_core.training.anchored import surgery
from sda_core.training.anchored.posterior import Belief, Posterior
from sda_core.training.anchored.priors import priors
from sda_core.training.anchored.start import from_the_logit
from sda_core.training.directions import Directions
from sda_core.training.loop import Schedule, cosine, log_loss, train
from sda_core.training.stream import STREAM_BATCH_SETS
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
RETRY = Stage("Pruning", 200, 0.02, (0.65, 0.65))
FINISH = Stage("Finishing", 600, 0.02, (0.7, 1.0))
# Dimensions are slow to shed the attributes that merging left in them. Needless steps overfit.
STEPS_PER_MERGE = 150

STREAM_RATE = 0.004

VALIDATION_SHARE = 0.1
BATCH_SETS, FEWEST_STEPS_PER_EPOCH = 256, 20
# A dimension stays if losing it would cost more log-likelihood than this, plus so much per set.
IDLE_NATS, IDLE_NATS_PER_SET = 3.0, 0.0003
# A faint dimension, or a near copy of another, tells a reader little, so it must be worth more.
FAINT_SHARE, TWIN_LIKENESS, CLUTTER_NATS_PER_SET = 0.03, 0.9, 0.003
SAMPLE_ROWS, MOST_BATCH_ROWS = 60_000, 4_000
# Past this, large sets go in small batches: quicker, for under 0.1% more log-loss.
PLENTY_OF_ROWS = 500_000


def fit_anchored(task: Task) -> Aggregator:
    training, validation = task.split(VALIDATION_SHARE)
    sample = training.sample(SAMPLE_ROWS)
    belief = Belief.around(from_the_logit(task, sample))
    belief = _learn(task, SEARCH, belief, training, validation)

    while belief.scorer.shape.dimensions > (task.dimensions or 1):
        smaller, bearable = _cheapest_loss(belief, sample)
        if log_loss(smaller.scorer, sample) > bearable:
            smaller = _learn(task, RETRY, smaller, training, validation)
            if not task.dimensions and log_loss(smaller.scorer, sample) > bearable:
                break
        belief = smaller

    left = belief.scorer.shape.dimensions
    merges = task.spec.dimensions - left if left > 1 else 0
    finish = replace(FINISH, steps=FINISH.steps + STEPS_PER_MERGE * merges)
    belief = _learn(task, finish, belief, task.everything, None)
    if stream := task.stream:
        posterior = _posterior(task, belief, stream.choices)
        schedule = Schedule(stream.epochs, STREAM_BATCH_SETS, STREAM_RATE, cosine(stream.epochs))
        train(posterior, stream.epoch, None, schedule, task.report_stream)
        belief = posterior.belief
    scorer = surgery.standardised(belief.scorer.cpu().double(), task.exact)
    # Once more in double precision, so that rounding leaves no slope of the wrong sign.
    Directions(task).constrain(scorer)
    return scorer


def _cheapest_loss(belief: Belief, sample: Batch) -> tuple[Belief, float]:
    """The likeliest way to lose a dimension, and the log-loss up to which that is worth it."""
    few = sample.sample(SAMPLE_ROWS // 3)
    now = log_loss(belief.scorer, few)

    def allowance(way: surgery.Smaller) -> float:
        clutter = way.share < FAINT_SHARE or way.likeness > TWIN_LIKENESS
        per_set = CLUTTER_NATS_PER_SET if clutter else IDLE_NATS_PER_SET
        return IDLE_NATS / len(sample) + per_set

    ways = surgery.one_smaller(belief.scorer, few)
    best = min(ways, key=lambda way: (log_loss(way.scorer, few) - now) / allowance(way))
    smaller = Belief(best.scorer, surgery.select(belief.log_doubts, best.kept))
    return smaller, log_loss(belief.scorer, sample) + allowance(best)


def _learn(
    task: Task, stage: Stage, belief: Belief, training: Batch, validation: Batch | None
) -> Belief:
    """Train for the stage's steps, or for one pass over the sets if that is more."""
    posterior = _posterior(task, belief, float(training.picks.sum()), stage.warm_up)
    batch_sets = _batch_sets(training)
    # A small dataset is repeated, so that an epoch is long enough to be worth reporting.
    if (copies := math.ceil(FEWEST_STEPS_PER_EPOCH * batch_sets / len(training))) > 1:
        training = training.take(torch.arange(len(training), device=task.device).repeat(copies))
    epochs = math.ceil(stage.steps * batch_sets / len(training))
    schedule = Schedule(
        epochs,
        batch_sets,
        stage.rate,
        decay=cosine(epochs),
        patience=math.ceil(epochs / 8),
        warm_up=math.ceil(0.75 * epochs),
        betas=(0.9, 0.99),
    )

    def report(loss: float, validation_loss: float | None, done: float) -> None:
        first, last = stage.progress
        task.report(stage.name, loss, validation_loss, first + (last - first) * done)

    train(posterior, training, validation, schedule, report)
    return posterior.belief


def _posterior(task: Task, belief: Belief, choices: float, warm_up: float = 0.0) -> Posterior:
    expected, each = priors(belief.scorer, task.encoding), len(task.data) / task.data.people
    return Posterior(belief, expected, Directions(task), choices, each, warm_up)


def _batch_sets(training: Batch) -> int:
    """More data can pin a model down more finely, which takes quieter gradients."""
    affordable = MOST_BATCH_ROWS * len(training) // len(training.x)
    if affordable < BATCH_SETS and len(training.x) > PLENTY_OF_ROWS:
        return min(BATCH_SETS // 4, len(training))
    wanted = min(len(training) // FEWEST_STEPS_PER_EPOCH, affordable)
    fewest = BATCH_SETS if affordable >= BATCH_SETS else BATCH_SETS // 2
    return min(max(wanted, fewest), len(training))
