"""What a person's answers say of their tastes.

    likelihood of person n = integral over latent of  N(latent) * product of P(their picks | latent)

The integral is by importance sampling. Its proposal is the Laplace approximation at the person's
posterior mode, which Gauss-Newton steps find for everyone at once.
"""

from collections.abc import Callable
from dataclasses import dataclass

import torch
from torch import Tensor

from sda_core.scoring import mixtures
from sda_core.scoring.batch import Batch
from sda_core.scoring.personal.tastes import Tastes

MAX_ITER, TOL = 25, 0.03
# A proposal counts as this many draws for each taste, which keeps a covariance of full rank.
STEADYING = 1.0
# The utility of a place that holds no option.
ABSENT = -1e30


@dataclass(frozen=True)
class Posterior:
    """Normal, for each person: `mean` is [people, size], and `root` @ `root`' the covariance."""

    mean: Tensor
    root: Tensor

    def drawn(self, normal: Tensor) -> Tensor:
        """[people, size, draws], from standard normal draws."""
        return self.mean[:, :, None] + self.root @ normal


class Panel:
    """A batch from `Batch.by_people`, laid out as [people, places] so that products are batched.

    Everyone has places for as many sets, of as many options, as anyone needs. A person stands for
    as many people as the mean `weight` of their sets, and `picks` is what is left. `guessing` is
    each one's log-likelihood if they answer at random.
    """

    def __init__(self, batch: Batch) -> None:
        self.batch = batch
        sets, answers = batch.sets, batch.person.bincount()
        self.people, self.options = len(answers), int(sets.sizes.max())
        self.places = int(answers.max()) * self.options
        self.person_of_row = sets.spread(batch.person)

        order = batch.person.argsort(stable=True)
        nth_set = order.argsort() - (answers.cumsum(0) - answers)[batch.person]
        self._set_place = batch.person * int(answers.max()) + nth_set
        rows = torch.arange(len(batch.x), device=answers.device)
        self._place = rows + sets.spread(self._set_place * self.options - sets.starts)
        self._absent = (1 - self.padded(batch.x.new_ones(len(rows), 1))) * ABSENT

        self.weight = self.by_person(sets.sum(batch.picks)) / answers
        picks = batch.picks / self.weight[self.person_of_row]
        self.picks = self.padded(picks[:, None])
        self.choices = self.padded(sets.spread(sets.sum(picks))[:, None])
        self.guessing = self.by_person(-sets.sum(picks) * sets.sizes.to(picks).log())

    def padded(self, by_row: Tensor) -> Tensor:
        """[rows, columns] -> [people, places, columns], with zeros where there is no option."""
        places = by_row.new_zeros(self.people * self.places, by_row.shape[1])
        return places.index_copy(0, self._place, by_row).view(self.people, self.places, -1)

    def padded_sets(self, by_set: Tensor) -> Tensor:
        """[sets, ...] -> [people, sets, ...]"""
        places = by_set.new_zeros(self.people * self.places // self.options, *by_set.shape[1:])
        return torch.unflatten(places.index_copy_(0, self._set_place, by_set), 0, (self.people, -1))

    def by_set(self, padded: Tensor) -> Tensor:
        """[people, places, columns] -> [people, sets, options, columns]"""
        return torch.unflatten(padded, 1, (-1, self.options))

    def by_person(self, by_set: Tensor) -> Tensor:
        total = by_set.new_zeros(self.people, *by_set.shape[1:])
        return total.index_add(0, self.batch.person, by_set)

    def log_probability(self, columns: Tensor, multipliers: Tensor) -> Tensor:
        """[people, places, draws], from padded columns and [people or 1, columns, draws]."""
        multipliers = multipliers.expand(self.people, -1, -1)
        utilities = self._absent.to(columns).baddbmm(columns, multipliers)
        return self.by_set(utilities).log_softmax(dim=2).flatten(1, 2)

    def log_likelihood(self, log_probability: Tensor) -> Tensor:
        """[people, places, draws] -> [people, draws]"""
        return (self.picks.to(log_probability).mT @ log_probability)[:, 0]

    def residuals(self, log_probability: Tensor) -> Tensor:
        """Picks less expected picks: the derivative of the log-likelihood by each utility."""
        return self.picks - self.choices * log_probability.exp()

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
        prior_over_proposal = (normal.square() - latent.square()).sum(dim=-2) / 2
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
            normal = mixtures.normal_draws(tastes.size, draws, seed).to(columns)
            log_weights = self.log_weights(columns, tastes, posterior, normal)
            posterior = _matched(posterior, normal, log_weights)
        return posterior, mixtures.log_mean_exp(log_weights)

    @torch.no_grad()
    def laplace(self, columns: Tensor, tastes: Tastes, start: Tensor) -> Posterior:
        """A step that does a person harm is refused, and their next is shorter."""
        identity = torch.eye(tastes.size).to(columns)

        def at(latent: Tensor) -> tuple[Tensor, Tensor]:
            logs = self.log_probability(columns, tastes(latent[:, :, None]))
            return self.log_likelihood(logs) - latent.square().sum(dim=1, keepdim=True) / 2, logs

        mode, length = start, start.new_ones(self.people, 1)
        log_posterior, logs = at(mode)
        for _ in range(MAX_ITER):
            probability = logs.exp()
            by_latent = self.by_set(columns @ tastes.jacobian(mode))
            expected = (self.by_set(probability) * by_latent).sum(dim=2, keepdim=True)
            centred = (by_latent - expected).flatten(1, 2)
            information = identity + centred.mT @ (self.choices * probability * centred)
            gradient = centred.mT @ self.picks - mode[:, :, None]
            factor = torch.linalg.cholesky_ex(information).L
            root = torch.linalg.solve_triangular(factor.mT, identity, upper=True)
            whitened = root.mT @ gradient
            step = length * (root @ whitened)[:, :, 0]
            promised = length * whitened.square().sum(dim=1)
            if promised.mean() < TOL:
                # A step this short is safe without a trial.
                return Posterior(mode + step * (promised < 1), root)
            new_log_posterior, new_logs = at(mode + step)
            better = new_log_posterior >= log_posterior
            mode = torch.where(better, mode + step, mode)
            logs = torch.where(better[:, None], new_logs, logs)
            log_posterior = log_posterior.fmax(new_log_posterior)
            length = torch.where(better, (2 * length).clamp(max=1), length / 4)
        return Posterior(mode, root)


def _matched(proposal: Posterior, normal: Tensor, log_weights: Tensor) -> Posterior:
    weight, drawn = log_weights.softmax(dim=1)[:, None], proposal.drawn(normal)
    mean = (weight * drawn).sum(dim=2)
    gaps = drawn - mean[:, :, None]
    effective = 1 / weight.square().sum(dim=2, keepdim=True)
    trust = effective / (effective + STEADYING * len(normal))
    covariance = trust * (weight * gaps) @ gaps.mT + (1 - trust) * proposal.root @ proposal.root.mT
    return Posterior(mean, torch.linalg.cholesky(covariance))
