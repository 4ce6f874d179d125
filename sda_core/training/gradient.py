"""The fitter for networks: Adam, stopped early on validation sets."""

from dataclasses import replace
from functools import partial

import torch
from torch import Tensor, nn
from torch.nn.functional import softplus

from sda_core.scoring.aggregator import MOST_DIMENSIONS
from sda_core.scoring.batch import Batch
from sda_core.specs.fitter import Fitter
from sda_core.specs.solvers import Descent
from sda_core.training.loop import Learner, Schedule, train
from sda_core.training.start import starting_scorer
from sda_core.training.task import Fitted, Task


class OnPairs(Learner):
    """RankNet's loss: each pick against each option passed over, as a logistic contest.

    Its scores are log-odds between pairs, so they need no temperature.
    """

    def find_gradients(self, batch: Batch, per_pick: Tensor, done: float) -> Tensor:
        sets, score, picked = batch.sets, self.score(batch), batch.picks > 0
        lead = score - sets.spread(sets.sum(score * picked))
        share = sets.sum(batch.picks) / (sets.sizes - 1).clamp(min=1)
        pair_weights = sets.spread(share) * ~picked
        (pair_weights @ softplus(lead) * per_pick).backward()
        return -(batch.picks @ sets.log_softmax(score.detach())) * per_pick


def fit_by_gradient(task: Task, solver: Descent, learner: type[Learner] = Learner) -> Fitted:
    schedule = Schedule(
        solver.epochs,
        solver.batch_sets,
        solver.rate,
        decay=lambda epoch: solver.decay ** (epoch // solver.decay_epochs),
        patience=solver.patience,
        weight_decay=solver.weight_decay,
        by_accuracy=solver.stop_on == "top_1",
    )
    scorer = starting_scorer(task).to(task.device)
    for module in scorer.modules():
        if isinstance(module, nn.Dropout):
            module.p = 1 - solver.keep
    training, validation = task.split(solver.validation_share)
    report = partial(task.history.report, "Training")
    trained = train(learner(scorer), training, validation, schedule, report, task.checkpoints)
    validated = task.validated(scorer, solver.validation_share)
    fitted = finish_on_stream(task, learner(scorer), solver.rate, trained.converged)
    return replace(fitted, validated=validated)


def finish_on_stream(task: Task, learner: Learner, rate: float, converged: bool) -> Fitted:
    """What was learned from a stream's sample, trained on through the whole file."""
    if task.stream is None:
        return Fitted(learner.scorer, converged)
    learner.scorer.to(task.device, torch.float32)
    log_likelihood, finite = task.stream.train(learner, rate, task.history, task.checkpoints)
    return Fitted(learner.scorer, converged and finite, log_likelihood)


GRADIENT = Fitter(
    "gradient",
    fit_by_gradient,
    Descent(),
    tunable=("rate", "weight_decay", "keep"),
    most_dimensions=MOST_DIMENSIONS,
    streams=True,
)
PAIRWISE = replace(
    GRADIENT, name="pairwise", run=partial(fit_by_gradient, learner=OnPairs), needs_one_pick=True
)
