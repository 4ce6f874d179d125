"""Maximum likelihood for the multinomial logit, by Newton's method."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass

import torch
from torch import Tensor

from sda_core.scoring.batch import Batch

MOST_STEPS = 60
# Newton stops when it expects to gain less log-likelihood than this, per choice.
TOLERANCE = 1e-13
# Small enough that a piece's columns stay in the processor's cache.
PIECE_ROWS = 8_000


@dataclass(frozen=True)
class Slope:
    """The log-likelihood at some point, its gradient, and `information`: minus its Hessian."""

    log_likelihood: float
    gradient: Tensor
    information: Tensor
    choices: float


@dataclass(frozen=True)
class Step:
    """The state before one Newton step. `loss` is the log-loss, without the ridge."""

    slopes: Tensor
    log_likelihood: float
    loss: float
    information: Tensor
    move: Tensor


def newton(
    batches: Callable[[], Iterable[Batch]], slopes: Tensor, ridge: float = 0.0
) -> Iterator[Step]:
    """Climb log-likelihood - ridge * |slopes|^2 / 2, one pass a step. The last is the optimum."""
    prior = ridge * torch.eye(len(slopes), dtype=slopes.dtype, device=slopes.device)
    here = derivatives(batches(), slopes)
    for _ in range(MOST_STEPS):
        gradient, information = here.gradient - ridge * slopes, here.information + prior
        move = torch.linalg.pinv(information, hermitian=True) @ gradient
        loss = -here.log_likelihood / here.choices
        yield Step(slopes, here.log_likelihood, loss, information, move)
        if gradient @ move < TOLERANCE * here.choices:
            return
        # A fall this small is rounding.
        floor = here.log_likelihood - 100 * torch.finfo(slopes.dtype).eps * here.choices
        while True:
            here = derivatives(batches(), slopes + move)
            height = here.log_likelihood - ridge * float(move @ (slopes + move / 2))
            if height >= floor or not move.abs().max() > 1e-12:
                break
            move = move / 2
        slopes = slopes + move


def best_slopes(batch: Batch, ridge: float) -> Tensor:
    steps = newton(lambda: [batch], batch.x.new_zeros(batch.x.shape[1]), ridge)
    return deque(steps, maxlen=1)[0].slopes


def set_gradients(batch: Batch, slopes: Tensor) -> Tensor:
    """[sets, slopes]: each set's share of the gradient of the log-likelihood."""

    def of(piece: Batch) -> Tensor:
        sets = piece.sets
        expected = sets.log_softmax(piece.x @ slopes).exp() * sets.spread(sets.sum(piece.picks))
        return sets.sum((piece.picks - expected)[:, None] * piece.x)

    return torch.cat([of(piece) for piece in batch.pieces(PIECE_ROWS)])


def derivatives(batches: Iterable[Batch], slopes: Tensor) -> Slope:
    gradient, information = torch.zeros_like(slopes), slopes.new_zeros(len(slopes), len(slopes))
    height = choices = 0.0
    for piece in (piece for batch in batches for piece in batch.pieces(PIECE_ROWS)):
        sets, counts = piece.sets, piece.sets.sum(piece.picks)
        log_probability = sets.log_softmax(piece.x @ slopes)
        probability = log_probability.exp()
        centred = piece.x - sets.spread(sets.sum(probability[:, None] * piece.x))
        gradient += piece.picks @ centred
        centred *= (probability * sets.spread(counts)).sqrt()[:, None]
        information += centred.T @ centred
        height, choices = (
            height + float(piece.picks @ log_probability),
            choices + float(counts.sum()),
        )
    return Slope(height, gradient, information, choices)
