"""A mixture of normals with one covariance, fitted to the likelihood of people's answers.

    u_n ~ sum over segments k of  size_k * N(mean_k, covariance)

Clustering people's estimated tastes instead would find segments in the errors of those estimates.
With little covariance left, the segments are latent classes.
"""

import math
from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np
import torch
from scipy.cluster.vq import kmeans
from torch import Tensor

from sda_core.analysis.people.answers import Answers
from sda_core.scoring.mixtures import allowing_for_guessers
from sda_core.training.optimise import flattened, minimise, unflattened

# `TOL` is in the log-likelihood of everyone.
MAX_ITER, TOL = 100, 0.05
# The optimiser's tolerance is absolute only for a loss of under one.
LOSS_UNIT = 1e4
# The prior is so many more people from the model's own crowd. It bears on the mean and covariance
# of the whole mixture, so it favours no number of segments.
PRIOR_PEOPLE = 10.0
# A segment keeps this share of a typical posterior's variance. A narrower one would rest on so few
# of a person's draws that the fit could chase their noise.
LEAST_SPREAD = 0.125
# At the start, this share of the variance along the widest gap lies between the segments.
FIRST_BETWEEN = 0.7
# So many people's draws stay in the processor's cache.
PEOPLE_AT_ONCE = 64


@dataclass(frozen=True)
class Mixture:
    """`sizes` is [segments], `means` [segments, axes], and `covariance` holds within each."""

    sizes: Tensor
    means: Tensor
    covariance: Tensor

    @classmethod
    def standard(cls, tastes: int) -> Self:
        identity = torch.eye(tastes, dtype=torch.float64)
        return cls(identity.new_ones(1), identity.new_zeros(1, tastes), identity)

    def __len__(self) -> int:
        return len(self.sizes)

    def log_terms(self, answers: Answers) -> Tensor:
        """[segments, people, draws]: the terms of an attentive person's likelihood."""
        root = torch.linalg.cholesky(self.covariance)
        whiten = root.inverse()
        centres = self.means @ whiten.T
        level = self.sizes.log() - centres.square().sum(dim=1) / 2 - root.diagonal().log().sum()
        white = whiten.float() @ answers.draws.flatten(1)
        terms = torch.addmm(level.float()[:, None], centres.float(), white)
        terms += answers.log_weight.flatten() - white.square_().sum(dim=0) / 2
        return terms.view(len(self), *answers.log_weight.shape)

    def posterior(self, answers: Answers) -> tuple[Tensor, Tensor]:
        """Each person's log-likelihood, and their chances over [segments, people, draws].

        What a person's chances lack of one is the chance that they answer at random.
        """
        terms = self.log_terms(answers)
        largest = terms.amax(dim=2).amax(dim=0)
        # Far smaller numbers are slow to work with, and count for nothing.
        terms = terms.sub_(largest[:, None]).clamp_(min=-40).exp_()
        attentive = terms.sum(dim=2).sum(dim=0).log() + largest
        likelihood = allowing_for_guessers(attentive, attentive.new_tensor(answers.guessers))
        scale = (1 - answers.guessers) * (largest - likelihood).clamp(min=-40).exp()
        return likelihood.double(), terms.mul_(scale[:, None])

    def membership(self, answers: Answers) -> Tensor:
        """[people, segments]. Random answers tell nothing of a person's segment."""
        attentive = self.posterior(answers)[1].sum(dim=2).T.double()
        return attentive + (1 - attentive.sum(dim=1, keepdim=True)).clamp(min=0) * self.sizes

    @property
    def separation(self) -> float:
        """The distance between the nearest two segments, in standard deviations within one."""
        white = self.means @ torch.linalg.cholesky(self.covariance).inverse().T
        return float(torch.pdist(white).min()) if len(self) > 1 else 0.0

    def largest_first(self) -> Self:
        order = self.sizes.argsort(descending=True)
        return type(self)(self.sizes[order], self.means[order], self.covariance)


class Scores(NamedTuple):
    """Each person's log-likelihood, and its derivatives. The first axis is the people."""

    log_likelihood: Tensor
    by_logits: Tensor
    by_means: Tensor
    by_covariance: Tensor

    @classmethod
    def of(cls, mixture: Mixture, answers: Answers) -> "Scores":
        """By Fisher's identity, from the weighted count, sum and scatter of each person's draws."""
        log_likelihood, chances = mixture.posterior(answers)
        means, precision = mixture.means, mixture.covariance.inverse()
        counts, sums, squares = _moments(answers, chances)
        gaps, attentive = sums - counts[:, :, None] * means, counts.sum(dim=1, keepdim=True)
        scatter = squares - sums.mT @ means - means.T @ gaps
        by_covariance = (precision @ scatter @ precision - attentive[:, :, None] * precision) / 2
        return cls(
            log_likelihood, counts - attentive * mixture.sizes, gaps @ precision, by_covariance
        )

    def matrix(self, by_spread: Tensor | None = None) -> Tensor:
        """[people, parameters]: the logits, the means, and the covariance's lower triangle.

        `by_spread` takes the place of `by_covariance`.
        """
        spread = self.by_covariance if by_spread is None else by_spread
        row, column = torch.tril_indices(*spread.shape[1:])
        return torch.cat([self.by_logits, self.by_means.flatten(1), spread[:, row, column]], dim=1)


def fit_mixture(answers: Answers, segments: int) -> Mixture:
    """The posterior mode, by L-BFGS."""
    places, unknown = _posteriors(answers)
    start, floor = _start(places, segments), LEAST_SPREAD * unknown
    root, weight = _root_of_positive_part(start.covariance - floor), answers.weight.double()
    row, column = torch.tril_indices(*root.shape)
    first = [start.sizes.log(), start.means, root[row, column]]

    def unpacked(theta: Tensor) -> tuple[Mixture, Tensor]:
        logits, means, triangle = unflattened(theta, first)
        root = torch.zeros_like(floor).index_put((row, column), triangle)
        return Mixture(logits.softmax(dim=0), means, root @ root.T + floor), root

    def scored(theta: Tensor) -> tuple[Tensor, Tensor]:
        mixture, root = unpacked(theta)
        scores = Scores.of(mixture, answers)
        return scores.log_likelihood, scores.matrix(2 * scores.by_covariance @ root)

    # The search runs in standard errors, in which the likelihood is about as steep every way.
    origin = flattened(first)
    log_likelihood, scores = scored(origin)
    unit = torch.linalg.cholesky(_information(scores, weight, PRIOR_PEOPLE).inverse())
    level = float(weight @ log_likelihood)

    def loss_and_gradient(moved: Tensor) -> tuple[float, Tensor]:
        theta = origin + unit @ moved
        log_likelihood, scores = scored(theta)
        prior = _log_prior(unpacked(theta.requires_grad_())[0])
        gradient = weight @ scores + torch.autograd.grad(prior, theta)[0]
        gain = float(weight @ log_likelihood + prior.detach()) - level
        return -gain / LOSS_UNIT, -gradient @ unit / LOSS_UNIT

    best, _ = minimise(
        loss_and_gradient,
        torch.zeros_like(origin),
        max_iter=MAX_ITER,
        tol=TOL / LOSS_UNIT,
        gradient_tol=0,
    )
    return unpacked(origin + unit @ best)[0].largest_first()


def left_out(answers: Answers, mixture: Mixture) -> Tensor:
    """Each person's log-likelihood under a fit without them, which one Newton step approximates.

    Summed over people, what is taken off is about the number of parameters (Stone 1977).
    """
    scores = Scores.of(mixture, answers)
    return one_step_out(scores.log_likelihood, scores.matrix(), answers.weight.double())


def one_step_out(log_likelihood: Tensor, scores: Tensor, weight: Tensor) -> Tensor:
    """As `left_out`, for any fit. `scores` is [people, parameters]."""
    leverage = weight * (scores @ _information(scores, weight).inverse() * scores).sum(dim=1)
    return log_likelihood - leverage / (1 - leverage)


def errors(answers: Answers, mixture: Mixture) -> Tensor:
    """The covariance of the sizes' logits, followed by each segment's mean.

    It allows for not knowing who is in which segment, nor how widely tastes spread within one.
    """
    information = _information(Scores.of(mixture, answers).matrix(), answers.weight.double())
    wanted = len(mixture) + mixture.means.numel()
    return information.inverse()[:wanted, :wanted]


def _information(scores: Tensor, weight: Tensor, prior: float = 1.0) -> Tensor:
    """The outer product of people's scores. The prior settles what the answers say nothing of."""
    return scores.T @ (weight[:, None] * scores) + prior * torch.eye(scores.shape[1])


def _log_prior(mixture: Mixture) -> Tensor:
    mean = mixture.sizes @ mixture.means
    gaps = mixture.means - mean
    whole = mixture.covariance + gaps.T @ (mixture.sizes[:, None] * gaps)
    scatter = torch.eye(len(mean)) + mean.outer(mean)
    of_crowd = -(whole.logdet() + (whole.inverse() * scatter).sum()) / 2
    return PRIOR_PEOPLE * of_crowd + mixture.sizes.log().sum()


def _posteriors(answers: Answers) -> tuple[Tensor, Tensor]:
    """Under the model's own crowd: each person's mean, and the mean of their covariances."""
    chances = Mixture.standard(len(answers.draws)).log_terms(answers).softmax(dim=2)
    _, means, squares = _moments(answers, chances)
    return means[:, 0], (squares - means.mT @ means).mean(dim=0)


def _moments(answers: Answers, chances: Tensor) -> tuple[Tensor, Tensor, Tensor]:
    """By person: their draws' weighted count and sum in each segment, and their squares in all."""
    draws, chances = answers.draws.transpose(0, 1), chances.transpose(0, 1)
    sums, squares = [], []
    for some, weights in zip(
        draws.split(PEOPLE_AT_ONCE), chances.split(PEOPLE_AT_ONCE), strict=True
    ):
        some = some.contiguous()
        sums.append(weights.bmm(some.mT))
        squares.append((some * weights.sum(dim=1, keepdim=True)).bmm(some.mT))
    return chances.sum(dim=2).double(), torch.cat(sums).double(), torch.cat(squares).double()


def _root_of_positive_part(matrix: Tensor) -> Tensor:
    values, axes = torch.linalg.eigh(matrix)
    root: Tensor = torch.linalg.cholesky((axes * values.clamp(min=0.05)) @ axes.T)
    return root


def _start(places: Tensor, segments: int) -> Mixture:
    """From k-means on people's places, moved apart: the likelihood is flat near one crowd."""
    crowd = Mixture.standard(places.shape[1])
    if segments == 1:
        return crowd
    centres = torch.from_numpy(kmeans(places.numpy(), segments, rng=np.random.default_rng(0))[0])
    sizes = torch.cdist(places, centres).argmin(dim=1).bincount(minlength=len(centres)) + 1.0
    sizes = (sizes / sizes.sum()).double()
    gaps = centres - sizes @ centres
    between = gaps.T @ (sizes[:, None] * gaps)
    stretch = FIRST_BETWEEN / max(float(torch.linalg.eigvalsh(between)[-1]), 1e-12)
    return Mixture(sizes, math.sqrt(stretch) * gaps, crowd.covariance - stretch * between)
