"""How people differ: each has their own tastes, which go together.

    eta = root @ latent,   latent ~ N(0, I)                     [count], from [size]

A person's utility is the average person's score, plus each of `Personal.columns` times a shift.
The shift is eta itself or, where a direction must hold for everyone, exp(eta) - 1.

With few tastes, the root is a Cholesky factor. With many, each taste has a spread of its own and
loads on a few common factors, so that the parameters grow in step with the tastes:

    root = [diag(sd), loadings]                                 [count, count + factors]
"""

import torch
from torch import Tensor, nn

from sda_core.scoring.parts import Shape
from sda_core.scoring.personal.layout import Layout
from sda_core.scoring.personal.parts import marked

# Far out in any tail, and small enough that single precision stays finite.
LARGEST_LOG = 8.0


class Tastes(nn.Module):
    """The parameters may have one more axis in front, with a copy for each person.

    The last taste is for dominance, whose column is zero where it is switched off.
    """

    one_way: Tensor

    def __init__(self, shape: Shape) -> None:
        super().__init__()
        layout = Layout(shape)
        self.count, self.factors = layout.tastes + 1, shape.structure.factors
        self.size = layout.latent
        self.log_sd = nn.Parameter(torch.zeros(self.count))
        self.loadings = nn.Parameter(torch.zeros(self.count, self.factors or self.count))
        one_way = [n for n, dimension in enumerate(layout.scaled) if dimension in layout.one_way]
        self.register_buffer("one_way", marked(self.count, one_way), persistent=False)

    def root(self) -> Tensor:
        spread = self.log_sd.exp().diag_embed()
        if self.factors:
            return torch.cat([spread, self.loadings], dim=-1)
        return spread + self.loadings.tril(-1)

    def entries(self) -> tuple[Tensor, Tensor, Tensor]:
        """For each parameter entry: its row and column in the root, and the slope there."""
        tastes, width = torch.arange(self.count).to(self.one_way.device), self.loadings.shape[1]
        columns = torch.arange(self.size - width, self.size).to(tastes)
        return (
            torch.cat([tastes, tastes.repeat_interleave(width)]),
            torch.cat([tastes, columns.repeat(self.count)]),
            torch.cat([self.log_sd.exp(), torch.ones_like(self.loadings).flatten()]),
        )

    def parameters_for(self, root: Tensor) -> tuple[Tensor, Tensor]:
        """`log_sd` and `loadings`, from a root whose columns, but for factors, are in any order."""
        if self.factors:
            return root[:, : -self.factors].norm(dim=1).log(), root[:, -self.factors :]
        lower = torch.linalg.cholesky(root @ root.T + 1e-9 * torch.eye(self.count))
        return lower.diagonal().log(), lower.tril(-1)

    def forward(self, latent: Tensor) -> Tensor:
        """[..., size, draws] -> [..., count + 1, draws]: the shifts, and a one for the score."""
        shifts = self.root() @ latent
        if self.one_way.any():
            positive = shifts.clamp(max=LARGEST_LOG).expm1()
            shifts = torch.where(self.one_way[:, None], positive, shifts)
        return nn.functional.pad(shifts, (0, 0, 0, 1), value=1.0)

    def slopes(self, latent: Tensor) -> Tensor:
        """[people, count]: the derivative of each shift by its eta."""
        eta = (self.root() @ latent[:, :, None])[:, :, 0]
        return torch.where(self.one_way, eta.clamp(max=LARGEST_LOG).exp(), 1)

    def jacobian(self, latent: Tensor) -> Tensor:
        """[people, size] -> [people, count + 1, size]: the derivative of `forward`."""
        return nn.functional.pad(self.slopes(latent)[:, :, None] * self.root(), (0, 0, 0, 1))
