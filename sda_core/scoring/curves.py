"""mu: how a gain or a loss is felt. [rows, dimensions] in and out."""

import math

import torch
from torch import Tensor, nn

from sda_core.scoring.parts import TINY, Part, Shape


def kink(felt: Tensor, loss_aversion: Tensor) -> Tensor:
    """Gains as they are, losses times `loss_aversion`."""
    return felt * loss_aversion + felt.relu() * (1 - loss_aversion)


class Identity(Part):
    def forward(self, relative: Tensor) -> Tensor:
        return relative


class Tanh(Part):
    def forward(self, relative: Tensor) -> Tensor:
        return relative.tanh()


class Log(Part):
    """log(1 + z). Only a none option or a what-if falls below the worst, and that is mirrored."""

    def forward(self, relative: Tensor) -> Tensor:
        return relative.sign() * relative.abs().log1p()


class Power(Part):
    """z ** rho, mirrored for losses. One rho is learned."""

    def __init__(self, shape: Shape) -> None:
        super().__init__(shape)
        self.log_power = nn.Parameter(torch.tensor(math.log(0.7)))

    def forward(self, relative: Tensor) -> Tensor:
        # A fractional power has an infinite slope at zero, so a tie is cut off from the gradient.
        apart = relative.abs() > TINY
        return apart * relative.sign() * relative.abs().where(apart, 1).pow(self.log_power.exp())


class KinkedLinear(Part):
    """z for gains and lambda * z for losses. One lambda is learned, starting from 1.5."""

    def __init__(self, shape: Shape) -> None:
        super().__init__(shape)
        self.log_aversion = nn.Parameter(torch.tensor(math.log(1.5)))

    def forward(self, relative: Tensor) -> Tensor:
        return kink(relative, self.log_aversion.exp())


class KinkedTanh(KinkedLinear):
    def forward(self, relative: Tensor) -> Tensor:
        return super().forward(relative.tanh())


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
    "tanh": Tanh,
    "log": Log,
    "power": Power,
    "kinked_linear": KinkedLinear,
    "kinked_tanh": KinkedTanh,
    "anchored": Anchored,
}
