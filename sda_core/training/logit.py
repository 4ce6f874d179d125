"""Maximum likelihood for the multinomial logit, by Newton's method."""

from collections import deque
from collections.abc import Iterator
from dataclasses import dataclass

import torch
from torch import Tensor

from sda_core.scoring.batch import Batch

MOST_STEPS = 60
# Newton stops when it expects to gain less log-likelihood than this, per choice.
TOLERANCE = 1e-13


@dataclass(frozen=True)
class Step:
    """The state before one Newton step. `information` is minus the Hessian."""

    slopes: Tensor
    log_likelihood: float
    information: Tensor
    move: Tensor


def newton(batch: Batch, ridge: float = 0.0) -> Iterator[Step]:
    """Climb log-likelihood - ridge * |slopes|^2 / 2 from zero. The last step is the optimum."""
    slopes = batch.x.new_zeros(batch.x.shape[1])
    prior = ridge * torch.eye(len(slopes), dtype=slopes.dtype, device=slopes.device)

    def objective(at: Tensor) -> float:
        return _log_likelihood(batch, at) - ridge * float(at @ at) / 2

    for _ in range(MOST_STEPS):
        gradient, information = derivatives(batch, slopes)
        gradient, information = gradient - ridge * slopes, information + prior
        move = torch.linalg.pinv(information, hermitian=True) @ gradient
        yield Step(slopes, _log_likelihood(batch, slopes), information, move)
        if gradient @ move < TOLERANCE * batch.picks.sum():
            return
        height = objective(slopes)
        while objective(slopes + move) < height and move.abs().max() > 1e-12:
            move = move / 2
        slopes = slopes + move


def best_slopes(batch: Batch, ridge: float) -> Tensor:
    return deque(newton(batch, ridge), maxlen=1)[0].slopes


def set_gradients(batch: Batch, slopes: Tensor) -> Tensor:
    """[sets, slopes]: each set's share of the gradient of the log-likelihood."""
    sets = batch.sets
    expected = sets.log_softmax(batch.x @ slopes).exp() * sets.spread(sets.sum(batch.picks))
    return sets.sum((batch.picks - expected)[:, None] * batch.x)


def derivatives(batch: Batch, slopes: Tensor) -> tuple[Tensor, Tensor]:
    """The gradient of the log-likelihood, and minus its Hessian."""
    gradient, information = torch.zeros_like(slopes), slopes.new_zeros(len(slopes), len(slopes))
    for piece in batch.pieces():
        sets = piece.sets
        probability = sets.log_softmax(piece.x @ slopes).exp()[:, None]
        centred = piece.x - sets.spread(sets.sum(probability * piece.x))
        expected_picks = probability * sets.spread(sets.sum(piece.picks))[:, None]
        gradient += piece.picks @ centred
        information += (expected_picks * centred).T @ centred
    return gradient, information


def _log_likelihood(batch: Batch, slopes: Tensor) -> float:
    return float(batch.picks @ batch.sets.log_softmax(batch.x @ slopes))
