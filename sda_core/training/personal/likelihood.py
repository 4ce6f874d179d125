"""Everyone's log-likelihood and its derivatives. People are independent, so these are sums.

The sums run over pieces of a table or of a streamed file, and over `torchrun`'s processes.
"""

import copy
import math
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property, reduce
from typing import Self

import torch
from torch import Tensor

from sda_core.scoring.batch import Batch
from sda_core.scoring.mixtures import allowing_for_guessers
from sda_core.scoring.personal.scorer import Personal
from sda_core.specs.solvers import EmpiricalBayes
from sda_core.training import distributed
from sda_core.training.personal.information import information
from sda_core.training.personal.piece import Piece
from sda_core.training.personal.priors import Priors
from sda_core.training.stream import Stream

PIECE_ROWS = 12_000
# Backward passes for the information. With shared tastes, fewer will do once they give so many
# vectors for each parameter.
MOST_PASSES, ENOUGH_VECTORS = 5, 40
# The share of the information that comes from the outer product of people's gradients (BHHH). That
# is noisier, but needs no mode. One choice says little of a mode, and even many leave the
# information on how tastes go together too low, which would spoil the held-out tests.
OUTER_PRODUCT = {"shared": 0.0, "correlated": 0.5, "independent": 1.0}


@dataclass(frozen=True)
class People:
    """Each tensor is [people]. `log_ratio` is an attentive one's log-likelihood less `guessing`."""

    number: Tensor
    weight: Tensor
    guessing: Tensor
    log_ratio: Tensor

    def log_likelihood(self, guessers: Tensor) -> float:
        return float(
            self.weight @ (allowing_for_guessers(self.log_ratio, guessers) + self.guessing)
        )


@dataclass(frozen=True)
class Sums:
    """`gradients` is [folds, free] if the information was asked for, and else [1, free]."""

    by_piece: tuple[Tensor, ...]
    gradients: Tensor
    information: Tensor

    def __add__(self, other: Self) -> "Sums":
        return Sums(
            self.by_piece + other.by_piece,
            self.gradients + other.gradients,
            self.information + other.information,
        )

    @cached_property
    def people(self) -> People:
        table = torch.cat(self.by_piece, dim=1)
        return People(*table[:, table[0].argsort(stable=True)])


class Likelihood:
    """People are numbered from zero, at random, and their folds take turns.

    It computes in the precision and on the device of the `source`, and answers in double precision.
    """

    def __init__(
        self, scorer: Personal, priors: Priors, source: Batch | Stream, solver: EmpiricalBayes
    ) -> None:
        device = source.x.device if isinstance(source, Batch) else source.device
        precision = source.x.dtype if isinstance(source, Batch) else torch.float32
        self.scorer = copy.deepcopy(scorer).to(device, precision)
        self.priors, self.source, self.solver = priors, source, solver
        self.choices = float(source.picks.sum()) if isinstance(source, Batch) else source.choices
        enough = math.ceil(ENOUGH_VECTORS * len(priors.free) / len(source))
        self._passes = MOST_PASSES if scorer.tastes else min(enough, MOST_PASSES)

    def gradient(self, theta: Tensor, guessers: Tensor) -> Sums:
        def of(piece: Piece) -> Sums:
            shared = theta.to(piece.mode).requires_grad_()
            log_ratio = piece.simulate(self.priors.by_name(shared)).log_ratio
            total = piece.panel.weight @ allowing_for_guessers(log_ratio, guessers.to(log_ratio))
            return _sums(piece, log_ratio, torch.autograd.grad(total, shared)[0][None])

        return self._summed(map(of, self._pieces()))

    def information(self, theta: Tensor, guessers: Tensor) -> Sums:
        """With a copy of the parameters for each person, one pass gives each one's gradient."""
        self.scorer.load_state_dict(self.priors.by_name(theta), strict=False)
        outer, folds = OUTER_PRODUCT[self.scorer.shape.structure.tastes], self.solver.folds

        def of(piece: Piece) -> Sums:
            copies = theta.to(piece.mode).repeat(len(piece.people), 1).requires_grad_()
            simulation = piece.simulate(self.priors.by_name(copies), by_person=True)
            log_ratio, weight = simulation.log_ratio, piece.panel.weight
            anyones = allowing_for_guessers(log_ratio, guessers.to(log_ratio))
            (gradients,) = torch.autograd.grad(anyones.sum(), copies, retain_graph=outer < 1)
            weighted = weight[:, None] * gradients
            total = outer * gradients.T @ weighted if outer > 0 else gradients.new_zeros(())
            if outer < 1:
                attentive = weight * (log_ratio.detach() - guessers.logit()).sigmoid()
                expected = information(piece, simulation, self.priors, attentive, self._passes)
                total = total + (1 - outer) * expected
            by_fold = weighted.new_zeros(folds, len(theta))
            return _sums(
                piece, log_ratio, by_fold.index_add(0, piece.people % folds, weighted), total
            )

        return self._summed(map(of, self._pieces()))

    def held_out(self, by_fold: Tensor) -> People:
        """Each person under the parameters of their own fold."""

        def of(piece: Piece) -> Sums:
            theirs = by_fold.to(piece.mode)[piece.people % len(by_fold)]
            return _sums(piece, piece.simulate(self.priors.by_name(theirs), True).log_ratio)

        return self._summed(map(of, self._pieces())).people

    def _summed(self, parts: Iterable[Sums]) -> Sums:
        nothing = Sums((), torch.zeros(()), torch.zeros(()))
        return reduce(Sums.__add__, distributed.gathered(reduce(Sums.__add__, parts, nothing)))

    def _pieces(self) -> Iterable[Piece]:
        """Those of this process. A stream's are read again each time."""
        if isinstance(self.source, Batch):
            return self._kept
        return (piece for batch in self.source.own_pieces() for piece in self._cut(batch))

    @cached_property
    def _kept(self) -> Sequence[Piece]:
        assert isinstance(self.source, Batch)
        return distributed.own_share([*self._cut(self.source)])

    def _cut(self, batch: Batch) -> Iterator[Piece]:
        for people, piece in batch.by_people(batch.alike_together(), PIECE_ROWS):
            yield Piece(self.scorer, people, piece, self.solver.draws)


def _sums(
    piece: Piece, log_ratio: Tensor, gradients: Tensor | None = None, total: Tensor | None = None
) -> Sums:
    by_person = (piece.people, piece.panel.weight, piece.panel.guessing, log_ratio.detach())
    sums = (torch.zeros(()) if each is None else each.cpu().double() for each in (gradients, total))
    return Sums((torch.stack([each.cpu().double() for each in by_person]),), *sums)
