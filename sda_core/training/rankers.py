"""Rankers that end as a linear score. A fitted temperature turns it into probabilities."""

import math
from dataclasses import replace

import torch
from torch import Tensor

from sda_core.errors import DataError
from sda_core.scoring.batch import Batch
from sda_core.scoring.ranks import Standing
from sda_core.scoring.scorer import Scorer, build_scorer
from sda_core.specs.fitter import Fitter
from sda_core.specs.solvers import Boosting, Descent
from sda_core.training import logit
from sda_core.training.task import Fitted, Task

# Keeps the temperature finite when a ranker is never wrong.
RIDGE = 0.1


def fit_svm(task: Task, solver: Descent) -> Fitted:
    """A linear SVM on the differences between each pick and the options passed over.

    See Joachims (2006). Of the solver's settings it uses `weight_decay`, which softens the margin.
    """
    from sklearn.svm import LinearSVC

    training, _ = _split(task, solver.validation_share)
    sets, picked = training.sets, training.picks > 0
    weights = sets.spread(sets.sum(training.picks))
    pairs = ~picked & (weights > 0)
    if pairs.sum() < 2:
        raise DataError("SVMRank needs at least two options that were passed over.")
    leads = (sets.spread(sets.sum(training.x * picked[:, None])) - training.x)[pairs]
    # A classifier needs both classes, so every other pair is turned round.
    side = 1 - 2 * (torch.arange(len(leads)) % 2)
    softness = solver.weight_decay * float(weights[pairs].sum())
    machine = LinearSVC(C=1 / softness, fit_intercept=False, dual=False)
    machine.fit((leads * side[:, None]).numpy(), side.numpy(), weights[pairs].numpy())
    scorer = _tempered(task, torch.from_numpy(machine.coef_[0]))
    return Fitted(scorer, converged=bool(machine.n_iter_ < machine.max_iter))


def fit_adarank(task: Task, solver: Boosting) -> Fitted:
    """Boost single inputs on the reciprocal rank (Xu and Li 2007), and keep the best round."""
    training, validation = _split(task, solver.validation_share)
    weak = _weak_rankers(training)
    weak_scores = torch.column_stack([_reciprocal_rank(training, training.x @ w) for w in weak.T])
    counts = training.sets.sum(training.picks)
    slopes, set_weights, last = torch.zeros_like(weak[:, 0]), counts, -1
    best_slopes, best_score = slopes, -math.inf
    for _ in range(solver.rounds):
        merits = set_weights @ weak_scores / set_weights.sum()
        # Without this the same input can win every round, and nothing is learned.
        merits[torch.arange(len(merits)) == last] = 0
        last = int(merits.argmax())
        slopes = slopes + merits[last].clamp(max=0.999).atanh() * weak[:, last]
        set_weights = counts * (-_reciprocal_rank(training, training.x @ slopes)).exp()
        held = _reciprocal_rank(validation, validation.x @ slopes)
        if (score := float(validation.sets.sum(validation.picks) @ held)) > best_score:
            best_slopes, best_score = slopes, score
    return Fitted(_tempered(task, best_slopes), converged=best_slopes is not slopes)


def fit_single(task: Task, solver: None) -> Fitted:
    """The one amount, and direction, that picks best: a declared one if any is declared."""
    batch, encoding = task.exact, task.encoding
    declared = [amount for amount in encoding.amounts if task.settings.direction(amount.name)]
    columns = [encoding.spans[amount.name].start for amount in declared or encoding.amounts]
    weak = _weak_rankers(batch)
    weak = weak[:, weak[columns or slice(None)].any(dim=0)]
    standings = (Standing.of(batch.x @ ranker, batch.picks, batch.sets) for ranker in weak.T)
    hits = batch.sets.sum(batch.picks) @ torch.column_stack([own.within(1) for own in standings])
    return Fitted(_tempered(task, weak[:, hits.argmax()]), converged=True, parameters=1)


def fit_nothing(task: Task, solver: None) -> Fitted:
    return Fitted(build_scorer(task.spec, task.shape()), converged=True)


def _split(task: Task, share: float) -> tuple[Batch, Batch]:
    training, validation = task.split(share)
    cpu = torch.device("cpu")
    return training.to(cpu, torch.float64), validation.to(cpu, torch.float64)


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


SVM = Fitter("svm", fit_svm, Descent(), tunable=("weight_decay",), needs_one_pick=True)
ADARANK = Fitter("adarank", fit_adarank, Boosting(), needs_one_pick=True)
SINGLE = Fitter("single", fit_single)
NOTHING = Fitter("none", fit_nothing)
