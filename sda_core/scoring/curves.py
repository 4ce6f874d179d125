"""mu: how a gain or a loss is felt. [rows, dimensions] in and out."""

import math

import torch
from torch import Tensor, nn

from sda_core.scoring.parts import Part, Shape


def kink(felt: Tensor, loss_aversion: Tensor) -> Tensor:
    """Gains as they are, losses times `loss_aversion`."""
    return felt * loss_aversion + felt.relu() * (1 - loss_aversion)


class Identity(Part):
    def forward(self, relative: Tensor) -> Tensor:
        return relative


class KinkedTanh(Part):
    """tanh(z) for gains and c * tanh(z) for losses. One c is learned, starting from 1.5."""

    def __init__(self, shape: Shape) -> None:
        super().__init__(shape)
        self.log_aversion = nn.Parameter(torch.tensor(math.log(1.5)))

    def forward(self, relative: Tensor) -> Tensor:
        return kink(relative.tanh(), self.log_aversion.exp())


class Anchored(Part):
    """kink(tanh(k * z) / k), with a curvature k and a loss aversion for each dimension.

    A small gain is felt at its size, and as k falls to zero the curve becomes two straight lines.
    """

    def __init__(self, shape: Shape) -> None:
        super().__init__(shape)
        self.log_aversion = nn.Parameter(torch.zeros(shape.dimensions))
        self.log_curvature = nn.Parameter(torch.zeros(shape.dimensions))

    def forward(self, relative: Tensor) -> Tensor:
        curvature = self.log_curvature.exp()
        return kink((relative * curvature).tanh() / curvature, self.log_aversion.exp())


CURVES: dict[str, type[Part]] = {
    "identity": Identity,
    "kinked_tanh": KinkedTanh,
    "anchored": Anchored,
}
