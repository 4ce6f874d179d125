"""The personal model's values and weights, and the effects of the chooser's attributes.

Every parameter here may have one more axis in front, with a copy for each row or set. That is how
the fitter gets each person's share of a gradient from one pass.
"""

import torch
from torch import Tensor, nn

from sda_core.scoring.batch import Batch
from sda_core.scoring.parts import SetValues, Shape, Value, Weight
from sda_core.scoring.personal.layout import Layout
from sda_core.scoring.splines import Segments


def bounded_exp(logarithm: Tensor, bound: float = 6.0) -> Tensor:
    return (bound * (logarithm / bound).tanh()).exp()


def marked(size: int, places: list[int]) -> Tensor:
    return torch.zeros(size, dtype=torch.bool).index_fill(0, torch.tensor(places).long(), True)


def columns_of(table: Tensor, places: list[int]) -> Tensor:
    """`table[..., places]`, as a product, whose gradient is several times quicker."""
    return table @ torch.eye(table.shape[-1], dtype=table.dtype, device=table.device)[:, places]


def each_times(rows: Tensor, matrix: Tensor) -> Tensor:
    """[rows, a] times [a, b], or times a copy of that for each row."""
    return rows @ matrix if matrix.dim() == 2 else (rows[:, :, None] * matrix).sum(dim=1)


def random_walk(column: Tensor) -> Tensor:
    """[steps, segments]: from a level and changes of slope, to each segment's slope.

    An input's first step is its mean level. Each other step raises its segment and all those above,
    so that a prior on the steps favours smooth curves.
    """
    same = (column[:, None] == column).float()
    steps = same.triu()
    centred = steps - same * steps.sum(dim=1, keepdim=True) / same.sum(dim=1, keepdim=True)
    return torch.where(first_segments(column)[:, None], same, centred)


def first_segments(column: Tensor) -> Tensor:
    return column.diff(prepend=column.new_tensor([-1])) != 0


class PartWorths(Value):
    """Each attribute has a curve, or a part-worth for each level, and belongs to one dimension.

        f_d(x) = sum over its amounts a of  slope_a * sum over segments of  along(x_a) * steepness
        steepness = exp(bends + the option's own bends)

    So a curve never turns back. A turning amount has 1 + in place of exp. `forward` gives the
    graded dimensions, and zero for the others.
    """

    name = "part_worths"
    dimension_for_each = "attribute"

    belongs: Tensor
    direction: Tensor
    is_compared: Tensor
    is_straight: Tensor
    of_input: Tensor
    turns: Tensor
    walk: Tensor

    def __init__(self, shape: Shape) -> None:
        super().__init__(shape)
        layout, structure = Layout(shape), shape.structure
        self.segments = Segments({n: own for n, own in shape.knots.items() if n in layout.compared})
        self.options = layout.inputs_of(structure.names_options)
        self.compared = layout.compared
        column = self.segments.column
        self.slopes = nn.Parameter(torch.zeros(shape.inputs))
        self.bends = nn.Parameter(torch.zeros(len(column)))
        if self.options:
            self.by_option = nn.Parameter(torch.zeros(len(self.options), len(column)))
        direction = torch.zeros(shape.inputs)
        for attribute, sign in enumerate(structure.directions):
            direction[layout.first_input(attribute)] = sign
        turning = marked(shape.inputs, [layout.first_input(own) for own in structure.turning])
        buffers = {
            "belongs": torch.eye(shape.dimensions + 2)[layout.homes],
            "direction": direction,
            "is_compared": marked(shape.inputs, layout.compared),
            "is_straight": ~marked(shape.inputs, column.tolist()),
            "of_input": torch.eye(shape.inputs)[column],
            "turns": turning[column],
            "walk": random_walk(column),
        }
        for name, buffer in buffers.items():
            self.register_buffer(name, buffer, persistent=False)

    def coefficients(self) -> Tensor:
        """A declared attribute's parameter is the log of its slope's size."""
        declared = self.direction != 0
        if not declared.any():
            return self.slopes
        return torch.where(declared, self.direction * (declared * self.slopes).exp(), self.slopes)

    def forward(self, batch: Batch, own_curves: bool = True, along: Tensor | None = None) -> Tensor:
        """`along` is `segments(batch.x)`, from a caller that has it already."""
        x, along = batch.x, self.segments(batch.x) if along is None else along
        by_row = batch.sets.spread if self.bends.dim() > 1 else torch.as_tensor
        summed = self.bends @ self.walk
        if self.options and own_curves:
            own = each_times(x[:, self.options], by_row(self.by_option.contiguous() @ self.walk))
            steepness = self._steepness(by_row(summed) + own)
        else:
            steepness = by_row(self._steepness(summed))
        bent = (along * steepness) @ columns_of(self.of_input, self.compared)
        bent = bent + x[:, self.compared] * self.is_straight[self.compared]
        slopes = columns_of(self.coefficients(), self.compared)
        return (bent * slopes) @ self.belongs[self.compared, :-2]

    def _steepness(self, summed: Tensor) -> Tensor:
        steepness = bounded_exp(summed)
        return torch.where(self.turns, 1 + summed, steepness) if self.turns.any() else steepness


class Focus(Weight):
    """A weight that grows or shrinks with the set's range, on its own dimension and on all.

        log w_d = by_range_d * log(range_d + floor) + by_total_range * log(sum of ranges + floor)

    Ranges are in log-odds. Each logarithm counts from its `usual` size, so that an exponent does
    not also change the scale of utility. The second exponent is shared: one for each dimension lets
    a set's ranges stand in for who is choosing.
    """

    name = "focus"
    FLOOR = 0.15
    usual: Tensor

    def __init__(self, shape: Shape) -> None:
        super().__init__(shape)
        self.by_range = nn.Parameter(torch.zeros(shape.dimensions))
        self.by_total_range = nn.Parameter(torch.zeros(1))
        self.log_floor = nn.Parameter(torch.zeros(1))
        self.register_buffer("usual", torch.zeros(shape.dimensions + 1))

    def log_ranges(self, seen: SetValues) -> Tensor:
        """[sets, dimensions + 1]: each dimension's, and then their sum's."""
        floor = self.FLOOR * self.log_floor.exp()
        ranges = torch.cat([seen.range, seen.range.sum(dim=1, keepdim=True)], dim=1)
        return ((ranges + floor) / (1 + floor)).log()

    def forward(
        self, seen: SetValues, by_range: Tensor | float = 0, by_total_range: Tensor | float = 0
    ) -> Tensor:
        """With whatever a set's condition adds to the exponents."""
        own, total = (self.log_ranges(seen) - self.usual).tensor_split([-1], dim=1)
        return bounded_exp(
            (self.by_range + by_range) * own + (self.by_total_range + by_total_range) * total
        )


class ChooserEffects(nn.Module):
    """From the `basis` of [sets, context inputs] to the shift in each taste, and in the scale.

    An amount acts through a curve over its ranks, which is flat beyond the data.
    """

    # A rank between 0 and 1, times this, has about the spread of a standardised input.
    RANK_SCALE = 3.5

    low: Tensor
    high: Tensor
    ranks: Tensor

    def __init__(self, shape: Shape) -> None:
        super().__init__()
        used = shape.structure.chooser_inputs
        knots = {number: own for number, own in shape.context_knots.items() if number in used}
        self.segments = Segments(knots)
        column = self.segments.column
        self.plain = [number for number in used if number not in column]
        shifted = sum(map(len, Layout(shape).shifted))
        self.effects = nn.Parameter(torch.zeros(len(self.inputs), shifted + 1))
        ends = [knots.get(number, [-1.0, 1.0]) for number in range(shape.context)]
        count = (column[:, None] == column).sum(dim=1)
        per_segment = self.RANK_SCALE * self.segments.stretch / count
        buffers = {
            "low": torch.tensor([own[0] for own in ends]),
            "high": torch.tensor([own[-1] for own in ends]),
            "ranks": (random_walk(column) * per_segment).T,
        }
        for name, buffer in buffers.items():
            self.register_buffer(name, buffer, persistent=False)

    @property
    def inputs(self) -> list[int]:
        """The context input behind each row of `effects`."""
        return [*self.plain, *self.segments.column.tolist()]

    def basis(self, context: Tensor) -> Tensor:
        held = context.clamp(self.low, self.high)
        return torch.cat([held[:, self.plain], self.segments(held) @ self.ranks], dim=1)

    def forward(self, basis: Tensor) -> Tensor:
        return each_times(basis, self.effects)
