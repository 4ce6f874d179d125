"""Where a picture's marks go, in CSS.

Streamlit strips SVG from HTML, a report has no scripts, and dozens of Plotly figures would take
seconds to draw. So a curve is a box that is clipped to its outline.
"""

import math
from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from sda_core.analysis.picture import Curves, Rows
from sda_core.choices.values.cells import Floats
from sda_core.wording import amount

MOST_TICKS, MARGIN = 6, 0.03
# In pixels. The shape is only for the direction in which a line is thickened.
HALF_A_LINE, USUAL_SHAPE = 1.3, (320, 130)


@dataclass(frozen=True)
class Axis:
    low: float
    high: float
    is_log: bool = False

    @classmethod
    def holding(cls, *groups: ArrayLike, is_log: bool = False) -> "Axis":
        numbers = np.concatenate([np.ravel(each) for each in groups]).astype(float)
        shown = numbers[np.isfinite(numbers) & ((numbers > 0) | (not is_log))]
        # An unbounded interval must be seen to run on past everything else.
        room = np.ptp(shown) / 2 if np.isinf(numbers).any() and not is_log else 0
        return cls(shown.min() - room, shown.max() + room, is_log)

    def at(self, numbers: ArrayLike) -> Floats:
        """In percent. An unbounded end lies at the edge."""
        scale = np.log if self.is_log else np.asarray
        low, high = scale([self.low, self.high])
        along = (scale(np.clip(numbers, self.low, self.high)) - low) / ((high - low) or 1)
        return np.asarray(100 * (MARGIN + (1 - 2 * MARGIN) * along)).round(1)

    def between(self, one: float, other: float) -> str:
        if math.isnan(one) or math.isnan(other):
            return "display: none"
        left, right = sorted(self.at([one, other]))
        return f"left: {left}%; width: {right - left:.1f}%"

    def ticks(self) -> dict[str, float]:
        """The places of round numbers, by their text."""
        least = (self.high - self.low) / MOST_TICKS or 1
        power = 10.0 ** math.floor(math.log10(least))
        step = next(each * power for each in (1, 2, 5, 10) if each * power >= least)
        numbers = step * np.arange(math.ceil(self.low / step), math.floor(self.high / step) + 1)
        return {amount(each): float(self.at(each)) for each in numbers}


def axis_of(picture: Rows) -> Axis:
    figures = [row.figure for row in picture.rows]
    return Axis.holding(figures, picture.no_effect or 0, is_log=picture.no_effect == 1)


def axes_of(picture: Curves) -> tuple[Axis, Axis]:
    table = np.concatenate([curve.points.to_numpy() for curve in picture.curves])
    return Axis.holding(table[:, 0]), Axis.holding(table[:, 1:], picture.neutral, picture.reach)


def line(points: pd.DataFrame, across: Axis, up: Axis) -> str:
    x, y = across.at(points["x"]), 100 - up.at(points["y"])
    if len(x) < 2:
        return "display: none"
    angle = np.arctan2(np.gradient(y) * USUAL_SHAPE[1], np.gradient(x) * USUAL_SHAPE[0])
    right, down = -HALF_A_LINE * np.sin(angle), HALF_A_LINE * np.cos(angle)
    edges = (
        [
            f"calc({a:.1f}% + {side * b:.1f}px) calc({c:.1f}% + {side * d:.1f}px)"
            for a, b, c, d in zip(x, right, y, down, strict=True)
        ]
        for side in (1, -1)
    )
    return _clipped(*edges)


def band(points: pd.DataFrame, across: Axis, up: Axis) -> str:
    x, _, *ends = points.to_numpy()[points["low"].notna() & points["high"].notna()].T
    if len(x) < 2:
        return "display: none"
    return _clipped(*(_corners(across.at(x), 100 - up.at(end)) for end in ends))


def histogram(spread: pd.DataFrame, across: Axis) -> str:
    start, end, share = spread[["start", "end", "share"]].to_numpy().T
    density = np.divide(share, end - start, out=np.zeros_like(share), where=end > start)
    top, floor = 100 - 100 * density / (density.max() or 1), np.full(len(share), 100)
    x = across.at(np.c_[start, start, end, end].ravel())
    return _clipped(_corners(x, np.c_[floor, top, top, floor].ravel()), [])


def _corners(x: Iterable[float], y: Iterable[float]) -> list[str]:
    return [f"{a:.1f}% {b:.1f}%" for a, b in zip(x, y, strict=True)]


def _clipped(there: list[str], back: list[str]) -> str:
    return f"clip-path: polygon({', '.join([*there, *reversed(back)])})"
