"""What the parts of an aggregator have in common."""

from dataclasses import dataclass, field
from functools import cached_property
from typing import ClassVar, Literal

from torch import Tensor, nn

from sda_core.scoring.sets import Sets
from sda_core.specs.structure import Structure

# Keeps logs and fractional powers of a zero range, and their slopes, finite.
TINY = 1e-9


@dataclass(frozen=True)
class Shape:
    """What a part needs to know to make its parameters.

    `knots` maps a numeric input's column to its quantiles, from lowest to highest. `owners` has
    the number of the attribute that each input comes from; the flag of a none option has none.

    `groups` are the inputs that flag each nest, or each option. `by_option` are the columns, among
    the inputs and then the context, whose slopes differ by option. Adding `centres` to all those
    columns undoes their centring. `set_sizes` are the least and the most options seen in a set.
    `people` is how many people's answers the model has been given.

    `references` maps an amount's input to the context column that has its named reference, in that
    input's units. The next column is 1 where the reference is known; elsewhere both are 0. They
    follow the chooser's inputs. `conditions` are the context columns of the condition's levels,
    and `gain_loss` the inputs that are the two sides of a dimension.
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
    set_sizes: tuple[int, int] = (1, 2**31)
    structure: Structure = field(default_factory=Structure)
    people: int = 0
    references: dict[int, int] = field(default_factory=dict)
    conditions: tuple[int, ...] = ()
    gain_loss: tuple[tuple[int, int], ...] = ()

    @property
    def has_none(self) -> bool:
        return len(self.owners) < self.inputs

    @property
    def terms(self) -> int:
        """How many slopes a logit has."""
        return self.inputs + len(self.by_option) * len(self.groups)


class Part(nn.Module):
    """A rule for one part of an aggregator. Its parameters are sized from a `Shape`.

    Attributes:
        name: A built-in rule's name in the registry. Other rules are named by their entry points.
        title, formula: For the forms and the model's description. The formula is LaTeX.
        needs_descent: It has too many parameters to be fitted without early stopping.
        has_dropout: It has hidden units.
    """

    part: ClassVar[str]
    name: ClassVar[str]
    title: ClassVar[str] = ""
    formula: ClassVar[str] = ""
    needs_descent: ClassVar[bool] = False
    has_dropout: ClassVar[bool] = False

    def __init__(self, shape: Shape) -> None:
        super().__init__()
        self.shape = shape

    def switch_off(self) -> None:
        """Set the parameters, if any can be, so that the rule leaves a plain logit as it is."""


class Value(Part):
    """f. `forward` takes a `Batch`, and returns [rows, dimensions].

    Attributes:
        logit_slopes: The aggregator's parameter that can hold a logit's slopes, one an input.
        dimension_for_each: What the data has one dimension for, if the number is not chosen.
    """

    part = "value"
    logit_slopes: ClassVar[str | None] = None
    dimension_for_each: ClassVar[Literal["attribute", "input", "nest"] | None] = None


class Reference(Part):
    """r. `forward` takes `SetValues`, and returns [sets, dimensions]."""

    part = "reference"
    is_a_point: ClassVar[bool] = True


class Comparison(Part):
    """`forward` takes values, references and weights by row, and returns [rows, dimensions]."""

    part = "comparison"


class Curve(Part):
    """mu. `forward` takes and returns [rows, dimensions]."""

    part = "curve"
    is_straight: ClassVar[bool] = False


class Weight(Part):
    """w. `forward` takes `SetValues`, and returns [sets, dimensions]."""

    part = "weight"
    depends_on_set: ClassVar[bool] = True
    sums_to_one: ClassVar[bool] = False
    can_be_negative: ClassVar[bool] = False


class SetValues:
    """The values of every option, [rows, dimensions], with their statistics by set.

    `low`, `mean`, `high` and `range` are [sets, dimensions], and leave out "none of these".
    """

    def __init__(self, values: Tensor, sets: Sets, context: Tensor) -> None:
        self.values = values
        self.sets = sets
        self.context = context
        self.sizes = sets.real_sizes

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
        hidden = self.each(vectors).relu()
        result: Tensor = self.pooled(seen.sets.mean(hidden))
        return result
