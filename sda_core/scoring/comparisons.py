"""How a value is set against its reference. The result is [rows, dimensions]."""

from collections.abc import Callable

from torch import Tensor


def difference(value: Tensor, reference: Tensor) -> Tensor:
    return value - reference


def inner_product(value: Tensor, reference: Tensor) -> Tensor:
    """Section D.4: both are [rows, dimensions, width]."""
    return (value * reference).sum(dim=2)


COMPARISONS: dict[str, Callable[[Tensor, Tensor], Tensor]] = {
    "difference": difference,
    "inner_product": inner_product,
}
