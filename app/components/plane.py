"""Labelled points on two numeric axes, moved by mouse, finger or arrow keys."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Self

import streamlit as st

from app.components.assets import register
from app.components.readout import Sections, as_data

_mount = register("shared", "sections", "crowding", "plane")


@dataclass(frozen=True)
class Axis:
    """Moves stay within `low` and `high`, and land on multiples of `step`."""

    title: str
    low: float
    high: float
    step: float
    prefix: str = ""
    suffix: str = ""

    @classmethod
    def spanning(cls, title: str, low: float, high: float) -> Self:
        """An axis with a round step, of which it has between 100 and 1,000."""
        high = high if high > low else low + 1
        return cls(title, low, high, 10.0 ** math.floor(math.log10((high - low) / 100)))


@dataclass(frozen=True)
class Point:
    """`label` is unique on its plane. `note`, such as a share, is written beside the point."""

    label: str
    x: float
    y: float
    colour: str
    note: str = ""


@dataclass(frozen=True)
class Reference:
    """A cross-hair. `better_x` and `better_y` are 1 where gains lie above it, and -1 below."""

    x: float
    y: float
    label: str
    better_x: int
    better_y: int


@dataclass(frozen=True)
class Region:
    """All that is no better than one spot. `better_x` and `better_y` are as for a `Reference`."""

    x: float
    y: float
    label: str
    colour: str
    better_x: int
    better_y: int


@dataclass(frozen=True)
class Star:
    x: float
    y: float
    label: str


@dataclass(frozen=True)
class Move:
    """`done` is false while the point is still held."""

    label: str
    x: float
    y: float
    done: bool


def plane(
    points: Sequence[Point],
    x: Axis,
    y: Axis,
    *,
    key: str,
    on_move: Callable[[Move], None],
    on_add: Callable[[float, float], None] | None = None,
    on_remove: Callable[[str], None] | None = None,
    reference: Reference | None = None,
    shading: Sequence[Sequence[int]] | None = None,
    star: Star | None = None,
    regions: Sequence[Region] = (),
    ghosts: Sequence[Point] = (),
    beside: Sections = (),
    below: Sections = (),
    height: int = 420,
) -> None:
    """Draw the points, and report what the user does to them. All text is shown as plain text.

        @st.fragment
        def live() -> None:
            points = [Point("train", 112, 48, "#009e73", note="31%"), ...]
            time, cost = Axis.spanning("time (min)", 0, 300), Axis.spanning("cost (CHF)", 0, 200)
            plane(points, time, cost, key="trip", on_move=remember)

    Callbacks run before the script, like any widget's, so they should store the new position for
    `points` to be built from. Inside a fragment only the fragment reruns during a drag, and the
    whole page reruns on release: keep Plotly figures outside it. Positions must be finite.

    Args:
        on_add: Called with the position of a double click on an empty spot.
        on_remove: Called with the label of the point on which Delete was pressed.
        shading: Rows of an even grid over both axes, from the lowest y up. Each cell runs from
            -100 (the loss colour) to 100 (the gain colour).
        star: One marked spot.
        ghosts: Outlines that cannot be moved, for where an option was or will be.
        beside, below: Readings. They follow a drag faster here than in a readout of their own.
    """

    def receive() -> None:
        event = st.session_state[key]["event"]
        if event is None:
            return
        label, at = str(event["label"]), (float(event["x"]), float(event["y"]))
        if event["kind"] == "move":
            on_move(Move(label, *at, bool(event["done"])))
        elif event["kind"] == "add" and on_add:
            on_add(*at)
        elif event["kind"] == "remove" and on_remove:
            on_remove(label)
        if event["done"]:
            st.rerun()

    last_event = st.session_state.get(key, {}).get("event")
    data = {
        "points": [vars(point) | {"x": float(point.x), "y": float(point.y)} for point in points],
        "x": vars(x),
        "y": vars(y),
        "reference": reference and vars(reference),
        "shading": shading,
        "star": star and vars(star),
        "regions": [vars(region) for region in regions],
        "ghosts": [vars(ghost) for ghost in ghosts],
        "beside": as_data(beside),
        "below": as_data(below),
        "height": height,
        "can_add": on_add is not None,
        "can_remove": on_remove is not None,
        "heard": last_event["number"] if last_event else 0,
    }
    _mount(key=key, data=data, on_event_change=receive)
