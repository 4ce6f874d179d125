"""`Figure`: numbers with their errors, which survive arithmetic."""

import math
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np
import torch
from scipy.special import expit, logit, stdtrit
from torch import Tensor

from sda_core.choices.values.cells import Floats

ALPHA = 0.05
# Below this, a difference is rounding error.
NEGLIGIBLE = 1e-9


class Source(NamedTuple):
    """An origin of error, such as the model's estimates or the sample of people."""

    name: str
    degrees_of_freedom: float = math.inf

    def critical_value(self, comparisons: int = 1) -> float:
        return float(stdtrit(self.degrees_of_freedom, 1 - ALPHA / 2 / comparisons))


class Interval(NamedTuple):
    """An estimate and its 95% interval. Ends are NaN if unknown, and infinite if unbounded."""

    estimate: float
    low: float
    high: float

    def through(self, function: Callable[[float], Any]) -> "Interval":
        """After a function that only rises or only falls."""
        estimate, *ends = (float(function(number)) for number in self)
        return Interval(estimate, *sorted(ends))


@dataclass(frozen=True, eq=False)
class Figure:
    """To first order, the error is the sum over sources of `loadings @ z`, with z standard normal.

    Loadings have the value's shape and one more axis. Figures of one model and one population
    share their z, so they combine with the right covariance even if they were estimated apart.
    """

    value: Floats
    loadings: Mapping[Source, Floats] = field(default_factory=dict)

    # Makes NumPy leave `array * figure` and `array @ figure` to this class.
    __array_ufunc__ = None

    @staticmethod
    def stack(figures: Sequence["Figure"]) -> "Figure":
        widths = {source: by.shape[-1] for each in figures for source, by in each.loadings.items()}
        loadings = {
            source: np.stack(
                [each.loadings.get(source, np.zeros((*each.shape, width))) for each in figures]
            )
            for source, width in widths.items()
        }
        return Figure(np.stack([each.value for each in figures]), loadings)

    @property
    def shape(self) -> tuple[int, ...]:
        return np.shape(self.value)

    def __getitem__(self, index: Any) -> "Figure":
        axes = (*np.index_exp[index], slice(None))
        return self._with(self.value[index], lambda loadings: loadings[axes])

    def __iter__(self) -> Iterator["Figure"]:
        return (self[place] for place in range(len(self.value)))

    def __add__(self, other: "Figure | Floats | float") -> "Figure":
        other = _as_figure(other)
        return _chain_rule(self.value + other.value, (self, 1.0), (other, 1.0))

    def __sub__(self, other: "Figure | Floats | float") -> "Figure":
        return self + _as_figure(other) * -1.0

    def __mul__(self, other: "Figure | Floats | float") -> "Figure":
        other = _as_figure(other)
        return _chain_rule(self.value * other.value, (self, other.value), (other, self.value))

    def __rmul__(self, factor: Floats | float) -> "Figure":
        return self * factor

    def __truediv__(self, other: "Figure | Floats | float") -> "Figure":
        """By the delta method. For a divisor that may be near zero, see `ratio_interval`."""
        other = _as_figure(other)
        ratio = self.value / other.value
        return _chain_rule(ratio, (self, 1 / other.value), (other, -ratio / other.value))

    def __rmatmul__(self, weights: Floats) -> "Figure":
        """Weighted sums along the first axis."""
        value = np.tensordot(weights, self.value, 1)
        return self._with(value, lambda loadings: np.tensordot(weights, loadings, 1))

    def sum(self, axis: int = 0) -> "Figure":
        axis %= len(self.shape)
        return self._with(self.value.sum(axis), lambda loadings: loadings.sum(axis))

    def map(self, function: Callable[[Tensor], Tensor]) -> "Figure":
        """Any smooth torch function of the whole value, by the delta method."""
        value = torch.tensor(self.value)
        jacobian = torch.func.jacrev(function)(value).numpy()
        return self._with(
            function(value).numpy(), lambda loadings: np.tensordot(jacobian, loadings, value.dim())
        )

    @property
    def standard_error(self) -> Floats:
        return self._length(lambda source: 1.0)

    def margin(self, comparisons: int = 1) -> Floats:
        """Half of a 95% interval, with Bonferroni's correction for so many comparisons.

        Each source's standard error is multiplied by its own Student's t (Banerjee 1961).
        """
        return self._length(lambda source: source.critical_value(comparisons))

    def bounds(self, is_share: bool = False) -> tuple[Floats, Floats]:
        """A share's interval is symmetric in log-odds, which keeps it within 0 and 1."""
        margin = self.margin()
        if not is_share:
            return self.value - margin, self.value + margin
        share = np.clip(self.value, 0, 1)
        variance = share * (1 - share)
        reach = margin / np.where(variance > 0, variance, 1)
        return expit(logit(share) - reach), expit(logit(share) + reach)

    def interval(self, is_share: bool = False) -> Interval:
        """Of a single number."""
        return Interval(float(self.value), *map(float, self.bounds(is_share)))

    def columns(self, name: str, is_share: bool = False) -> dict[str, Floats]:
        """For a table: `name`, `name_low` and `name_high`."""
        columns = (self.value, *self.bounds(is_share))
        return dict(zip((name, f"{name}_low", f"{name}_high"), map(np.ravel, columns), strict=True))

    def is_clear(self, comparisons: int = 1) -> bool:
        """Whether a single number differs from zero. Without a known error, it does not."""
        return bool(abs(self.value) > np.maximum(self.margin(comparisons), NEGLIGIBLE))

    def any_two_differ(self) -> bool:
        """Whether two of a row of numbers clearly do, allowing for the number of pairs."""
        one, other = np.triu_indices(len(self.value), 1)
        gaps = self[one] - self[other]
        return bool((abs(gaps.value) > np.maximum(gaps.margin(len(one) or 1), NEGLIGIBLE)).any())

    def ratio_interval(self, divisor: "Figure") -> Interval:
        """Fieller's interval, which is unbounded unless the divisor is clear of zero."""
        top, bottom = float(self.value), float(divisor.value)
        covariance = float((self + divisor).margin() ** 2 - (self - divisor).margin() ** 2) / 4
        a = bottom**2 - float(divisor.margin()) ** 2
        b = top * bottom - covariance
        c = top**2 - float(self.margin()) ** 2
        if a <= 0:
            return Interval(top / bottom if bottom else math.nan, -math.inf, math.inf)
        reach = math.sqrt(max(b**2 - a * c, 0))
        return Interval(top / bottom, (b - reach) / a, (b + reach) / a)

    def _with(self, value: Floats, linear: Callable[[Floats], Floats]) -> "Figure":
        return Figure(value, {source: linear(by) for source, by in self.loadings.items()})

    def _length(self, multiplier: Callable[[Source], float]) -> Floats:
        squares = np.zeros(self.shape)
        for source, loadings in self.loadings.items():
            squares += multiplier(source) ** 2 * np.square(loadings).sum(axis=-1)
        return np.sqrt(squares)


def _as_figure(number: Figure | Floats | float) -> Figure:
    return number if isinstance(number, Figure) else Figure(np.asarray(number, float))


def _chain_rule(value: Floats, *inputs: tuple[Figure, Floats | float]) -> Figure:
    """`inputs` pairs each operand with the derivative of the value by it."""
    loadings: dict[Source, Floats] = {}
    for figure, derivative in inputs:
        slope = np.broadcast_to(derivative, np.shape(value))[..., None]
        for source, by in figure.loadings.items():
            loadings[source] = loadings.get(source, 0) + slope * by
    return Figure(value, loadings)
