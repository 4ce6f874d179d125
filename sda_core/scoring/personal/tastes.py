"""How people differ: each has their own tastes, which go together.

    eta = root @ latent,   latent ~ N(0, I)                     [size]

A person's utility is the average person's score, plus each of `Personal.columns` times a shift.
The shift is eta itself or, where a direction must hold for everyone, exp(eta) - 1.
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
        self.size = layout.tastes + 1
        self.log_sd = nn.Parameter(torch.zeros(self.size))
        self.loadings = nn.Parameter(torch.zeros(self.size, self.size))
        one_way = [n for n, dimension in enumerate(layout.scaled) if dimension in layout.one_way]
        self.register_buffer("one_way", marked(self.size, one_way), persistent=False)

    def root(self) -> Tensor:
        """The Cholesky factor of the covariance of eta."""
        return self.loadings.tril(-1) + self.log_sd.exp().diag_embed()

    def forward(self, latent: Tensor) -> Tensor:
        """[..., size, draws] -> [..., size + 1, draws]: the shifts, and a one for the score."""
        eta = self.root() @ latent
        shifts = torch.where(self.one_way[:, None], eta.clamp(max=LARGEST_LOG).expm1(), eta)
        return nn.functional.pad(shifts, (0, 0, 0, 1), value=1.0)

    def slopes(self, latent: Tensor) -> Tensor:
        """[people, size]: the derivative of each shift by its eta."""
        return torch.where(self.one_way, (latent @ self.root().T).clamp(max=LARGEST_LOG).exp(), 1)

    def jacobian(self, latent: Tensor) -> Tensor:
        """[people, size] -> [people, size + 1, size]: the derivative of `forward`."""
        return nn.functional.pad(self.slopes(latent)[:, :, None] * self.root(), (0, 0, 0, 1))
