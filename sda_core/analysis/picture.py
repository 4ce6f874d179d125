"""What a small chart holds. The page and the report draw it in HTML, and `figures` in Plotly."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np
import pandas as pd

from sda_core.analysis.inference.figure import Interval
from sda_core.choices.values.cells import Floats

BINS = 16


@dataclass(frozen=True, eq=False)
class Curve:
    """`points` has `x` and `y`, and `low` and `high`, which are NaN where there is no band.

    Attributes:
        spread: Where the data lies: the `share` of it between each `start` and `end`.
        mark: The x of a reference point, and its name.
        note: The figure that it shows, after the name of any condition.
    """

    points: pd.DataFrame
    spread: pd.DataFrame | None = None
    mark: tuple[float, str] | None = None
    note: str = ""
    is_pale: bool = False


@dataclass(frozen=True, eq=False)
class Curves:
    """A curve for each condition, side by side on the same scales.

    Attributes:
        neutral: The y of no effect.
        is_signed: Whether what lies above that is a gain, and what lies below it a loss.
        reach: Any y that the scale must hold too, so that pictures can be compared.
    """

    title: str
    x_label: str
    curves: tuple[Curve, ...]
    neutral: float = 0
    is_signed: bool = False
    reach: tuple[float, ...] = ()


@dataclass(frozen=True)
class Row:
    label: str
    figure: Interval
    text: str
    is_pale: bool = False


@dataclass(frozen=True)
class Rows:
    """Bars from zero, or dots against a line of `no_effect`. At 1, that makes a log scale."""

    title: str
    rows: tuple[Row, ...]
    no_effect: float | None = None
    is_signed: bool = False


Picture = Curves | Rows


def points(x: Iterable[float], y: Iterable[float], *band: Iterable[float]) -> pd.DataFrame:
    """From left to right. `band` is its low side and its high side."""
    table = np.column_stack([np.asarray(each, float) for each in (x, y, *band)])
    table = np.pad(table, [(0, 0), (0, 2 - len(band))], constant_values=np.nan)
    table = table[np.isfinite(table[:, 1])]
    return pd.DataFrame(table[table[:, 0].argsort()], columns=["x", "y", "low", "high"])


def spread(amounts: Floats, weights: Floats, across: Floats) -> pd.DataFrame:
    """A histogram of those that lie within `across`. A design's even steps get a bin each."""
    low, high = across.min(), across.max()
    along = ((amounts - low) / ((high - low) or 1)).round(6)
    edges, distinct = np.linspace(0, 1, BINS + 1), np.unique(along[(along >= 0) & (along <= 1)])
    steps = np.diff(distinct)
    if BINS / 2 < len(distinct) <= 2 * BINS and np.ptp(steps) < steps.min() / 10:
        edges = np.r_[distinct, distinct[-1] + steps[0]] - steps[0] / 2
    shares, _ = np.histogram(along, edges, weights=weights / weights.sum())
    edges = low + (high - low) * edges
    return pd.DataFrame({"start": edges[:-1], "end": edges[1:], "share": shares})
