"""Some people's simulated log-likelihood, as a function of the parameters.

    L_n = mean over draws r of  P(picks_n | z_nr) * N(z_nr) / proposal_n(z_nr)
    z_nr = mode_n + root_n @ normal_nr

The proposal is the Laplace approximation to that person's posterior (`Panel.laplace`). The normal
draws never change, so L_n is a smooth function of the parameters, and autograd gives its gradient.
"""

from dataclasses import dataclass, replace
from functools import cache

import torch
from torch import Tensor, nn
from torch.func import functional_call

from sda_core.scoring import mixtures
from sda_core.scoring.batch import Batch
from sda_core.scoring.personal.panel import Panel, Posterior
from sda_core.scoring.personal.scorer import Personal
from sda_core.scoring.personal.tastes import Tastes

# People take turns at this many sets of draws, so that their errors cancel.
SETS_OF_DRAWS = 251
# A posterior has heavier tails than its Laplace approximation, so the proposal is wider: by this
# much in all, shared among the tastes.
WIDER = 0.3
# Where the parameters differ between people, these are needed by set, and the others by row.
_BY_SET = ("conditions.", "reference.", "weight.", "chooser.", "value.bends", "value.by_")


@dataclass(frozen=True)
class Simulation:
    """`log_ratio` is [people]: the log-likelihood of an attentive person, less that of guessing.

    `columns` are the scorer's, padded. If people had their own copies of the parameters, `by_set`
    has them by set, but for those of the tastes.
    """

    log_ratio: Tensor
    columns: Tensor
    by_set: dict[str, Tensor]


class Piece:
    """`people` are the numbers of those in the batch. It keeps their modes from call to call."""

    def __init__(self, scorer: Personal, people: Tensor, batch: Batch, draws: int) -> None:
        self.scorer, self.people, self.draws = scorer, people, draws
        self.panel, self.bases = Panel(batch), scorer.bases(batch)
        self.mode = batch.x.new_zeros(len(people), scorer.layout.latent)

    def simulate(self, parameters: dict[str, Tensor], by_person: bool = False) -> Simulation:
        """`by_person` says that the parameters have one more axis, with a copy for each person."""
        batch, by_set = self.panel.batch, {}
        given = {f"scorer.{name}": each for name, each in parameters.items()}
        for name, copies in parameters.items():
            if by_person and not name.startswith("tastes."):
                by_set[name] = copies.index_select(0, batch.person)
                spread = torch.as_tensor if name.startswith(_BY_SET) else batch.sets.spread
                given[f"scorer.{name}"] = spread(by_set[name])
        log_likelihood, columns = functional_call(_Simulated(self), given, tie_weights=False)
        return Simulation(log_likelihood - self.panel.guessing, columns, by_set)

    def _simulate(self) -> tuple[Tensor, Tensor]:
        panel, tastes = self.panel, self.scorer.tastes
        columns = panel.padded(self.scorer.columns(panel.batch, self.bases))
        if tastes is None:
            logs = panel.log_probability(columns[:, :, -1:], columns.new_ones(1, 1, 1))
            return panel.log_likelihood(logs)[:, 0], columns
        laplace = panel.laplace(columns, tastes, self.mode)
        self.mode = laplace.mean
        if columns.requires_grad:
            laplace = self._following_the_mode(laplace, columns, tastes)
        proposal = replace(laplace, root=laplace.root * (1 + WIDER / tastes.size**0.5))
        normal = _normal_draws(tastes.size, self.draws)[self.people % SETS_OF_DRAWS].to(columns)
        log_weights = panel.log_weights(columns, tastes, proposal, normal)
        return mixtures.log_mean_exp(log_weights), columns

    def _following_the_mode(self, laplace: Posterior, columns: Tensor, tastes: Tastes) -> Posterior:
        """The same proposal, whose mean has the derivative that the mode has.

        By the implicit function theorem, that is the posterior's covariance times the derivative of
        the score. Without it, the gradient would not be that of the simulated likelihood.
        """
        mode, root = laplace.mean, laplace.root
        residuals = self.panel.residuals(
            self.panel.log_probability(columns, tastes(mode[:, :, None]))
        )
        score = tastes.jacobian(mode).mT @ (columns.mT @ residuals)
        return Posterior(mode + (root @ (root.mT @ (score - score.detach())))[:, :, 0], root)


class _Simulated(nn.Module):
    """`functional_call` swaps a module's parameters only while its `forward` runs."""

    def __init__(self, piece: Piece) -> None:
        super().__init__()
        self.scorer, self.forward = piece.scorer, piece._simulate


@cache
def _normal_draws(size: int, draws: int) -> Tensor:
    """[SETS_OF_DRAWS, size, draws]: shifts of one Sobol sequence, in antithetic pairs."""
    shifts = torch.rand(SETS_OF_DRAWS, size, generator=torch.Generator().manual_seed(0))
    half = mixtures.shifted_normal(mixtures.uniform_draws(size, draws // 2, 0), shifts).float()
    return torch.cat([half, -half], dim=2)
