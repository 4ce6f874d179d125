"""r: from a set's values to its reference point on each dimension, [sets, dimensions]."""

import torch
from torch import Tensor, nn

from sda_core.scoring.parts import TINY, Reference, SetNetwork, SetValues, Shape


class Zero(Reference):
    """No reference: values are taken as they are."""

    name = "zero"
    title = "None"
    formula = "0"
    is_a_point = False

    def forward(self, seen: SetValues) -> Tensor:
        return seen.values.new_zeros(len(seen.sets), *seen.values.shape[1:])


class Mean(Reference):
    name = "mean"
    title = "The set's average"
    formula = r"\bar{s}_i"

    def forward(self, seen: SetValues) -> Tensor:
        return seen.mean


class Worst(Reference):
    name = "worst"
    title = "The set's worst"
    formula = "m_i"

    def forward(self, seen: SetValues) -> Tensor:
        return seen.low


class Best(Reference):
    name = "best"
    title = "The set's best"
    formula = "M_i"

    def forward(self, seen: SetValues) -> Tensor:
        return seen.high


class Midpoint(Reference):
    name = "midpoint"
    title = "Midway between extremes"
    formula = "(M_i + m_i) / 2"

    def forward(self, seen: SetValues) -> Tensor:
        return (seen.low + seen.high) / 2


class WeightedMean(Reference):
    """The mean of f weighted by softmax(t * f). One t is learned: above zero, it leans upwards."""

    name = "weighted_mean"
    title = "A mean that leans to one end"
    formula = r"\mathrm{softmax}(t s_i)^\top s_i"

    def __init__(self, shape: Shape) -> None:
        super().__init__(shape)
        self.lean = nn.Parameter(torch.tensor(0.5))

    def forward(self, seen: SetValues) -> Tensor:
        _, odds = _shifted_odds(self.lean * seen.values, seen)
        return seen.sets.mean(odds * seen.values) / seen.sets.mean(odds).clamp(min=TINY)


class LogSum(Reference):
    """A nest's inclusive value I, as the vector (1 / lambda, (lambda - 1) * I, 1).

        I_k = log of the sum over the set of belongs_k(y) * exp(V(y) / lambda_k)

    Its inner product with a `Nested` value is the nested logit's score (McFadden 1978).
    The result is [sets, nests, 3].
    """

    name = "log_sum"

    def __init__(self, shape: Shape) -> None:
        super().__init__(shape)
        self.log_dissimilarity = nn.Parameter(torch.zeros(shape.dimensions))

    def forward(self, seen: SetValues) -> Tensor:
        dissimilarity = self.log_dissimilarity.exp()
        nested, belongs, _ = seen.values.unbind(dim=2)
        utility = nested.sum(dim=1, keepdim=True)
        logits = utility / dissimilarity + belongs.clamp(min=TINY).log()
        outside = torch.finfo(logits.dtype).min
        top, odds = _shifted_odds(logits.where(belongs > 0, outside), seen)
        total = seen.sets.mean(odds) * seen.sets.real_sizes[:, None]
        # A nest with no option in the set adds nothing.
        inclusive = (top + total.clamp(min=TINY).log()).where(top > outside, 0)
        ones = torch.ones_like(inclusive)
        return torch.stack([ones / dissimilarity, (dissimilarity - 1) * inclusive, ones], dim=2)


class Blend(Reference):
    """A learned average of the set's worst, mean and best value, so always within its range."""

    name = "blend"
    title = "A learned blend"
    formula = r"a_i m_i + b_i \bar{s}_i + c_i M_i"

    def __init__(self, shape: Shape) -> None:
        super().__init__(shape)
        self.logits = nn.Parameter(torch.zeros(3, shape.dimensions))

    def forward(self, seen: SetValues) -> Tensor:
        return self.at(self.logits, seen)

    @staticmethod
    def at(logits: Tensor, seen: SetValues) -> Tensor:
        low, _, high = logits.softmax(dim=-2).unbind(dim=-2)
        blend: Tensor = seen.mean + low * (seen.low - seen.mean) + high * (seen.high - seen.mean)
        return blend


class Network(Reference):
    """The paper's r: a set network. It has the shape of a value, so it may be a vector."""

    name = "network"
    title = "A set network"
    formula = "r(s_i)"
    needs_descent = True
    has_dropout = True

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
