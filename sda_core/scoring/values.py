"""f: from an option's inputs to its value on each dimension, [rows, dimensions]."""

import math

import torch
from torch import Tensor, nn

from sda_core.scoring.batch import Batch
from sda_core.scoring.design import design
from sda_core.scoring.parts import Shape, Value
from sda_core.scoring.splines import Segments


class ByAttribute(Value):
    """Each attribute is one dimension: beta * x, or a part-worth for each level of a category."""

    name = "by_attribute"
    title = "One dimension for each attribute"
    formula = r"\beta_i x_i"
    logit_slopes = "value.slopes"
    dimension_for_each = "attribute"

    belongs: Tensor

    def __init__(self, shape: Shape) -> None:
        super().__init__(shape)
        self.slopes = nn.Parameter(torch.zeros(shape.inputs))
        # A none option has no attributes, so its constant is shared out among the dimensions.
        belongs = torch.full((shape.inputs, shape.dimensions), 1 / shape.dimensions)
        belongs[: len(shape.owners)] = torch.eye(shape.dimensions)[list(shape.owners)]
        self.register_buffer("belongs", belongs, persistent=False)

    def forward(self, batch: Batch) -> Tensor:
        return (batch.x * self.slopes) @ self.belongs


class Linear(Value):
    """f = x @ slopes"""

    name = "linear"
    title = "Learned dimensions"
    formula = r"\beta_i^\top x"
    needs_descent = True

    def __init__(self, shape: Shape) -> None:
        super().__init__(shape)
        start = torch.randn(shape.terms, shape.dimensions) / math.sqrt(shape.terms)
        self.slopes = nn.Parameter(start)

    def forward(self, batch: Batch) -> Tensor:
        return design(batch, self.shape) @ self.slopes


class ByInput(Value):
    """Each input is one dimension, as it stands."""

    name = "by_input"
    logit_slopes = "weight.slopes"
    dimension_for_each = "input"

    def forward(self, batch: Batch) -> Tensor:
        return batch.x


class Nested(Value):
    """Each nest is one dimension. With V = x @ slopes, a value is (V if in it, 1 if in it, alone).

    `alone` is a share of V for an option in no nest. Without `shape.groups`, belonging to a nest
    is a matter of degree, and is learned.
    """

    name = "nested"
    logit_slopes = "value.slopes"
    dimension_for_each = "nest"

    def __init__(self, shape: Shape) -> None:
        super().__init__(shape)
        self.slopes = nn.Parameter(torch.zeros(shape.inputs))
        if not shape.groups:
            self.leanings = nn.Parameter(torch.randn(shape.inputs, shape.dimensions))

    def forward(self, batch: Batch) -> Tensor:
        if self.shape.groups:
            belongs = (batch.x[:, list(self.shape.groups)] > 0).to(batch.x.dtype)
        else:
            belongs = (batch.x @ self.leanings).softmax(dim=1)
        if batch.sets.real is not None:
            belongs = belongs * batch.sets.real[:, None]
        utility = (batch.x @ self.slopes)[:, None]
        alone = utility * (1 - belongs.sum(dim=1, keepdim=True)) / self.shape.dimensions
        return torch.stack([utility * belongs, belongs, alone.expand_as(belongs)], dim=2)


class Affine(Value):
    """The paper's f: one linear layer over the option and its context.

    With a width above one, each value is a vector: [rows, dimensions, width].
    """

    name = "affine"

    def __init__(self, shape: Shape) -> None:
        super().__init__(shape)
        self.layer = nn.Linear(shape.inputs + shape.context, shape.dimensions * shape.width)

    def forward(self, batch: Batch) -> Tensor:
        values: Tensor = self.layer(batch.with_context)
        return values.view(len(values), self.shape.dimensions, self.shape.width).squeeze(2)


class Bent(Linear):
    """A sum of one piecewise-linear curve per attribute, straight beyond the data's range.

    On a segment, the slope is the input's slope times exp(`warp`), which all dimensions share,
    plus the dimension's own `bend`.
    """

    name = "bent"
    title = ""

    def __init__(self, shape: Shape) -> None:
        super().__init__(shape)
        self.segments = Segments(shape.knots)
        self.warps = nn.Parameter(torch.zeros(len(self.segments), 1))
        self.bends = nn.Parameter(torch.zeros(len(self.segments), shape.dimensions))

    def forward(self, batch: Batch) -> Tensor:
        bent: Tensor = self.segments(batch.x) @ self.extra_slopes()
        return batch.x @ self.slopes + bent

    def extra_slopes(self) -> Tensor:
        """[segments, dimensions]: what each segment adds to its input's slope."""
        straight = self.slopes.index_select(0, self.segments.column)
        return straight * self.warps.expm1() + self.bends * self.segments.stretch[:, None]

    @torch.no_grad()
    def obey(self, directions: Tensor) -> None:
        """Flatten every slope that runs against its input's direction (-1, 0 or 1)."""
        sign = directions[:, None]
        self.slopes.masked_fill_(sign * self.slopes < 0, 0)
        # The bend at which a segment is exactly flat is as far as it may go.
        column = self.segments.column
        flat = -self.slopes[column] * self.warps.exp() / self.segments.stretch[:, None]
        too_far = sign[column] * (self.bends - flat) < 0
        self.bends.copy_(torch.where(too_far, flat, self.bends))
