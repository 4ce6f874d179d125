"""r: from a set's values to its reference point on each dimension, [sets, dimensions]."""

import torch
from torch import Tensor, nn

from sda_core.scoring.parts import TINY, Part, SetNetwork, SetValues, Shape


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


class WeightedMean(Part):
    """The mean of f weighted by softmax(t * f). One t is learned: above zero, it leans upwards."""

    def __init__(self, shape: Shape) -> None:
        super().__init__(shape)
        self.lean = nn.Parameter(torch.tensor(0.5))

    def forward(self, seen: SetValues) -> Tensor:
        _, odds = _shifted_odds(self.lean * seen.values, seen)
        return seen.sets.mean(odds * seen.values) / seen.sets.mean(odds).clamp(min=TINY)


class LogSum(Part):
    """A nest's inclusive value I, as the vector (1 / lambda, (lambda - 1) * I, 1).

    Its inner product with a `Nested` value is the nested logit's score.
    """

    def __init__(self, shape: Shape) -> None:
        super().__init__(shape)
        self.log_dissimilarity = nn.Parameter(torch.zeros(shape.dimensions))

    def forward(self, seen: SetValues) -> Tensor:
        dissimilarity = self.log_dissimilarity.exp()
        nested, belongs, _ = seen.values.unbind(dim=2)
        scaled = nested.sum(dim=1, keepdim=True) / dissimilarity + belongs.clamp(min=TINY).log()
        lowest = torch.finfo(scaled.dtype).min
        top, odds = _shifted_odds(scaled.where(belongs > 0, lowest), seen)
        total = seen.sets.mean(odds) * seen.sets.real_sizes[:, None]
        inclusive = (top + total.clamp(min=TINY).log()).where(top > lowest, 0)
        ones = torch.ones_like(inclusive)
        return torch.stack([ones / dissimilarity, (dissimilarity - 1) * inclusive, ones], dim=2)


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


def _shifted_odds(logits: Tensor, seen: SetValues) -> tuple[Tensor, Tensor]:
    """Each set's highest logit, and exp(logit - that). A none option may lie above it."""
    top = seen.sets.max(logits.detach())
    return top, (logits - seen.sets.spread(top)).clamp(max=1).exp()


REFERENCES: dict[str, type[Part]] = {
    "zero": Zero,
    "mean": Mean,
    "worst": Worst,
    "best": Best,
    "midpoint": Midpoint,
    "weighted_mean": WeightedMean,
    "log_sum": LogSum,
    "blend": Blend,
    "network": Network,
}
