"""Differing tastes. A crowd of logit choosers breaks IIA though none of them minds the set."""

import torch
from scipy.special import ndtri
from scipy.stats import qmc
from torch import Tensor

from sda_core.scoring.batch import Batch

DRAWS, CLASSES, STEPS = 32, 4, 25
RIDGE = 1.0


def crowds(batch: Batch, score: Tensor, values: Tensor, person: Tensor, seed: int) -> list[Tensor]:
    """Log-probabilities, [rows, 1], under normal tastes for `values`, and under a few classes."""
    x = batch.sets.centre(torch.column_stack([values, score / score.std().clamp(min=1e-9)])).float()
    count, generator = x.shape[1], torch.Generator().manual_seed(seed)
    half = torch.tensor(ndtri(qmc.Sobol(count, rng=seed).random(DRAWS // 2))).float().T
    # Tastes are `loadings @ points`: normal draws, or one point for each class.
    starts = [
        (0.3 * torch.eye(count), torch.cat([half, -half], dim=1), False),
        (0.3 * torch.randn(count, CLASSES, generator=generator), torch.eye(CLASSES), True),
    ]
    return [_fit(batch, score.float(), x, person, *start).double()[:, None] for start in starts]


def _fit(
    batch: Batch,
    score: Tensor,
    x: Tensor,
    person: Tensor,
    loadings: Tensor,
    points: Tensor,
    learn_shares: bool,
) -> Tensor:
    """Maximum likelihood, with one taste for all of a person's choices."""
    sets, chosen = batch.sets, batch.picks.nonzero().squeeze(1)
    whose = person[sets.index[chosen]].unique(return_inverse=True)[1]
    weights = whose.bincount(batch.picks[chosen]).float() / whose.bincount()
    means, shares = torch.zeros(x.shape[1], 1), torch.zeros(points.shape[1])
    free = [tensor.requires_grad_() for tensor in (loadings, means, shares)[: 2 + learn_shares]]

    def by_taste() -> Tensor:
        return sets.log_softmax(score[:, None] + x @ (means + loadings @ points))

    def loss() -> Tensor:
        optimiser.zero_grad()
        runs = torch.zeros(len(weights), len(shares)).index_add(0, whose, by_taste()[chosen])
        likelihood = weights @ (runs + shares.log_softmax(dim=0)).logsumexp(dim=1)
        penalty = torch.stack([tensor.square().sum() for tensor in free]).sum() * RIDGE / 2
        total: Tensor = (penalty - likelihood) / len(chosen)
        total.backward()
        return total.detach()

    optimiser = torch.optim.LBFGS(
        free, max_iter=STEPS, tolerance_change=1e-5, line_search_fn="strong_wolfe"
    )
    optimiser.step(loss)
    return (by_taste() + shares.log_softmax(dim=0)).logsumexp(dim=1).detach()
