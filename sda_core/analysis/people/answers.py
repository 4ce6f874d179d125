"""The likelihood of each person's answers under any distribution p of tastes.

    L_n(p) = mean over draws r of  P(answers_n | z_nr) * p(z_nr) / proposal_n(z_nr)

Only p(z) changes from one distribution to the next, so the model scores the answers once. See
Train, Discrete Choice Methods with Simulation (2009), chapter 14. Tastes z are in standard units,
in which the model's own crowd is N(0, I).
"""

import math
from dataclasses import dataclass
from typing import Self

import torch
from torch import Tensor, nn

from sda_core.scoring import mixtures
from sda_core.scoring.batch import Batch
from sda_core.scoring.personal.panel import Panel, Posterior
from sda_core.scoring.personal.posteriors import PIECE_ROWS
from sda_core.scoring.personal.scorer import Personal
from sda_core.scoring.personal.tastes import LARGEST_LOG, Tastes

# Fewer will do to compare numbers of segments than to describe the best.
DRAWS, MORE_DRAWS = 256, 1024
# These only adapt the proposal.
FIRST_DRAWS = 128
# The proposal is this much wider than the posterior, to reach what another p would favour.
WIDENING = 1.1
# A taste could be log-normal if its mean is this many standard deviations from zero.
ONE_SIDED = 1.0


@dataclass(frozen=True)
class Answers:
    """Every log-likelihood is counted from that of answering at random.

    Attributes:
        draws: [tastes, people, draws], about each person's posterior. With the short axis first,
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
    def of(
        cls, scorer: Personal, batch: Batch, tastes: Tastes | None = None, count: int = DRAWS
    ) -> Self:
        """Everything but the shape of the `tastes` stays as the model has it."""
        tastes = tastes or scorer.tastes
        assert tastes is not None
        everyone = torch.arange(int(batch.person.max()) + 1)
        pieces = [
            _drawn(Panel(piece), scorer.columns(piece), tastes, count, int(people[0]))
            for people, piece in batch.by_people(everyone, PIECE_ROWS)
        ]
        draws, log_weight, weight = (torch.cat(own).float() for own in zip(*pieces, strict=True))
        draws = draws.transpose(0, 1).contiguous()
        return cls(draws, log_weight, weight / weight.mean().clamp(min=1), float(scorer.guessers))

    def __len__(self) -> int:
        return len(self.weight)


class Skewed(Tastes):
    """The shift is (exp(skew * eta) - 1) / skew: normal at a skew of zero, and else log-normal."""

    def __init__(self, scorer: Personal, skew: Tensor) -> None:
        super().__init__(scorer.shape)
        assert scorer.tastes is not None
        self.factor, self.skew = scorer.tastes.root(), skew

    def root(self) -> Tensor:
        return self.factor

    def forward(self, latent: Tensor) -> Tensor:
        eta, skew = self.factor @ latent, self.skew[:, None]
        shifts = eta.where(skew == 0, (skew * eta).clamp(max=LARGEST_LOG).expm1() / skew)
        return nn.functional.pad(shifts, (0, 0, 0, 1), value=1.0)

    def slopes(self, latent: Tensor) -> Tensor:
        return (self.skew * (latent @ self.factor.T)).clamp(max=LARGEST_LOG).exp()


def other_shapes(scorer: Personal) -> list[Tastes]:
    """Every taste normal, and every one-sided taste log-normal, unless the model has that."""
    assert scorer.tastes is not None
    layout, own = scorer.layout, scorer.tastes.one_way.double()
    inputs = [*map(layout.lead, layout.scaled), *layout.flags]
    mean = nn.functional.pad(scorer.value.coefficients()[inputs], (0, 1))
    is_one_sided = mean.abs() > ONE_SIDED * scorer.tastes.root().norm(dim=1)
    skews = (torch.zeros_like(own), (1 / mean).where(is_one_sided & (own == 0), own))
    return [Skewed(scorer, skew) for skew in skews if not skew.equal(own)]


def _drawn(
    panel: Panel, columns: Tensor, tastes: Tastes, count: int, seed: int
) -> tuple[Tensor, Tensor, Tensor]:
    columns = panel.padded(columns)
    posterior, _ = panel.posterior(columns, tastes, FIRST_DRAWS, rounds=1)
    proposal = Posterior(posterior.mean, WIDENING * posterior.root)

    # Each person has their own draws. A mixture could learn the errors of shared ones.
    random = torch.Generator().manual_seed(seed)
    shifts = torch.rand(panel.people, tastes.size, generator=random, dtype=torch.float64)
    normal = mixtures.shifted_normal(mixtures.uniform_draws(tastes.size, count, 0), shifts)
    draws = proposal.drawn(normal)
    log_prior = -draws.square().sum(dim=1) / 2
    log_weight = panel.log_weights(columns.float(), lambda z: tastes(z).float(), proposal, normal)
    log_weight -= log_prior
    log_weight -= panel.guessing[:, None] + math.log(count)
    return draws, log_weight, panel.weight
