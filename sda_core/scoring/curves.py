"""mu: how a gain or a loss is felt. [rows, dimensions] in and out."""

import math

import torch
from torch import Tensor, nn

from sda_core.scoring.parts import TINY, Curve, Shape


def kink(felt: Tensor, loss_aversion: Tensor) -> Tensor:
    """Gains as they are, losses times `loss_aversion`."""
    return felt * loss_aversion + felt.relu() * (1 - loss_aversion)


class Identity(Curve):
    name = "identity"
    title = "Straight"
    formula = "z"
    is_straight = True

    def forward(self, relative: Tensor) -> Tensor:
        return relative


class Tanh(Curve):
    name = "tanh"
    title = "S-shaped"
    formula = r"\tanh z"

    def forward(self, relative: Tensor) -> Tensor:
        return relative.tanh()


class Log(Curve):
    """log(1 + z). Only a none option or a what-if falls below the worst, and that is mirrored."""

    name = "log"
    title = "Logarithmic"
    formula = r"\log(1 + z)"

    def forward(self, relative: Tensor) -> Tensor:
        return relative.sign() * relative.abs().log1p()


class Power(Curve):
    """z ** rho, mirrored for losses. One rho is learned."""

    name = "power"
    title = "A power"
    formula = r"z^\rho"

    def __init__(self, shape: Shape) -> None:
        super().__init__(shape)
        self.log_power = nn.Parameter(torch.tensor(math.log(0.7)))

    def switch_off(self) -> None:
        nn.init.zeros_(self.log_power)

    def forward(self, relative: Tensor) -> Tensor:
        # A fractional power has an infinite slope at zero, so a tie is cut off from the gradient.
        apart = relative.abs() > TINY
        return apart * relative.sign() * relative.abs().where(apart, 1).pow(self.log_power.exp())


class KinkedLinear(Curve):
    """z for gains and lambda * z for losses. One lambda is learned, starting from 1.5."""

    name = "kinked_linear"
    title = "Straight, with loss aversion"
    formula = r"\mathrm{kink}_\lambda(z)"

    def __init__(self, shape: Shape) -> None:
        super().__init__(shape)
        self.log_aversion = nn.Parameter(torch.tensor(math.log(1.5)))

    def switch_off(self) -> None:
        nn.init.zeros_(self.log_aversion)

    def forward(self, relative: Tensor) -> Tensor:
        return kink(relative, self.log_aversion.exp())


class KinkedTanh(KinkedLinear):
    name = "kinked_tanh"
    title = "S-shaped, with loss aversion"
    formula = r"\mathrm{kink}_\lambda(\tanh z)"

    def forward(self, relative: Tensor) -> Tensor:
        return super().forward(relative.tanh())


class Anchored(Curve):
    """kink(tanh(k * z) / k), with a curvature k and a loss aversion for each dimension.

    A small gain is felt at its size, and as k falls to zero the curve becomes two straight lines.
    """

    name = "anchored"
    title = "S-shaped, learned by dimension"
    formula = r"\mathrm{kink}_{\lambda_i}(\tanh(k_i z) / k_i)"

    def __init__(self, shape: Shape) -> None:
        super().__init__(shape)
        self.log_aversion = nn.Parameter(torch.zeros(shape.dimensions))
        self.log_curvature = nn.Parameter(torch.zeros(shape.dimensions))

    def switch_off(self) -> None:
        nn.init.zeros_(self.log_aversion)
        nn.init.constant_(self.log_curvature, math.log(TINY))

    def forward(self, relative: Tensor) -> Tensor:
        curvature = self.log_curvature.exp()
        return kink((relative * curvature).tanh() / curvature, self.log_aversion.exp())
