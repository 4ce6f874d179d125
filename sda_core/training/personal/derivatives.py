"""Each person's log-likelihood with their tastes integrated out, its gradient, and the information.

With A and B the derivatives of the utilities by the parameters and by a person's latent tastes, at
that person's mode, and W the covariance of the picks:

    information = A'WA - sum over people of  (A'WB) (I + B'WB)^-1 (B'WA)

The second term is what the person's own tastes could have explained instead. A is never formed:
W is a sum of outer products v v', and each A'v is one backward pass.
"""

import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import partial

import torch
from torch import Tensor, nn
from torch.func import functional_call

from sda_core.scoring import mixtures
from sda_core.scoring.batch import Batch
from sda_core.scoring.personal.panel import Blocks, Panel, Posterior
from sda_core.scoring.personal.scorer import Personal
from sda_core.scoring.personal.tastes import Tastes

# In larger sets, options share a pass with random signs, which is right on average.
MOST_PASSES = 5
# Fewer passes will do once they give this many vectors for each parameter.
ENOUGH_VECTORS = 40
# The share of the information that comes from the outer product of people's gradients (BHHH). That
# is noisier, but needs no mode. One choice says little of a mode, and even many leave the
# information on how tastes go together too low, which would spoil the held-out tests.
OUTER_PRODUCT = {"shared": 0.0, "correlated": 0.5, "independent": 1.0}
# A posterior has heavier tails than its Laplace approximation, so the proposal is wider.
WIDER = 1.1
# The parameters that are used once for each set. The others are used for each row.
_BY_SET = ("reference.", "weight.", "chooser.", "value.bends", "value.by_")


@dataclass(frozen=True)
class Derivatives:
    """`lead` is [people] and `gradients` [people, free parameters], unweighted.

    The lead is over guessing. The derivatives allow for the person's being one who guesses.
    """

    lead: Tensor
    gradients: Tensor
    information: Tensor


def passes_needed(scorer: Personal, sets: int, parameters: int) -> int:
    """A person's own tastes are told from their few sets alone, and so take all the passes."""
    enough = math.ceil(ENOUGH_VECTORS * parameters / sets)
    return MOST_PASSES if scorer.tastes else min(enough, MOST_PASSES)


class _Columns(nn.Module):
    def __init__(self, scorer: Personal) -> None:
        super().__init__()
        self.scorer = scorer

    def forward(self, batch: Batch) -> Tensor:
        return self.scorer.columns(batch)


class Piece:
    """Some people, with their posterior modes from the last time that they were looked at."""

    def __init__(self, batch: Batch, size: int, draws: int, passes: int, seed: int) -> None:
        self.panel, self.passes = Panel(batch), passes
        self.mode = batch.x.new_zeros(self.panel.people, size)
        random = torch.Generator().manual_seed(seed)
        self._sequence = mixtures.uniform_draws(size, draws // 2, seed).to(batch.x)
        self._shifts = torch.rand(self.panel.people, size, generator=random).to(batch.x)
        self._signs = (2 * torch.randint(2, (len(batch.x),), generator=random) - 1).to(batch.x)

    @torch.no_grad()
    def lead(self, scorer: Personal) -> Tensor:
        columns, tastes = scorer.columns(self.panel.batch), scorer.tastes
        if tastes is None:
            return self._of_one_taste(columns) - self.panel.guessing
        found = self._integrated(tastes, columns, self._proposal(tastes, columns))
        return found - self.panel.guessing

    def derivatives(self, scorer: Personal, free: Tensor, guessers: Tensor) -> Derivatives:
        panel, batch = self.panel, self.panel.batch
        named = {name: own.detach() for name, own in scorer.named_parameters()}
        copies = {
            name: _copies(own, panel.people if name.startswith("tastes.") else len(batch))
            for name, own in named.items()
        }
        of_tastes = {
            n.removeprefix("tastes."): copies[n] for n in copies if n.startswith("tastes.")
        }
        given = {
            f"scorer.{name}": own if name.startswith(_BY_SET) else batch.sets.spread(own)
            for name, own in copies.items()
            if not name.startswith("tastes.")
        }
        columns = functional_call(_Columns(scorer), given, batch)
        if scorer.tastes is None:
            log_likelihood = self._of_one_taste(columns)
            found = _gradients(log_likelihood.sum(), None, copies)
        else:
            tastes = partial(functional_call, scorer.tastes, of_tastes)
            proposal = self._proposal(scorer.tastes, columns)
            mean = proposal.mean.clone().requires_grad_()
            log_likelihood = self._integrated(tastes, columns, replace(proposal, mean=mean))
            # Backward in two legs, so that the costly pass over the draws is made only once.
            *upstream, noise = torch.autograd.grad(
                log_likelihood.sum(), [columns, *of_tastes.values(), mean]
            )
            at_mode = panel.blocks.times(columns, tastes(proposal.mean[:, :, None]))[:, 0]
            steadying = self._control_variate(scorer.tastes, columns.detach(), proposal, noise)
            ends = [columns, *of_tastes.values(), at_mode]
            found = _gradients(ends, [*upstream, steadying], copies)
        by_person = [
            own if name.startswith("tastes.") else panel.by_person(own)
            for name, own in found.items()
        ]
        gradients = torch.cat(by_person, dim=1)[:, free]
        lead = log_likelihood.detach() - panel.guessing
        attentive = (lead - guessers.logit().to(lead)).sigmoid()
        gradients = attentive[:, None] * gradients
        information = gradients.new_zeros(len(free), len(free))
        outer = OUTER_PRODUCT[scorer.shape.structure.tastes]
        if outer > 0:
            information += outer * gradients.T @ (panel.weight[:, None] * gradients)
        if outer < 1:
            information += (1 - outer) * self._information(scorer, columns, copies, free, attentive)
        return Derivatives(lead, gradients, information)

    def _of_one_taste(self, columns: Tensor) -> Tensor:
        panel = self.panel
        return panel.log_likelihood(panel.batch.sets.log_softmax(columns[:, -1:]))[:, 0]

    def _proposal(self, tastes: Tastes, columns: Tensor) -> Posterior:
        laplace = self.panel.laplace(columns.detach(), tastes, self.mode)
        self.mode = laplace.mean
        return replace(laplace, root=WIDER * laplace.root)

    def _integrated(
        self, tastes: Callable[[Tensor], Tensor], columns: Tensor, proposal: Posterior
    ) -> Tensor:
        half = mixtures.shifted_normal(self._sequence, self._shifts)
        normal = torch.cat([half, -half], dim=2)
        return mixtures.log_mean_exp(self.panel.log_weights(columns, tastes, proposal, normal))

    def _control_variate(
        self, tastes: Tastes, columns: Tensor, proposal: Posterior, noise: Tensor
    ) -> Tensor:
        """[rows]: -W B (I + B'WB)^-1 noise. Times A, it cancels most of a gradient's error.

        `noise` is the gradient by the proposal's mean, which an exact integral would not have.
        """
        panel, sets = self.panel, self.panel.batch.sets
        move = proposal.root @ proposal.root.mT @ noise[:, :, None] / WIDER**2
        change = panel.blocks.times(columns, tastes.jacobian(self.mode) @ move)
        probability = panel.log_probability(columns, tastes(self.mode[:, :, None])).exp()
        centred = change - sets.spread(sets.sum(probability * change))
        return -panel.choices * (probability * centred)[:, 0]

    def _information(
        self,
        scorer: Personal,
        columns: Tensor,
        copies: dict[str, Tensor],
        free: Tensor,
        attentive: Tensor,
    ) -> Tensor:
        panel, sets, tastes = self.panel, self.panel.batch.sets, scorer.tastes
        if tastes is None:
            multipliers = torch.eye(columns.shape[1]).to(columns)[-1:]
        else:
            multipliers = tastes(self.mode[:, :, None])[panel.person_of_row, :, 0]
        of_scorer = {name: own for name, own in copies.items() if not name.startswith("tastes.")}
        by_parameter, by_latent = [], []
        for direction in self._directions((columns.detach() * multipliers).sum(dim=1)):
            found = _gradients(columns, direction[:, None] * multipliers, of_scorer)
            if tastes:
                root, mode = tastes.root(), self.mode[panel.batch.person]
                by_eta = sets.sum(direction[:, None] * columns.detach()[:, :-1]) * tastes.slopes(
                    mode
                )
                by_root = _by_root(by_eta, root, mode)
                found["tastes.log_sd"] = by_root.diagonal(dim1=1, dim2=2) * root.diagonal()
                found["tastes.loadings"] = by_root.flatten(1)
                by_latent.append(by_eta @ root)
            by_parameter.append(torch.cat([found[name] for name in copies], dim=1)[:, free])

        person = panel.batch.person.repeat(len(by_parameter))
        a = torch.cat(by_parameter) * (panel.weight * attentive).sqrt()[person, None]
        if tastes is None:
            return a.T @ a
        b, people = torch.cat(by_latent), Blocks(person)
        factor = torch.linalg.cholesky_ex(people.outer(b, b) + torch.eye(tastes.size).to(b)).L
        explained = torch.linalg.solve_triangular(factor, people.outer(b, a), upper=False)
        information: Tensor = a.T @ a - explained.flatten(0, 1).T @ explained.flatten(0, 1)
        return information

    def _directions(self, utility: Tensor) -> Iterator[Tensor]:
        """Vectors v, [rows], whose outer products within each set add up to W.

        W's rank is one less than the set's size, so a Householder reflection folds the first
        option's vector into the others'. That saves a pass.
        """
        sets = self.panel.batch.sets
        probability = sets.log_softmax(utility).exp()
        passes = max(1, min(int(sets.sizes.max()) - 1, self.passes))
        place = torch.arange(len(utility), device=utility.device) - sets.spread(sets.starts)
        size = self._signs * (self.panel.choices * probability).sqrt()
        folded = (place == 0) * probability.sqrt() / (1 + probability.sqrt())
        for number in range(passes):
            own = size * ((place > 0) & (place % passes == number))
            own = own - folded * sets.spread(sets.sum(own))
            yield own - probability * sets.spread(sets.sum(own))


def _by_root(by_eta: Tensor, root: Tensor, mode: Tensor) -> Tensor:
    """[sets, size, size]: what stands for A'v, for the root of the tastes' covariance.

    A wider spread both stretches a person's tastes and lets their answers pull further. This is the
    average information of Gilmour, Thompson and Cullis (1995).
    """
    pull: Tensor = torch.linalg.solve_triangular(root, mode, upper=False, left=False)
    stretched = by_eta[:, :, None] * mode[:, None]
    return (stretched + pull[:, :, None] * (by_eta @ root)[:, None]) / math.sqrt(2)


def _copies(parameter: Tensor, count: int) -> Tensor:
    return parameter.expand(count, *parameter.shape).requires_grad_()


def _gradients(
    output: Tensor | list[Tensor], upstream: Tensor | list[Tensor] | None, copies: dict[str, Tensor]
) -> dict[str, Tensor]:
    """By name, [copies, entries]."""
    found = torch.autograd.grad(
        output, [*copies.values()], upstream, retain_graph=True, materialize_grads=True
    )
    return {name: own.flatten(1) for name, own in zip(copies, found, strict=True)}
