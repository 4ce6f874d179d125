"""The likelihood of each person's answers under any distribution p of tastes along a few axes.

    L_n(p) = mean over draws r of  P(answers_n | z_nr) * N(z_nr) / proposal_n(z_nr) * p(u) / N(u)

Tastes z are in standard units, in which the model's own crowd is N(0, I), and u = axes' z_nr. Only
p changes from one distribution to the next, so the model scores the answers once. See Train,
Discrete Choice Methods with Simulation (2009), chapter 14.
"""

import math
from dataclasses import dataclass
from typing import Self

import torch
from torch import Tensor

from sda_core.scoring import mixtures
from sda_core.scoring.batch import Batch
from sda_core.scoring.personal.panel import Panel, Posterior
from sda_core.scoring.personal.posteriors import PIECE_ROWS
from sda_core.scoring.personal.scorer import Personal

DRAWS = 256
# On the axes, the proposal is this much wider than the posterior, to reach what another p favours.
WIDENING = 1.2


@dataclass(frozen=True)
class Answers:
    """Every log-likelihood is counted from that of answering at random.

    Attributes:
        draws: [axes, people, draws], about each person's posterior. With the short axis first,
            products are several times quicker.
        log_weight: [people, draws]: the log of each term of L_n, without p and its 2 pi.
        weight: [people]: their weights, with a mean of at most one.
        guessers: The share of people who answer at random.
    """

    draws: Tensor
    log_weight: Tensor
    weight: Tensor
    guessers: float

    @classmethod
    def of(cls, scorer: Personal, batch: Batch, axes: Tensor) -> Self:
        """`axes` is [tastes, axes], and orthonormal."""
        everyone = torch.arange(int(batch.person.max()) + 1)
        pieces = [
            _drawn(scorer, piece, axes, seed=int(people[0]))
            for people, piece in batch.by_people(everyone, PIECE_ROWS)
        ]
        draws, log_weight, weight = (torch.cat(each).float() for each in zip(*pieces, strict=True))
        draws = draws.transpose(0, 1).contiguous()
        return cls(draws, log_weight, weight / weight.mean().clamp(min=1), float(scorer.guessers))

    def __len__(self) -> int:
        return len(self.weight)


def _drawn(
    scorer: Personal, batch: Batch, axes: Tensor, seed: int
) -> tuple[Tensor, Tensor, Tensor]:
    assert scorer.tastes is not None
    panel = Panel(batch)
    columns = panel.padded(scorer.columns(batch))
    # Among many tastes, a posterior that was matched to draws would be too rough a proposal.
    known = panel.laplace(columns, scorer.tastes, axes.new_zeros(panel.people, len(axes)))
    wider = known.root + (WIDENING - 1) * axes @ (axes.T @ known.root)
    proposal = Posterior(known.mean, torch.linalg.cholesky(wider @ wider.mT))

    # Each person has their own draws. A mixture could learn the errors of shared ones.
    random = torch.Generator().manual_seed(seed)
    shifts = torch.rand(known.mean.shape, generator=random, dtype=torch.float64)
    normal = mixtures.shifted_normal(mixtures.uniform_draws(len(axes), DRAWS, 0), shifts)
    draws = axes.T @ proposal.drawn(normal)
    log_weight = panel.log_weights(columns, scorer.tastes, proposal, normal)
    log_weight += draws.square().sum(dim=1) / 2 - panel.guessing[:, None] - math.log(DRAWS)
    return draws, log_weight, panel.weight
