"""Differing tastes. A crowd of logit choosers breaks IIA though none of them minds the set."""

import torch
from torch import Tensor

from sda_core.scoring import mixtures
from sda_core.scoring.batch import Batch

DRAWS, CLASSES, MAX_ITER = 32, 4, 25
INITIAL_SD, RIDGE = 0.3, 1.0


def crowds(batch: Batch, score: Tensor, values: Tensor, seed: int) -> list[Tensor]:
    """Log-probabilities, [rows, 1], under normal tastes for `values`, and under a few classes."""
    x = batch.sets.centre(torch.column_stack([values, score / score.std().clamp(min=1e-9)])).float()
    count, generator = x.shape[1], torch.Generator().manual_seed(seed)
    draws = mixtures.normal_draws(count, DRAWS, seed).float()
    normal = _fit(batch, score.float(), x, INITIAL_SD * torch.eye(count), draws, False)
    centres = INITIAL_SD * torch.randn(count, CLASSES, generator=generator)
    classes = _fit(batch, score.float(), x, centres, torch.eye(CLASSES), True)
    return [normal.double()[:, None], classes.double()[:, None]]


def _fit(
    batch: Batch, score: Tensor, x: Tensor, loadings: Tensor, points: Tensor, learn_shares: bool
) -> Tensor:
    """Penalised maximum likelihood, with one taste for all of a person's choices.

        utilities = score + x @ (means + loadings @ points)      [rows, tastes]

    `points` are normal draws, or the identity for latent classes.
    """
    sets, picked = batch.sets, (batch.picks > 0).float()
    # A person counts by the mean weight of their sets. Those held out have none.
    answers = batch.person.bincount(sets.sum(picked))
    weights = batch.person.bincount(sets.sum(batch.picks)).float() / answers.clamp(min=1)
    means, logits = torch.zeros(x.shape[1], 1), torch.zeros(points.shape[1])
    free = [loadings, means, logits] if learn_shares else [loadings, means]
    optimiser = torch.optim.LBFGS(
        [tensor.requires_grad_() for tensor in free],
        max_iter=MAX_ITER,
        tolerance_change=1e-5,
        line_search_fn="strong_wolfe",
    )

    def utilities() -> Tensor:
        return score[:, None] + x @ (means + loadings @ points)

    def loss() -> Tensor:
        optimiser.zero_grad()
        by_person = mixtures.panel_log_likelihood(
            sets, utilities(), picked, batch.person, logits.log_softmax(dim=0)
        )
        penalty = torch.stack([tensor.square().sum() for tensor in free]).sum() * RIDGE / 2
        total: Tensor = (penalty - weights @ by_person) / answers.sum()
        total.backward()
        return total.detach()

    optimiser.step(loss)
    return mixtures.crowd_log_probability(sets, utilities(), logits.log_softmax(dim=0)).detach()
