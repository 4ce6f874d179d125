"""How a value is set against its reference. The result is [rows, dimensions]."""

import torch
from torch import Tensor

from sda_core.scoring.parts import TINY, Comparison


class Difference(Comparison):
    name = "difference"

    def forward(self, value: Tensor, reference: Tensor, weight: Tensor) -> Tensor:
        return value - reference


class InnerProduct(Comparison):
    """Section D.4: both are [rows, dimensions, width]."""

    name = "inner_product"

    def forward(self, value: Tensor, reference: Tensor, weight: Tensor) -> Tensor:
        return (value * reference).sum(dim=2)


class OverWeight(Comparison):
    """The gap as a share of the weight, which for NCCM is the set's range."""

    name = "over_weight"

    def forward(self, value: Tensor, reference: Tensor, weight: Tensor) -> Tensor:
        return (value - reference) / torch.where(weight > TINY, weight, 1)
