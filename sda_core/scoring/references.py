"""r: from a set's values to its reference point on each dimension, [sets, dimensions]."""

import torch
from torch import Tensor, nn

from sda_core.scoring.parts import Part, SetNetwork, SetValues, Shape


class Zero(Part):
    """No reference: values are taken as they are."""

    def forward(self, seen: SetValues) -> Tensor:
        return seen.values.new_zeros(len(seen.sets), *seen.values.shape[1:])


class Mean(Part):
    def forward(self, seen: SetValues) -> Tensor:
        return seen.mean


class Worst(Part):
    def forward(self, seen: SetValues) -> Tensor:
        return seen.low


class Best(Part):
    def forward(self, seen: SetValues) -> Tensor:
        return seen.high


class Midpoint(Part):
    def forward(self, seen: SetValues) -> Tensor:
        return (seen.low + seen.high) / 2


class Blend(Part):
    """A learned average of the set's worst, mean and best value, so always within its range."""

    def __init__(self, shape: Shape) -> None:
        super().__init__(shape)
        self.logits = nn.Parameter(torch.zeros(3, shape.dimensions))

    def forward(self, seen: SetValues) -> Tensor:
        low, _, high = self.logits.softmax(dim=0)
        blend: Tensor = seen.mean + low * (seen.low - seen.mean) + high * (seen.high - seen.mean)
        return blend


class Network(Part):
    """The paper's r: a set network. It has the shape of a value, so it may be a vector."""

    def __init__(self, shape: Shape) -> None:
        super().__init__(shape)
        self.network = SetNetwork(shape.width, shape.width)

    def forward(self, seen: SetValues) -> Tensor:
        reference: Tensor = self.network(seen)
        return reference.squeeze(2)


REFERENCES: dict[str, type[Part]] = {
    "zero": Zero,
    "mean": Mean,
    "worst": Worst,
    "best": Best,
    "midpoint": Midpoint,
    "blend": Blend,
    "network": Network,
}
