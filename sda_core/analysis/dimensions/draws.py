"""Figures for a person of average taste, with the errors that their intervals come from."""

import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

import numpy as np
from scipy.special import stdtrit

from sda_core.analysis.uncertainty import ONE_BY_ONE, UPPER, drawn_from
from sda_core.choices.values.cells import Floats
from sda_core.model.choice_model import ChoiceModel
from sda_core.scoring.scorer import Scorer

# A figure is worked out on about MANY_ROWS. Its error takes a pass for each draw, on FEW_ROWS.
MANY_ROWS, FEW_ROWS = 30_000, 2_000
# The share of each draw that is taken.
STEP = 0.001

Measure = Callable[[Scorer], Floats]


class Interval(NamedTuple):
    """A figure, and the ends of its 95% interval."""

    value: float
    low: float
    high: float

    def excludes(self, number: float) -> bool:
        return self.low > number or self.high < number

    def through(self, function: Callable[[float], float]) -> "Interval":
        """After a function that only rises or only falls."""
        low, high = sorted([float(function(self.low)), float(function(self.high))])
        return Interval(float(function(self.value)), low, high)


@dataclass(frozen=True)
class Figures:
    """`errors` has one more axis, the last. Its length along that axis is the 95% margin.

    So any linear function of the values has the same function of the errors as its own.
    """

    value: Floats
    errors: Floats
    freedom: float

    def __getitem__(self, index: Any) -> "Figures":
        return Figures(self.value[index], self.errors[index], self.freedom)

    def __iter__(self) -> Iterator["Figures"]:
        return (self[place] for place in range(len(self.value)))

    def __sub__(self, other: "Figures") -> "Figures":
        return Figures(self.value - other.value, self.errors - other.errors, self.freedom)

    @property
    def margin(self) -> Floats:
        return np.asarray(np.linalg.norm(self.errors, axis=-1))

    def times(self, factor: float) -> "Figures":
        return Figures(factor * self.value, factor * self.errors, self.freedom)

    def combined(self, weights: Floats) -> "Figures":
        """`weights @ figures`, for a row of figures."""
        return Figures(weights @ self.value, weights @ self.errors, self.freedom)

    def with_noise(self, standard_errors: Floats) -> "Figures":
        """For a row of figures that each have an independent error as well."""
        noise = np.diag(stdtrit(self.freedom, UPPER) * standard_errors)
        return Figures(self.value, np.hstack([self.errors, noise]), self.freedom)

    def interval(self) -> Interval:
        value, margin = float(self.value), float(self.margin)
        return Interval(value, value - margin, value + margin)

    def is_clear(self, comparisons: int = 1) -> bool:
        """Whether it differs from zero, given that it was picked from so many (Bonferroni)."""
        strict = stdtrit(self.freedom, 1 - (1 - UPPER) / comparisons)
        margin = float(self.margin) * strict / stdtrit(self.freedom, UPPER)
        return bool(abs(self.value) > max(margin, 1e-9))

    def over(self, divisor: "Figures") -> Interval:
        """A ratio, with Fieller's interval. The divisor must be clear of zero."""
        top, bottom = float(self.value), float(divisor.value)
        a = bottom**2 - float(divisor.errors @ divisor.errors)
        b = top * bottom - float(self.errors @ divisor.errors)
        c = top**2 - float(self.errors @ self.errors)
        reach = math.sqrt(max(b**2 - a * c, 0))
        return Interval(top / bottom, (b - reach) / a, (b + reach) / a)


class Draws:
    """Errors by the delta method, along directions drawn from the parameters' covariance.

    Whole draws would overstate them. A slope and the bends of its curve are logarithms that offset
    one another, which a normal draw follows only for a short way.
    """

    def __init__(self, model: ChoiceModel) -> None:
        self.model = replace(model, scorer=model.scorer.of_average_taste())
        self._nearby, self._freedom = drawn_from(self.model, STEP * ONE_BY_ONE)

    def figures(self, measure: Measure, value: Floats | None = None) -> Figures:
        """`value` is the model's own figure, if that is known from more sets than are measured."""
        own = measure(self.model.scorer)
        slopes = np.stack([(measure(near.scorer) - own) / STEP for near in self._nearby], axis=-1)
        errors = stdtrit(self._freedom, UPPER) * slopes
        return Figures(own if value is None else value, errors, self._freedom)
