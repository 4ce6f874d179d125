"""Labelled points on two numeric axes, moved by mouse, finger or arrow keys."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import partial
from typing import Any, Self

import streamlit as st

from app import notices, replaced, typed
from app.actions import key_for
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
    """`label` is unique on its plane. `note`, such as a share, is written beside the point.

    One that `is_minor` is a small dot without words, so that a crowd of them can be read.
    """

    label: str
    x: float
    y: float
    colour: str
    note: str = ""
    is_minor: bool = False


@dataclass(frozen=True)
class Reference:
    """A cross-hair. `better_x` and `better_y` are 1 where gains lie above it, and -1 below.

    One of `x` and `y` may be None, which leaves a single line.
    """

    x: float | None
    y: float | None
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
    """The moves between a press and its release have the same `drag`."""

    label: str
    x: float
    y: float
    drag: int


@dataclass
class _Inbox:
    """`heard` is the number of the last event. One that is `done` ends a drag, or is no drag."""

    session: str = field(default_factory=replaced.new_key)
    heard: int = 0
    done: bool = False

    def receive(
        self, subject: Callable[[], str], apply: Callable[[Any], None], message: dict[str, Any]
    ) -> None:
        for event in message.get("events") or ():
            if event["number"] > self.heard:
                if event["subject"] == subject():
                    with notices.acting():
                        apply(event)
                self.heard, self.done = event["number"], self.done or event["done"]

    def on_message(self) -> None:
        typed.take_changes()
        if self.done:
            self.done = False
            st.rerun()


def plane(
    points: Sequence[Point],
    x: Axis,
    y: Axis,
    *,
    key: str,
    about: Callable[[], object],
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
            plane(points, time, cost, key="trip", about=set_id, on_move=remember)

    Callbacks run before the script, like any widget's, so they should store the new position for
    `points` to be built from. Inside a fragment only the fragment reruns during a drag, and the
    whole page reruns on release: keep Plotly figures outside it. Positions must be finite.

    Args:
        about: Says what the points are of, such as a set. Once its answer changes, whatever was
            done to the earlier points and has yet to arrive is ignored.
        on_add: Called with the position of a double click on an empty spot.
        on_remove: Called with the label of the point on which Delete was pressed.
        shading: Rows of an even grid over both axes, from the lowest y up. Each cell runs from
            -100 (the loss colour) to 100 (the gain colour).
        star: One marked spot.
        ghosts: Outlines that cannot be moved, for where an option was or will be.
        beside, below: Readings. They follow a drag faster here than in a readout of their own.
    """
    inbox: _Inbox = st.session_state.setdefault(f"{key}_inbox", _Inbox())

    def subject() -> str:
        return key_for(inbox.session, (about(), x.title, y.title))

    def apply(event: dict[str, Any]) -> None:
        label, at = str(event["label"]), (float(event["x"]), float(event["y"]))
        if event["kind"] == "move":
            on_move(Move(label, *at, int(event["drag"])))
        elif event["kind"] == "add" and on_add:
            on_add(*at)
        elif event["kind"] == "remove" and on_remove:
            on_remove(label)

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
        "subject": subject(),
        "heard": inbox.heard,
    }
    _mount(key=key, data=data, on_events_change=inbox.on_message)
    typed.listen(key, partial(inbox.receive, subject, apply))
