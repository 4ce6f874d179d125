"""Each person's posterior over their tastes, more exactly than the fitter needs it."""

import math

import torch
from torch import Tensor

from sda_core.scoring import mixtures
from sda_core.scoring.batch import Batch
from sda_core.scoring.personal.panel import Panel, Posterior, log_weights
from sda_core.scoring.personal.scorer import Personal

PIECE_ROWS, DRAWS, ROUNDS = 4_000, 512, 2
# The proposal counts as this many draws for each taste, which keeps a covariance of full rank.
STEADYING = 1.0


def posteriors(scorer: Personal, batch: Batch) -> tuple[Posterior, Tensor]:
    """For each of `batch.person`: a normal posterior, and the chance that they answer at random.

    It begins at the Laplace approximation, and matches the moments of importance draws.
    """
    assert scorer.tastes is not None
    size, means, roots, leads = scorer.tastes.size, [], [], []
    everyone = torch.arange(int(batch.person.max()) + 1)
    for _, piece in batch.by_people(everyone, PIECE_ROWS):
        panel, columns = Panel(piece), scorer.columns(piece)
        found = panel.laplace(columns, scorer.tastes, columns.new_zeros(panel.people, size))
        for seed in range(ROUNDS):
            normal = mixtures.normal_draws(size, DRAWS, seed)
            logs = panel.log_probability(columns, scorer.tastes(found.drawn(normal)))
            weights = log_weights(panel.log_likelihood(logs), found, normal)
            found = matched(found, normal, weights)
        leads.append(weights.logsumexp(dim=1) - math.log(DRAWS) - panel.guessing)
        means.append(found.mean)
        roots.append(found.root)
    guessing = (scorer.guessers.logit() - torch.cat(leads)).sigmoid()
    return Posterior(torch.cat(means), torch.cat(roots)), guessing


def matched(proposal: Posterior, normal: Tensor, log_weight: Tensor) -> Posterior:
    weight, drawn = log_weight.softmax(dim=1)[:, None], proposal.drawn(normal)
    mean = (weight * drawn).sum(dim=2)
    gaps = drawn - mean[:, :, None]
    effective = 1 / weight.square().sum(dim=2, keepdim=True)
    trust = effective / (effective + STEADYING * len(normal))
    covariance = trust * (weight * gaps) @ gaps.mT + (1 - trust) * proposal.root @ proposal.root.mT
    return Posterior(mean, torch.linalg.cholesky(covariance))
