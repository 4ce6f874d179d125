"""What a person's answers say of their tastes.

    likelihood of person n = integral over latent of  N(latent) * product of P(their picks | latent)

The integral is by importance sampling. Its proposal is the Laplace approximation at the person's
posterior mode, which Gauss-Newton steps find for everyone at once.
"""

import math
from collections.abc import Callable
from dataclasses import dataclass

import torch
from torch import Tensor

from sda_core.scoring import mixtures
from sda_core.scoring.batch import Batch
from sda_core.scoring.personal.tastes import Tastes

MAX_ITER, TOL = 25, 0.01
# A proposal counts as this many draws for each taste, which keeps a covariance of full rank.
STEADYING = 1.0


class Blocks:
    """Rows gathered by person into blocks of one length, so that products are batched.

    Someone with many rows has several blocks, so padding at most doubles the memory.
    """

    def __init__(self, person_of_row: Tensor) -> None:
        rows = person_of_row.bincount()
        self.people = len(rows)
        self.length = min(int(rows.max()), math.ceil(1.25 * len(person_of_row) / self.people))
        blocks = (rows + self.length - 1) // self.length
        self.owner = torch.repeat_interleave(blocks)
        order = person_of_row.argsort(stable=True)
        shift = (blocks.cumsum(0) - blocks) * self.length - (rows.cumsum(0) - rows)
        self.slot = order.argsort() + shift[person_of_row]

    def times(self, by_row: Tensor, by_person: Tensor) -> Tensor:
        """[rows, a] and [people, a, b] -> [rows, b]: each row times its person's matrix."""
        product = self._padded(by_row) @ by_person.index_select(0, self.owner)
        return product.flatten(0, 1).index_select(0, self.slot)

    def outer(self, left: Tensor, right: Tensor) -> Tensor:
        """[rows, a] and [rows, b] -> [people, a, b]: the sum over each person's rows."""
        by_block = self._padded(left).mT @ self._padded(right)
        return by_block.new_zeros(self.people, *by_block.shape[1:]).index_add_(
            0, self.owner, by_block
        )

    def _padded(self, by_row: Tensor) -> Tensor:
        slots = by_row.new_zeros(len(self.owner) * self.length, by_row.shape[1])
        return slots.index_copy(0, self.slot, by_row).view(len(self.owner), self.length, -1)


@dataclass(frozen=True)
class Posterior:
    """Normal, for each person: `mean` is [people, size], and `root` @ `root`' the covariance."""

    mean: Tensor
    root: Tensor

    def drawn(self, normal: Tensor) -> Tensor:
        """[people, size, draws], from standard normal draws."""
        return self.mean[:, :, None] + self.root @ normal


class Panel:
    """Some people's sets. `batch.person` numbers them from zero, with none left out.

    A person stands for as many people as the mean `weight` of their sets. `picks` is what is left.
    `guessing` is each one's log-likelihood if they answer at random.
    """

    def __init__(self, batch: Batch) -> None:
        self.batch = batch
        sets, answers = batch.sets, batch.person.bincount()
        self.people = len(answers)
        self.person_of_row = sets.spread(batch.person)
        self.blocks = Blocks(self.person_of_row)
        self.weight = self.by_person(sets.sum(batch.picks)) / answers
        self.picks = batch.picks / self.weight[self.person_of_row]
        self.choices = sets.spread(sets.sum(self.picks))
        of_guessing = -sets.sum(self.picks) * sets.sizes.to(self.picks).log()
        self.guessing = self.by_person(of_guessing)
        self._picked = self.picks.nonzero().squeeze(1)

    def by_person(self, by_set: Tensor) -> Tensor:
        total = by_set.new_zeros(self.people, *by_set.shape[1:])
        return total.index_add(0, self.batch.person, by_set)

    def log_probability(self, columns: Tensor, multipliers: Tensor) -> Tensor:
        """[rows, draws], given [rows, size] and [people, size, draws]."""
        return self.batch.sets.log_softmax(self.blocks.times(columns, multipliers))

    def log_likelihood(self, log_probability: Tensor) -> Tensor:
        """[rows, draws] -> [people, draws]"""
        rows = self._picked
        by_pick = self.picks[rows, None] * log_probability.index_select(0, rows)
        total = by_pick.new_zeros(self.people, by_pick.shape[1])
        return total.index_add(0, self.person_of_row[rows], by_pick)

    def log_weights(
        self,
        columns: Tensor,
        tastes: Callable[[Tensor], Tensor],
        proposal: Posterior,
        normal: Tensor,
    ) -> Tensor:
        """[people, draws]: likelihood times prior over proposal. Their mean is the integral."""
        latent = proposal.drawn(normal)
        log_likelihood = self.log_likelihood(self.log_probability(columns, tastes(latent)))
        prior_over_proposal = (normal.square() - latent.square()).sum(dim=1) / 2
        volume = proposal.root.diagonal(dim1=1, dim2=2).log().sum(dim=1, keepdim=True)
        return log_likelihood + prior_over_proposal + volume

    def posterior(
        self, columns: Tensor, tastes: Tastes, draws: int, rounds: int
    ) -> tuple[Posterior, Tensor]:
        """Each person's posterior, and their log-likelihood with tastes integrated out.

        From the Laplace approximation, each round matches the moments of its importance draws.
        """
        posterior = self.laplace(columns, tastes, columns.new_zeros(self.people, tastes.size))
        for seed in range(rounds):
            normal = mixtures.normal_draws(tastes.size, draws, seed)
            log_weights = self.log_weights(columns, tastes, posterior, normal)
            posterior = _matched(posterior, normal, log_weights)
        return posterior, mixtures.log_mean_exp(log_weights)

    @torch.no_grad()
    def laplace(self, columns: Tensor, tastes: Tastes, start: Tensor) -> Posterior:
        """A step that does a person harm is refused, and their next is shorter."""
        sets, identity = self.batch.sets, torch.eye(tastes.size).to(columns)

        def at(latent: Tensor) -> tuple[Tensor, Tensor]:
            logs = self.log_probability(columns, tastes(latent[:, :, None]))
            return self.log_likelihood(logs)[:, 0] - latent.square().sum(dim=1) / 2, logs.exp()

        mode, length = start, start.new_ones(self.people, 1)
        log_posterior, probability = at(mode)
        for _ in range(MAX_ITER):
            by_latent = self.blocks.times(columns, tastes.jacobian(mode))
            centred = by_latent - sets.spread(sets.sum(probability * by_latent))
            weighted = torch.column_stack(
                [centred * probability * self.choices[:, None], self.picks]
            )
            sums = self.blocks.outer(centred, weighted)
            information, gradient = sums[:, :, :-1] + identity, sums[:, :, -1] - mode
            factor = torch.linalg.cholesky_ex(information).L
            step = length * torch.cholesky_solve(gradient[:, :, None], factor).squeeze(2)
            if (step * gradient).sum(dim=1).mean() < TOL:
                break
            new_log_posterior, new_probability = at(mode + step)
            better = (new_log_posterior >= log_posterior)[:, None]
            mode, log_posterior = (
                torch.where(better, mode + step, mode),
                log_posterior.fmax(new_log_posterior),
            )
            probability = torch.where(better[self.person_of_row], new_probability, probability)
            length = torch.where(better, (2 * length).clamp(max=1), length / 4)
        return Posterior(mode, torch.linalg.solve_triangular(factor.mT, identity, upper=True))


def _matched(proposal: Posterior, normal: Tensor, log_weights: Tensor) -> Posterior:
    weight, drawn = log_weights.softmax(dim=1)[:, None], proposal.drawn(normal)
    mean = (weight * drawn).sum(dim=2)
    gaps = drawn - mean[:, :, None]
    effective = 1 / weight.square().sum(dim=2, keepdim=True)
    trust = effective / (effective + STEADYING * len(normal))
    covariance = trust * (weight * gaps) @ gaps.mT + (1 - trust) * proposal.root @ proposal.root.mT
    return Posterior(mean, torch.linalg.cholesky(covariance))
