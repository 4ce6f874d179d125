"""Bars, curves, strips and small tables that keep up with a drag, as a Plotly figure cannot."""

from collections.abc import Sequence
from dataclasses import dataclass
from json import dumps, loads

from app.components.assets import register

_mount = register("shared", "sections", "readout")


@dataclass(frozen=True)
class Piece:
    """`fraction` is of the bar's full length. `text` is written inside, where it fits."""

    fraction: float
    colour: str
    text: str = ""


@dataclass(frozen=True)
class Bar:
    """Places are fractions of the full length.

    Attributes:
        mark: A tick, for a figure to compare with.
        note: Small print after the `text`, such as its interval.
        seen: A diamond and its whisker, for an observed figure and the ends of its interval.
    """

    label: str
    pieces: Sequence[Piece]
    text: str
    mark: float | None = None
    note: str | None = None
    seen: Sequence[float] | None = None


@dataclass(frozen=True)
class Bars:
    title: str
    bars: Sequence[Bar]
    aside: str = ""
    foot: str = ""


@dataclass(frozen=True)
class Curve:
    """`dots` are (x, y, colour)."""

    title: str
    xs: Sequence[float]
    ys: Sequence[float]
    dots: Sequence[tuple[float, float, str]]


@dataclass(frozen=True)
class Curves:
    """Gain/loss curves side by side, on one vertical scale."""

    title: str
    curves: Sequence[Curve]
    aside: str = ""


@dataclass(frozen=True)
class Strip:
    """Places run from -1 to 1. `dots` are (place, colour, tooltip), and `mark` is a tick."""

    label: str
    dots: Sequence[tuple[float, str, str]]
    text: str = ""
    mark: float | None = None


@dataclass(frozen=True)
class Strips:
    """`ends` are written under the two ends of their one scale."""

    title: str
    strips: Sequence[Strip]
    ends: tuple[str, str]
    aside: str = ""


@dataclass(frozen=True)
class Table:
    """The first row is the heading. With `lead`, the first column is wide enough for phrases."""

    title: str
    rows: Sequence[Sequence[str]]
    aside: str = ""
    lead: bool = False


Section = Bars | Curves | Strips | Table
Sections = Sequence[Section]


def as_data(sections: Sections) -> object:
    """Through JSON, so that nested records and NumPy's floats come out as plain data."""
    tagged = [vars(section) | {"kind": type(section).__name__.lower()} for section in sections]
    return loads(dumps(tagged, default=vars))


def readout(sections: Sections, *, key: str) -> None:
    """Draw sections one below another. All text is shown as plain text."""
    _mount(key=key, data={"sections": as_data(sections)})
