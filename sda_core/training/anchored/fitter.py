"""Search with every dimension, prune the idle ones, then finish on all the data."""

import math
from dataclasses import dataclass

import torch

from sda_core.scoring.batch import Batch
from sda_core.specs.fitter import Fitter
from sda_core.specs.solvers import Pruning, Variational
from sda_core.training.anchored import pruning
from sda_core.training.anchored.posterior import Posterior, VariationalLearner
from sda_core.training.anchored.priors import priors
from sda_core.training.anchored.start import from_the_logit
from sda_core.training.directions import Directions
from sda_core.training.loop import Schedule, Trained, cosine, log_loss, train
from sda_core.training.task import Fitted, Task

FEWEST_STEPS_PER_EPOCH = 20
SAMPLE_ROWS, MOST_BATCH_ROWS = 60_000, 4_000


@dataclass(frozen=True)
class Phase:
    """The rate falls to zero over `steps`, and the prior gains strength over `warm_up` of them.

    `progress` is the stretch of the progress bar that it covers.
    """

    name: str
    steps: int
    progress: tuple[float, float]
    warm_up: float = 0.0


def fit_anchored(task: Task, solver: Variational) -> Fitted:
    training, validation = task.split(solver.validation_share)
    sample, fixed = training.sample(SAMPLE_ROWS), task.settings.dimensions
    posterior = Posterior.around(from_the_logit(task, sample))
    search = Phase("Finding dimensions", solver.search_steps, (0.0, 0.6), warm_up=0.5)
    posterior, _ = _learn(task, solver, search, posterior, training, validation)

    retry = Phase("Pruning", solver.retry_steps, (0.65, 0.65))
    while posterior.scorer.shape.dimensions > (fixed or 1):
        smaller, bearable = _cheapest_loss(posterior, sample, solver.pruning)
        if log_loss(smaller.scorer, sample) > bearable:
            smaller, _ = _learn(task, solver, retry, smaller, training, validation)
            if not fixed and log_loss(smaller.scorer, sample) > bearable:
                break
        posterior = smaller

    validated = task.validated(posterior.scorer, solver.validation_share)
    left = posterior.scorer.shape.dimensions
    merges = task.spec.dimensions - left if left > 1 else 0
    finish = Phase("Finishing", solver.finish_steps + solver.steps_per_merge * merges, (0.7, 1.0))
    posterior, trained = _learn(task, solver, finish, posterior, task.everything, None)
    log_likelihood, finite = None, True
    if stream := task.stream:
        learner = _learner(task, posterior, stream.choices)
        log_likelihood, finite = stream.train(
            learner, solver.stream_rate, task.history, task.checkpoints
        )
        posterior = learner.posterior

    scorer = pruning.standardised(posterior.scorer.cpu().double(), task.exact)
    # Once more in double precision, so that rounding leaves no slope of the wrong sign.
    Directions(task).constrain(scorer)
    return Fitted(scorer, trained.converged and finite, log_likelihood, validated=validated)


def _cheapest_loss(posterior: Posterior, sample: Batch, rule: Pruning) -> tuple[Posterior, float]:
    """The likeliest way to lose a dimension, and the log-loss up to which that is worth it."""
    few = sample.sample(SAMPLE_ROWS // 3)
    now = log_loss(posterior.scorer, few)

    def allowance(way: pruning.Smaller) -> float:
        clutter = way.share < rule.faint_share or way.correlation > rule.twin_correlation
        per_set = rule.clutter_nats_per_set if clutter else rule.nats_per_set
        return rule.nats / len(sample) + per_set

    ways = pruning.one_smaller(posterior.scorer, few)
    best = min(ways, key=lambda way: (log_loss(way.scorer, few) - now) / allowance(way))
    smaller = Posterior(best.scorer, pruning.select(posterior.log_sds, best.kept))
    return smaller, log_loss(posterior.scorer, sample) + allowance(best)


def _learn(
    task: Task,
    solver: Variational,
    phase: Phase,
    posterior: Posterior,
    training: Batch,
    validation: Batch | None,
) -> tuple[Posterior, Trained]:
    """Train for the phase's steps, or for one pass over the sets if that is more."""
    learner = _learner(task, posterior, float(training.picks.sum()), phase.warm_up)
    batch_sets = _batch_sets(training, solver.batch_sets)
    # A small dataset is repeated, so that an epoch is long enough to be worth reporting.
    if (copies := math.ceil(FEWEST_STEPS_PER_EPOCH * batch_sets / len(training))) > 1:
        training = training.take(torch.arange(len(training), device=task.device).repeat(copies))
    epochs = math.ceil(phase.steps * batch_sets / len(training))
    schedule = Schedule(
        epochs,
        batch_sets,
        solver.rate,
        decay=cosine(epochs),
        patience=math.ceil(epochs / 8),
        warm_up=math.ceil(0.75 * epochs),
        betas=(0.9, 0.99),
    )

    def report(loss: float, validation_loss: float | None, done: float) -> None:
        first, last = phase.progress
        task.history.report(phase.name, loss, validation_loss, first + (last - first) * done)

    trained = train(learner, training, validation, schedule, report, task.checkpoints)
    return learner.posterior, trained


def _learner(
    task: Task, posterior: Posterior, choices: float, warm_up: float = 0.0
) -> VariationalLearner:
    return VariationalLearner(
        posterior,
        priors(posterior.scorer, task.encoding),
        Directions(task),
        choices,
        choices_per_person=len(task.data) / task.data.people,
        warm_up=warm_up,
    )


def _batch_sets(training: Batch, usual: int) -> int:
    """More data can pin a model down more finely, which takes quieter gradients."""
    affordable = MOST_BATCH_ROWS * len(training) // len(training.x)
    wanted = min(len(training) // FEWEST_STEPS_PER_EPOCH, affordable)
    fewest = usual if affordable >= usual else usual // 2
    return min(max(wanted, fewest), len(training))


ANCHORED = Fitter(
    "anchored",
    fit_anchored,
    Variational(),
    most_dimensions=None,
    streams=True,
    obeys_directions=True,
    seconds=(20, 20),
)
