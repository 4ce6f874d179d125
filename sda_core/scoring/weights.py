"""w: from a set's values to the weight of each dimension, [sets, dimensions]."""

import math

import torch
from torch import Tensor, nn

from sda_core.scoring.parts import TINY, SetNetwork, SetValues, Shape, Weight
from sda_core.scoring.splines import Segments


class One(Weight):
    name = "one"
    title = "Equal"
    formula = "1"
    depends_on_set = False

    def forward(self, seen: SetValues) -> Tensor:
        return seen.values.new_ones(len(seen.sets), self.shape.dimensions)


class Learned(Weight):
    """The v of section D.6: one number for each dimension, whatever the set."""

    name = "learned"
    can_be_negative = True
    title = "Learned, the same in every set"
    formula = "v_i"
    depends_on_set = False

    def __init__(self, shape: Shape) -> None:
        super().__init__(shape)
        self.weights = nn.Parameter(torch.full((shape.dimensions,), shape.dimensions**-0.5))

    def switch_off(self) -> None:
        nn.init.ones_(self.weights)

    def forward(self, seen: SetValues) -> Tensor:
        return self.weights.expand(len(seen.sets), -1)


class Range(Weight):
    name = "range"
    title = "The range"
    formula = "M_i - m_i"

    def forward(self, seen: SetValues) -> Tensor:
        return seen.range


class RangePower(Weight):
    """Tversky's (M - m) ** rho. One rho is learned, and kept positive: zero is the plain logit."""

    name = "range_power"
    title = "Grow with range"
    formula = r"(M_i - m_i)^\rho"

    def __init__(self, shape: Shape) -> None:
        super().__init__(shape)
        self.log_power = nn.Parameter(torch.tensor(math.log(0.1)))

    def switch_off(self) -> None:
        nn.init.constant_(self.log_power, math.log(TINY))

    def forward(self, seen: SetValues) -> Tensor:
        # A fractional power has an infinite slope at zero, so a tie is cut off from the gradient.
        return torch.where(seen.range > TINY, seen.range, 0).pow(self.log_power.exp())


class RangeShare(Weight):
    """Section A.2: a fixed `total` of attention, shared in proportion to range ** `power`."""

    name = "range_share"
    title = "Shared out by range"
    formula = r"c\, (M_i - m_i)^\rho / \sum_j (M_j - m_j)^\rho"

    def __init__(self, shape: Shape) -> None:
        super().__init__(shape)
        self.total = nn.Parameter(torch.tensor(3.0))
        self.power = nn.Parameter(torch.tensor(0.5))

    def switch_off(self) -> None:
        nn.init.constant_(self.total, self.shape.dimensions)
        nn.init.zeros_(self.power)

    def forward(self, seen: SetValues) -> Tensor:
        return self.total * (self.power * (seen.range + TINY).log()).softmax(dim=1)


class BestOnOffer(Weight):
    """softmax(a * M + b) across dimensions. An attribute's zero is arbitrary, hence b."""

    name = "best_on_offer"
    title = "Follow the best on offer"
    formula = r"\mathrm{softmax}_i(a_i M_i + b_i)"
    sums_to_one = True

    def __init__(self, shape: Shape) -> None:
        super().__init__(shape)
        self.pull = nn.Parameter(torch.full((shape.dimensions,), 0.3))
        self.lead = nn.Parameter(torch.zeros(shape.dimensions))

    def switch_off(self) -> None:
        nn.init.zeros_(self.pull)

    def forward(self, seen: SetValues) -> Tensor:
        return (self.pull * seen.high + self.lead).softmax(dim=1)


class LinearInMean(Weight):
    """theta + A @ the set's mean values."""

    name = "linear_in_mean"
    can_be_negative = True
    title = "Linear in the set's means"
    formula = r"\theta_i + A_i \bar{s}"
    needs_descent = True

    def __init__(self, shape: Shape) -> None:
        super().__init__(shape)
        self.slopes = nn.Parameter(torch.ones(shape.dimensions))
        self.by_mean = nn.Parameter(torch.zeros(shape.dimensions, shape.dimensions))

    def forward(self, seen: SetValues) -> Tensor:
        return self.slopes + seen.mean @ self.by_mean


class Network(Weight):
    """The paper's w: a set network. Nothing keeps it positive."""

    name = "network"
    can_be_negative = True
    title = "A set network"
    formula = "w(s_i)"
    needs_descent = True
    has_dropout = True

    def __init__(self, shape: Shape) -> None:
        super().__init__(shape)
        self.network = SetNetwork(shape.width, 1)

    def forward(self, seen: SetValues) -> Tensor:
        weight: Tensor = self.network(seen)
        return weight.squeeze(2)


class Anchored(Weight):
    """A positive weight that answers to the whole set, and to who is choosing.

    log w_i is a bounded, linear function of every dimension's range and level, of the total
    range, of the set's size and of the context. `unit` converts values to log-odds, so that
    a dimension with little influence also has little say in the others' weights. How small a
    range still counts, and the power under which ranges add up, are learned.
    """

    name = "anchored"

    BOUND = 4.0
    SMALL_RANGE, NO_RANGE = 0.15, 1e-3
    unit: Tensor

    def __init__(self, shape: Shape) -> None:
        super().__init__(shape)
        count = shape.dimensions
        self.register_buffer("unit", torch.ones(count))
        self.by_range = nn.Parameter(torch.zeros(count, count))
        self.by_level = nn.Parameter(torch.zeros(count, count))
        self.by_total_range = nn.Parameter(torch.zeros(count))
        self.log_floor = nn.Parameter(torch.zeros(1, 1))
        self.log_total_power = nn.Parameter(torch.zeros(1, 1))
        self.by_size = nn.Parameter(torch.zeros(count))
        self.by_context = nn.Parameter(torch.zeros(shape.context, count))
        self.segments = Segments(shape.context_knots)
        self.by_context_bend = nn.Parameter(torch.zeros(len(self.segments), count))

    def forward(self, seen: SetValues) -> Tensor:
        ranges, levels = seen.range * self.unit, seen.mean * self.unit
        sizes = seen.sizes.clamp(min=1).to(ranges.dtype)
        floor, power = self.SMALL_RANGE * self.log_floor.exp(), self.log_total_power.exp()
        total = (ranges + self.NO_RANGE).pow(power).sum(dim=1, keepdim=True).pow(1 / power)
        shift = (
            (ranges + floor).log() @ self.by_range
            + levels.asinh() @ self.by_level
            + (total + floor).log() * self.by_total_range
            + (sizes[:, None] / 3).log() * self.by_size
            + seen.context @ self.by_context
            + (self.segments(seen.context) * self.segments.stretch) @ self.by_context_bend
        )
        weight: Tensor = self.unit * (self.BOUND * (shift / self.BOUND).tanh()).exp()
        return weight
