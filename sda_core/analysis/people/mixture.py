"""A mixture of normals with one covariance, fitted to the likelihood of people's answers.

    z_n ~ sum over segments k of  size_k * N(mean_k, covariance)

Clustering people's estimated tastes instead would find segments in the errors of those estimates.
With little covariance left, the segments are latent classes.
"""

import math
from dataclasses import dataclass
from typing import Self

import numpy as np
import torch
from scipy.cluster.vq import kmeans
from torch import Tensor

from sda_core.analysis.people.answers import Answers
from sda_core.scoring.mixtures import allowing_for_guessers
from sda_core.training.optimise import flattened, minimise, unflattened

# `TOL` is in the log-likelihood of everyone.
MAX_ITER, TOL = 100, 0.02
# The prior is so many more people from the model's own crowd. It bears on the mean and covariance
# of the whole mixture, so it favours no number of segments.
PRIOR_PEOPLE = 10.0
# A segment keeps this share, over the number of draws, of a typical posterior's variance. A
# narrower one would rest on so few of a person's draws that the fit could chase their noise.
LEAST_SPREAD = 64
# At the start, this share of the variance along the widest gap lies between the segments.
FIRST_BETWEEN = 0.7


@dataclass(frozen=True)
class Mixture:
    """`sizes` is [segments], `means` [segments, tastes], and `covariance` holds within each."""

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

    def largest_first(self) -> Self:
        order = self.sizes.argsort(descending=True)
        return type(self)(self.sizes[order], self.means[order], self.covariance)


def fit_mixture(answers: Answers, segments: int) -> Mixture:
    """The posterior mode, by L-BFGS."""
    places, unknown = _posteriors(answers)
    start, floor = _start(places, segments), LEAST_SPREAD / answers.draws.shape[2] * unknown
    first = [start.sizes.log(), start.means, _root_of_positive_part(start.covariance - floor)]
    total = float(answers.weight.sum())

    def unpacked(theta: Tensor) -> Mixture:
        logits, means, root = unflattened(theta, first)
        return Mixture(logits.softmax(dim=0), means, root.tril() @ root.tril().T + floor)

    def loss_and_gradient(theta: Tensor) -> tuple[float, Tensor]:
        mixture = unpacked(theta.requires_grad_())
        with torch.no_grad():
            likelihood, chances = mixture.posterior(answers)
        # The expected log-density has the likelihood's gradient, and is far cheaper to trace.
        expected, prior = _expected_log_density(mixture, answers, chances), _log_prior(mixture)
        (gradient,) = torch.autograd.grad(-(expected + prior) / total, theta)
        return -float(answers.weight.double() @ likelihood + prior.detach()) / total, gradient

    theta = flattened(first)
    # The optimiser's tolerance is a share of the loss.
    tol = TOL / len(answers) / max(1, abs(loss_and_gradient(theta.clone())[0]))
    best, _ = minimise(loss_and_gradient, theta, max_iter=MAX_ITER, tol=tol, memory=10)
    return unpacked(best).largest_first()


def errors(answers: Answers, mixture: Mixture) -> Tensor:
    """The covariance of the sizes' logits, followed by each segment's mean.

    The information is the outer product of people's scores. So it allows for not knowing who is in
    which segment, nor how widely tastes spread within one.
    """
    chances, draws = mixture.posterior(answers)[1], answers.draws.permute(1, 2, 0)
    precision, tastes = mixture.covariance.inverse(), draws.shape[2]
    by_segment = chances.sum(dim=2).T
    attentive = by_segment.sum(dim=1, keepdim=True)
    by_mean, by_covariance = [], -attentive[:, :, None] * precision / 2
    for mean, chance in zip(mixture.means, chances, strict=True):
        slopes = (draws - mean.float()) @ precision.float()
        weighted = chance[:, :, None] * slopes
        by_mean.append(weighted.sum(dim=1))
        by_covariance += weighted.mT @ slopes / 2
    row, column = torch.tril_indices(tastes, tastes)
    by_size = by_segment - attentive * mixture.sizes
    scores = torch.cat([by_size, *by_mean, by_covariance[:, row, column]], dim=1).double()
    # A unit prior settles what the answers say nothing of.
    information = scores.T @ (answers.weight[:, None] * scores) + torch.eye(scores.shape[1])
    wanted = len(mixture) * (1 + tastes)
    return information.inverse()[:wanted, :wanted]


def _expected_log_density(mixture: Mixture, answers: Answers, chances: Tensor) -> Tensor:
    """EM's Q, from the draws' weighted count, sum and scatter."""
    weights, draws = (chances * answers.weight[:, None]).flatten(1), answers.draws.flatten(1)
    counts, sums = weights.sum(dim=1).double(), (draws @ weights.T).T.double()
    squares = ((draws * weights.sum(dim=0)) @ draws.T).double()
    means = mixture.means
    scatter = squares - sums.T @ means - means.T @ sums + means.T @ (counts[:, None] * means)
    return counts @ mixture.sizes.log() + _normal(mixture.covariance, scatter, counts.sum())


def _log_prior(mixture: Mixture) -> Tensor:
    mean = mixture.sizes @ mixture.means
    gaps = mixture.means - mean
    whole = mixture.covariance + gaps.T @ (mixture.sizes[:, None] * gaps)
    of_crowd = _normal(whole, torch.eye(len(mean)) + mean.outer(mean), 1.0)
    return PRIOR_PEOPLE * of_crowd + mixture.sizes.log().sum()


def _normal(covariance: Tensor, scatter: Tensor, count: Tensor | float) -> Tensor:
    return -(count * covariance.logdet() + (covariance.inverse() * scatter).sum()) / 2


def _posteriors(answers: Answers) -> tuple[Tensor, Tensor]:
    """Under the model's own crowd: each person's mean, and the mean of their covariances."""
    chances = Mixture.standard(len(answers.draws)).log_terms(answers)[0].softmax(dim=1)
    means = (chances * answers.draws).sum(dim=2)
    gaps = (answers.draws - means[:, :, None]).flatten(1)
    return means.T.double(), ((gaps * chances.flatten()) @ gaps.T).double() / len(answers)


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
