"""Newton's method for one structure, and how that structure does on held-out people.

Each iteration takes one step, and then learns the priors' variances again. The covariance of the
parameters is the inverse of the information plus the priors' precision (a Laplace approximation).
"""

import copy
import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass

import torch
from torch import Tensor
from torch.nn.utils import parameters_to_vector, vector_to_parameters

from sda_core.scoring.batch import Batch
from sda_core.scoring.mixtures import allowing_for_guessers
from sda_core.scoring.personal.scorer import Personal
from sda_core.specs.solvers import EmpiricalBayes
from sda_core.training.personal import guessers
from sda_core.training.personal.derivatives import Piece, passes_needed
from sda_core.training.personal.priors import Priors

PIECE_ROWS = 8_000
# Levenberg-Marquardt damping, as a precision. It rises when a step gains less than it should.
FIRST_DAMPING, LEAST_DAMPING = 10.0, 0.3


@dataclass(frozen=True)
class Point:
    """At the free parameters `theta`.

    `lead` is [people]. `gradients` is [folds, free], and leaves out the priors.
    """

    theta: Tensor
    lead: Tensor
    gradients: Tensor
    information: Tensor


@dataclass(frozen=True)
class Optimum:
    """`held_out` is [people]: each one's lead over guessing, under a fit that left their fold out.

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


class Problem:
    """`batch.person` numbers the people from zero, at random. Their folds take turns."""

    def __init__(
        self, scorer: Personal, priors: Priors, batch: Batch, solver: EmpiricalBayes
    ) -> None:
        self.scorer = copy.deepcopy(scorer).to(batch.x)
        self.priors, self.batch, self.solver = priors, batch, solver
        people = torch.arange(int(batch.person.max()) + 1)
        self.fold = people % solver.folds
        self.choices = float(batch.picks.sum())
        self.fixed = parameters_to_vector(scorer.parameters()).detach().cpu().double()
        self.pieces = [*self._pieces(people)]
        panels = [piece.panel for _, piece in self.pieces]
        self.weight = torch.cat([panel.weight for panel in panels]).to(self.fixed)
        self.guessing = torch.cat([panel.guessing for panel in panels]).to(self.fixed)
        self.first_share = scorer.guessers

    def maximise(self, variance: Tensor, report: Callable[[float], None]) -> Optimum:
        """From the scorer's own parameters. `report` is told each iteration's log-loss."""
        priors, solver, share = self.priors, self.solver, self.first_share
        here, damping = self._at(self.fixed[priors.free], share), FIRST_DAMPING
        enough, converged = solver.tol * len(here.theta), False
        gains: list[float] = []
        losses: list[float] = []
        while not converged and len(gains) < solver.max_iter:
            losses.append(-self._log_likelihood(here.lead, share) / self.choices)
            report(losses[-1])
            if gains:
                variance = priors.learned(here.theta, variance, self._inverse(here, variance))
            share = guessers.expected_share(here.lead, self.weight)
            gradient = here.gradients.sum(dim=0) - (here.theta - priors.centre) / variance
            step = self._inverse(here, 1 / (1 / variance + damping)) @ gradient
            expected = float(gradient @ step + damping * step @ step) / 2
            there = self._at(here.theta + step, share)
            gain = self._height(there, variance, share) - self._height(here, variance, share)
            here = there if gain > 0 else here
            damping *= 1 / 3 if gain > 0.6 * expected else 1.5 if gain > 0 else 4
            damping = max(damping, LEAST_DAMPING)
            # Simulation noise, and the kinks at ties, set a floor below which no step helps.
            gains.append(max(expected, gain))
            converged = len(gains) > 2 and max(gains[-2:]) < enough
        by_fold = self._without_each_fold(here, variance)
        lead = self._held_out(by_fold)
        # A fit explains away some of its own people's odd picks, so the share is that of others.
        share = guessers.expected_share(lead, self.weight)
        return Optimum(
            theta=here.theta,
            variance=variance,
            guessers=share,
            covariance=self._inverse(here, variance),
            by_fold=by_fold,
            held_out=allowing_for_guessers(lead, share),
            losses=variance.new_tensor(losses),
            log_likelihood=variance.new_tensor(self._log_likelihood(here.lead, share)),
            converged=torch.tensor(converged),
        )

    def _at(self, theta: Tensor, share: Tensor) -> Point:
        self._move_to(theta)
        free = self.priors.free.to(self.batch.x.device)
        leads, information = [], theta.new_zeros(len(theta), len(theta))
        gradients = theta.new_zeros(self.solver.folds, len(theta))
        for people, piece in self.pieces:
            found = piece.derivatives(self.scorer, free, share)
            leads.append(found.lead.to(theta))
            weighted = self.weight[people, None] * found.gradients.to(theta)
            gradients.index_add_(0, self.fold[people], weighted)
            information += found.information.to(theta)
        return Point(theta, torch.cat(leads), gradients, information)

    def _log_likelihood(self, lead: Tensor, share: Tensor) -> float:
        return float(self.weight @ (allowing_for_guessers(lead, share) + self.guessing))

    def _height(self, point: Point, variance: Tensor, share: Tensor) -> float:
        height = self._log_likelihood(point.lead, share)
        height += self.priors.log_density(point.theta, variance)
        finite = math.isfinite(height + float(point.gradients.sum() + point.information.sum()))
        return height if finite else -math.inf

    def _inverse(self, point: Point, variance: Tensor, share_of_people: float = 1.0) -> Tensor:
        # Rounding in single precision can leave the information a hair short of positive.
        jitter = 1e-5 * point.information.diagonal().abs()
        precision = share_of_people * point.information + (1 / variance + jitter).diag()
        inverse: Tensor = torch.linalg.inv(precision)
        return inverse

    def _without_each_fold(self, point: Point, variance: Tensor) -> Tensor:
        """[folds, free]: one Newton step from everyone's optimum to that of the others."""
        inverse = self._inverse(point, variance, 1 - 1 / self.solver.folds)
        return point.theta - (point.gradients - point.gradients.mean(dim=0)) @ inverse

    def _held_out(self, by_fold: Tensor) -> Tensor:
        found = by_fold.new_zeros(len(self.fold))
        for number, theta in enumerate(by_fold):
            self._move_to(theta)
            left_out = (self.fold == number).nonzero().squeeze(1)
            for people, piece in self._pieces(left_out) if len(left_out) else ():
                found[people] = piece.lead(self.scorer).to(found)
        return found

    def _pieces(self, people: Tensor) -> Iterator[tuple[Tensor, Piece]]:
        size = self.scorer.layout.tastes + 1
        passes = passes_needed(self.scorer, len(self.batch), len(self.priors.free))
        for own, batch in self.batch.by_people(people.to(self.batch.x.device), PIECE_ROWS):
            yield own.cpu(), Piece(batch, size, self.solver.draws, passes, seed=int(own[0]))

    def _move_to(self, theta: Tensor) -> None:
        whole = self.fixed.index_copy(0, self.priors.free, theta)
        vector_to_parameters(whole.to(self.batch.x), self.scorer.parameters())
