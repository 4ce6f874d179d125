"""Rankers that end as a linear score. A fitted temperature turns it into probabilities."""

from dataclasses import replace

import torch
from torch import Tensor

from sda_core.errors import DataError
from sda_core.scoring.batch import Batch
from sda_core.scoring.ranks import Standing
from sda_core.scoring.scorer import Scorer
from sda_core.training import logit
from sda_core.training.task import Task

ROUNDS = 60
# Keeps the temperature finite when a ranker is never wrong.
RIDGE = 0.1


def fit_svm(task: Task) -> Scorer:
    """A linear SVM on the differences between each pick and the options passed over."""
    from sklearn.svm import LinearSVC

    training, _ = _split(task)
    sets, picked = training.sets, training.picks > 0
    weights = sets.spread(sets.sum(training.picks))
    pairs = ~picked & (weights > 0)
    if pairs.sum() < 2:
        raise DataError("SVMRank needs at least two options that were passed over.")
    leads = (sets.spread(sets.sum(training.x * picked[:, None])) - training.x)[pairs]
    # A classifier needs both classes, so every other pair is turned round.
    side = 1 - 2 * (torch.arange(len(leads)) % 2)
    softness = task.spec.descent.weight_decay * float(weights[pairs].sum())
    machine = LinearSVC(C=1 / softness, fit_intercept=False, dual=False)
    machine.fit((leads * side[:, None]).numpy(), side.numpy(), weights[pairs].numpy())
    return _tempered(task, torch.from_numpy(machine.coef_[0]))


def fit_adarank(task: Task) -> Scorer:
    """Boost single inputs on the reciprocal rank, and keep the round that validates best."""
    training, validation = _split(task)
    weak = _weak_rankers(training)
    merit = _reciprocal_rank(training, training.x @ weak)
    counts = training.sets.sum(training.picks)
    slopes, attention, last = torch.zeros_like(weak[:, 0]), counts, -1
    rounds = []
    for number in range(ROUNDS):
        merits = attention @ merit / attention.sum()
        # Without this the same input can win every round, and nothing is learned.
        merits[torch.arange(len(merits)) == last] = 0
        last = int(merits.argmax())
        slopes = slopes + merits[last].clamp(max=0.999).atanh() * weak[:, last]
        attention = counts * (-_reciprocal_rank(training, training.x @ slopes)).exp()
        held = _reciprocal_rank(validation, validation.x @ slopes)
        rounds.append((float(validation.sets.sum(validation.picks) @ held), -number, slopes))
    return _tempered(task, max(rounds, key=lambda entry: entry[:2])[2])


def fit_single(task: Task) -> Scorer:
    """The one amount, and direction, that picks best: a declared one if any is declared."""
    batch, encoding, roles = task.exact, task.encoding, task.data.roles
    declared = [amount for amount in encoding.amounts if roles.direction(amount.name)]
    columns = [encoding.spans[amount.name].start for amount in declared or encoding.amounts]
    weak = _weak_rankers(batch)
    weak = weak[:, weak[columns or slice(None)].any(dim=0)]
    standing = Standing.of(batch.x @ weak, batch.picks, batch.sets)
    task.parameters = 1
    return _tempered(task, weak[:, (batch.sets.sum(batch.picks) @ standing.within(1)).argmax()])


def _split(task: Task) -> tuple[Batch, Batch]:
    training, validation = (side.to(torch.device("cpu"), torch.float64) for side in task.split())
    return training, validation


def _weak_rankers(batch: Batch) -> Tensor:
    """[inputs, rankers]: each input, upwards and downwards."""
    upwards = torch.eye(batch.x.shape[1], dtype=batch.x.dtype)
    return torch.cat([upwards, -upwards], dim=1)


def _reciprocal_rank(batch: Batch, scores: Tensor) -> Tensor:
    return 1 / Standing.of(scores, batch.picks, batch.sets).rank


def _tempered(task: Task, slopes: Tensor) -> Scorer:
    slopes = slopes / slopes.norm().clamp(min=1e-12)
    scores = replace(task.exact, x=task.exact.x @ slopes[:, None])
    return task.linear_scorer(slopes * logit.best_slopes(scores, RIDGE))
