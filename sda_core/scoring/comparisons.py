"""How a value is set against its reference. The result is [rows, dimensions]."""

from collections.abc import Callable

import torch
from torch import Tensor

from sda_core.scoring.parts import TINY


def difference(value: Tensor, reference: Tensor, weight: Tensor) -> Tensor:
    return value - reference


def inner_product(value: Tensor, reference: Tensor, weight: Tensor) -> Tensor:
    """Section D.4: both are [rows, dimensions, width]."""
    return (value * reference).sum(dim=2)


def over_weight(value: Tensor, reference: Tensor, weight: Tensor) -> Tensor:
    """The gap as a share of the weight, which for NCCM is the set's range."""
    return (value - reference) / torch.where(weight > TINY, weight, 1)


COMPARISONS: dict[str, Callable[[Tensor, Tensor, Tensor], Tensor]] = {
    "difference": difference,
    "inner_product": inner_product,
    "over_weight": over_weight,
}
