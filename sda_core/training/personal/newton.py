"""The posterior mode of one structure, and how that structure does on held-out people.

    step = (information + prior precision + damping)^-1 @ gradient of the log posterior

The information is costly, so between its evaluations BFGS updates it from the gradients. Before
each step the priors' variances are learned again. The covariance of the parameters is the inverse
of the last information plus the priors' precision (a Laplace approximation).
"""

import math
from collections.abc import Callable
from dataclasses import dataclass

import torch
from torch import Tensor

from sda_core.scoring.mixtures import allowing_for_guessers
from sda_core.training.personal.guessers import expected_share
from sda_core.training.personal.likelihood import Likelihood, Sums
from sda_core.training.personal.priors import Priors

# Levenberg-Marquardt damping, as a precision. It rises when a step gains less than it should.
FIRST_DAMPING, LEAST_DAMPING = 10.0, 0.3
# No step moves a parameter further than this. Once one has moved as far, the information is stale.
LONGEST_STEP = 1.0
# One BFGS update keeps at least this share of the curvature along its step.
LEAST_CURVATURE = 0.7
# The priors' variances are updated before so many steps. One on its way to zero would never settle.
LEARNING_STEPS = 20
# A fit is given up if it would fall short even with this many times the gain that it expects.
OPTIMISM = 3
# The tolerance is for at least this many parameters, since simulation noise does not shrink.
FEWEST_PARAMETERS = 20
# A fit that may be kept, and has no such noise, goes on to this share of the tolerance.
EXACT = 0.4
# Simulation noise in a gain, in tolerances.
NOISE = 3


@dataclass(frozen=True)
class Optimum:
    """`held_out` is [people]: each one's log-likelihood ratio to guessing, without their fold.

    `by_fold` is [folds, free]: the parameters of those fits. `losses` has each iteration's.
    """

    theta: Tensor
    variance: Tensor
    guessers: Tensor
    covariance: Tensor
    by_fold: Tensor
    held_out: Tensor
    losses: Tensor
    log_likelihood: Tensor
    converged: Tensor


def maximise(
    likelihood: Likelihood,
    theta: Tensor,
    variance: Tensor,
    guessers: Tensor,
    report: Callable[[float], None],
    learn_priors: bool = True,
    must_reach: float = -math.inf,
) -> Optimum:
    """From these parameters and prior variances. `report` is told each iteration's log-loss.

    It stops early once its log-likelihood has no hope of getting to `must_reach`.
    """
    priors, solver = likelihood.priors, likelihood.solver
    here, informed_at = likelihood.information(theta, guessers), theta
    information = curvature = here.information
    enough, damping = solver.tol * max(len(theta), FEWEST_PARAMETERS), FIRST_DAMPING
    if learn_priors and likelihood.scorer.tastes is None:
        enough *= EXACT
    gain = 0.0
    rises: list[float] = []
    losses: list[float] = []

    def log_posterior(sums: Sums, at: Tensor) -> float:
        gap = at - priors.centre
        total = sums.people.log_likelihood(guessers) - float(gap @ prior @ gap) / 2
        is_finite = math.isfinite(total + float(sums.gradients.sum() + sums.information.sum()))
        return total if is_finite else -math.inf

    while True:
        losses.append(-here.people.log_likelihood(guessers) / likelihood.choices)
        report(losses[-1])
        guessers, score = expected_share(here.people), here.gradients.sum(dim=0)
        if learn_priors and gain > 0 and len(losses) <= LEARNING_STEPS:
            variance = _learned(priors, theta, score, information, variance)
        prior = priors.precision(variance)
        gradient = score - prior @ (theta - priors.centre)
        step, expected = _step(_precision(curvature, prior), gradient, damping)
        # Under heavy damping little is expected even far from the optimum. But simulation noise,
        # and the kinks at ties, set a floor below which no step helps.
        is_stalled = len(rises) >= 2 and sum(rises[-2:]) < enough
        is_bold = bool(rises) and damping < FIRST_DAMPING
        converged = (is_stalled or is_bold) and expected < enough
        converged |= is_stalled and is_bold and expected < NOISE * enough
        hoped = OPTIMISM * expected - losses[-1] * likelihood.choices
        is_hopeless = (is_stalled or is_bold) and hoped < must_reach
        if converged or is_hopeless or len(losses) >= solver.max_iter:
            break

        # With shared tastes there is nothing to integrate, and the information costs little more.
        moved = float((theta + step - informed_at).abs().max())
        is_stale = moved > LONGEST_STEP or likelihood.scorer.tastes is None
        evaluate = likelihood.information if is_stale else likelihood.gradient
        there = evaluate(theta + step, guessers)
        rise = log_posterior(there, theta + step) - log_posterior(here, theta)
        fall = score - there.gradients.sum(dim=0)
        # Near the optimum the simulated gradient is surer than the simulated height, so there the
        # gain is found from the gradients at both ends (the trapezoid rule).
        by_gradients = float(step @ (gradient - (fall + prior @ step) / 2))
        gain = by_gradients if abs(rise - by_gradients) < NOISE * enough else rise
        if is_stale and gain > 0:
            information = curvature = there.information
            informed_at = theta + step
        elif gain > -expected:
            curvature = _bfgs(curvature, step, fall)
        if gain > 0:
            here, theta = there, theta + step
        rises.append(rise if gain > 0 else 0)
        damping *= 1 / 3 if gain > 0.6 * expected else 1.5 if gain > 0 else 4
        damping = max(damping, LEAST_DAMPING)

    if not informed_at.equal(theta):
        # The last step is too short to need a trial of its own.
        theta = theta + step * converged
        here = likelihood.information(theta, guessers)
    by_fold = _without_each_fold(here, theta, prior)
    held_out = likelihood.held_out(by_fold)
    # A fit explains away some of its own people's odd picks, so the share is that of others.
    guessers = expected_share(held_out)
    return Optimum(
        theta=theta,
        variance=variance,
        guessers=guessers,
        covariance=torch.linalg.inv(_precision(here.information, prior)),
        by_fold=by_fold,
        held_out=allowing_for_guessers(held_out.log_ratio, guessers),
        losses=variance.new_tensor(losses),
        log_likelihood=variance.new_tensor(here.people.log_likelihood(guessers)),
        converged=torch.tensor(converged),
    )


def _precision(information: Tensor, prior: Tensor) -> Tensor:
    # Rounding in single precision can leave the information a hair short of positive.
    return information + prior + 1e-5 * information.diagonal().abs().diag()


def _step(precision: Tensor, gradient: Tensor, damping: float) -> tuple[Tensor, float]:
    """With what it should gain, if the log posterior is quadratic."""
    step = torch.linalg.solve(precision + damping * torch.eye(len(gradient)), gradient)
    step = step / (step.abs().max() / LONGEST_STEP).clamp(min=1)
    return step, float(gradient @ step - step @ precision @ step / 2)


def _learned(
    priors: Priors, theta: Tensor, score: Tensor, information: Tensor, variance: Tensor
) -> Tensor:
    """The priors' variances, taking the log-likelihood to be quadratic about `theta`."""
    prior = priors.precision(variance)
    covariance = torch.linalg.inv(_precision(information, prior))
    mode = theta + covariance @ (score - prior @ (theta - priors.centre))
    return priors.learned(mode, variance, covariance)


def _bfgs(information: Tensor, step: Tensor, fall: Tensor) -> Tensor:
    """The information, corrected by the `fall` in the gradient over a step.

    Powell's damping keeps it positive where the log-likelihood is not concave.
    """
    predicted = information @ step
    curvature, observed = float(step @ predicted), float(step @ fall)
    if curvature <= 0:
        return information
    if observed < LEAST_CURVATURE * curvature:
        fall = predicted.lerp(fall, (1 - LEAST_CURVATURE) * curvature / (curvature - observed))
    return information + fall.outer(fall) / (step @ fall) - predicted.outer(predicted) / curvature


def _without_each_fold(sums: Sums, theta: Tensor, prior: Tensor) -> Tensor:
    """[folds, free]: one Newton step from everyone's optimum to that of the others."""
    others = _precision((1 - 1 / len(sums.gradients)) * sums.information, prior)
    steps: Tensor = torch.linalg.solve(others, (sums.gradients - sums.gradients.mean(dim=0)).T)
    return theta - steps.T
