"""What the parts of an aggregator have in common."""

from dataclasses import dataclass, field
from functools import cached_property

import torch
from torch import Tensor, nn

from sda_core.scoring.sets import Sets

# Keeps logs and fractional powers of a zero range, and their slopes, finite.
TINY = 1e-9


@dataclass(frozen=True)
class Shape:
    """What a part needs to know to make its parameters.

    `knots` maps a numeric input's column to its quantiles, from lowest to highest. `owners` has
    the number of the attribute that each input comes from; the flag of a none option has none.

    `groups` are the inputs that flag each nest, or each option. `by_option` are the columns, among
    the inputs and then the context, whose slopes differ by option. Adding `centres` to all those
    columns undoes their centring.
    """

    inputs: int
    context: int
    dimensions: int
    width: int = 1
    knots: dict[int, list[float]] = field(default_factory=dict)
    context_knots: dict[int, list[float]] = field(default_factory=dict)
    owners: tuple[int, ...] = ()
    groups: tuple[int, ...] = ()
    by_option: tuple[int, ...] = ()
    centres: tuple[float, ...] = ()

    @property
    def terms(self) -> int:
        """How many slopes a logit has."""
        return self.inputs + len(self.by_option) * len(self.groups)


class Part(nn.Module):
    """A value, reference, curve or weight. All are built from a `Shape`."""

    def __init__(self, shape: Shape) -> None:
        super().__init__()
        self.shape = shape


def narrow_product(table: Tensor, matrix: Tensor) -> Tensor:
    """`table @ matrix`. With few columns, BLAS is several times quicker this way round."""
    return (matrix.T.contiguous() @ table.T).T.contiguous()


class SetValues:
    """The values of every option, [rows, dimensions], with their statistics by set.

    The reference and the weight both read these, so each is pooled only once.
    """

    def __init__(self, values: Tensor, sets: Sets, context: Tensor) -> None:
        self.values = values
        self.sets = sets
        self.context = context

    @cached_property
    def low(self) -> Tensor:
        return self.sets.min(self.values)

    @cached_property
    def mean(self) -> Tensor:
        return self.sets.mean(self.values)

    @cached_property
    def high(self) -> Tensor:
        return self.sets.max(self.values)

    @cached_property
    def range(self) -> Tensor:
        return self.high - self.low


class SetNetwork(nn.Module):
    """out(mean over the set of hidden(value)), shared by all dimensions.

    [rows, dimensions] or [rows, dimensions, width] -> [sets, dimensions, outputs]
    """

    UNITS = 16

    def __init__(self, width: int, outputs: int) -> None:
        super().__init__()
        self.each = nn.Linear(width, self.UNITS)
        self.pooled = nn.Sequential(
            nn.Linear(self.UNITS, self.UNITS),
            nn.ReLU(),
            nn.Dropout(0),
            nn.Linear(self.UNITS, outputs),
        )

    def forward(self, seen: SetValues) -> Tensor:
        vectors = seen.values if seen.values.dim() == 3 else seen.values[..., None]
        # With the bias as one more input, and in these layouts, each pass over the hidden units is
        # one product that BLAS is quick at.
        columns = vectors.flatten(0, 1).T
        rows = torch.cat([columns, torch.ones_like(columns[:1])]).T
        weight = torch.cat([self.each.weight.T, self.each.bias[None]]).contiguous()
        hidden = (rows @ weight).relu_().view(*vectors.shape[:2], self.UNITS)
        result: Tensor = self.pooled(seen.sets.mean(hidden))
        return result
