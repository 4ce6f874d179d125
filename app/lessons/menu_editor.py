"""Options on the price/quality plane, and the ways to move, add and remove them."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any

import streamlit as st

from app.actions import action
from app.components.plane import Axis, Move, Point, plane
from sda_core.charts.palette import option_colours
from sda_core.teaching.shopper import LABELS, Menu, Option
from sda_core.teaching.storefront import USUAL, Scale, Storefront
from sda_core.teaching.typed_in import CURRENCIES

COLOURS = option_colours(LABELS)
# Where the button may put a new option: on the line where a star costs $100.
SPARE_SPOTS = ((400, 5), (100, 2), (250, 3.5), (350, 4.5), (150, 2.5), (50, 1.5))


def axis(scale: Scale) -> Axis:
    if scale.unit in CURRENCIES:
        return Axis(scale.name, scale.low, scale.high, scale.step, prefix=scale.unit)
    return Axis(scale.title, scale.low, scale.high, scale.step)


def points(menu: Menu, notes: Sequence[str] = (), store: Storefront = USUAL) -> list[Point]:
    notes = notes or [""] * len(menu)
    return [
        Point(label, *store.shown(price, quality), COLOURS[label], note)
        for (label, price, quality), note in zip(menu, notes, strict=True)
    ]


def clearest_spot(menu: Menu) -> tuple[float, float]:
    def room(spot: tuple[float, float]) -> float:
        return min(math.hypot((spot[0] - x) / 100, spot[1] - y) for _, x, y in menu)

    return max(SPARE_SPOTS, key=room)


@dataclass(frozen=True)
class MenuEditor:
    """`menu` is asked afresh each time, since a drag changes it between full runs of the page.

    `about` says which menu it is, so that a late move cannot reach another.
    """

    menu: Callable[[], Menu]
    on_change: Callable[[Menu], None]
    about: Callable[[], object]
    store: Storefront = USUAL

    def place(self, moved: Option) -> None:
        self.on_change(
            tuple(moved if option.label == moved.label else option for option in self.menu())
        )

    def add(self, price: float, quality: float) -> None:
        taken = [option.label for option in self.menu()]
        if free := [label for label in LABELS if label not in taken]:
            self.on_change(tuple(sorted([*self.menu(), Option(free[0], price, quality)])))

    def remove(self, label: str) -> None:
        """A and B stay: the lessons follow their contest."""
        first, second, *others = self.menu()
        self.on_change((first, second, *(option for option in others if option.label != label)))

    def plane(self, shares: Sequence[float], can_add: bool = True, **drawn: Any) -> None:
        def move(to: Move) -> None:
            st.session_state["has_dragged"] = True
            self.place(store.option(to.label, to.x, to.y))

        def add(x: float, y: float) -> None:
            self.add(*store.option("", x, y)[1:])

        menu, store = self.menu(), self.store
        notes = [
            f"{store.names.get(option.label, '')} {share:.0%}".strip()
            for option, share in zip(menu, shares, strict=True)
        ]
        if not st.session_state.get("has_dragged"):
            notes[-1] += " · drag me"
        shown = points(menu, notes, store)
        edits: dict[str, Any] = {"on_add": add, "on_remove": self.remove} if can_add else {}
        x, y = axis(store.price), axis(store.quality)
        plane(shown, x, y, key="plane", about=self.about, on_move=move, **edits, **drawn)

    def buttons(self) -> None:
        menu = self.menu()
        spot = self.store.snapped(Option("", *clearest_spot(menu)))[1:]
        with st.container(horizontal=True, gap="xsmall"):
            action(
                "Add option",
                "menu",
                partial(self.add, *spot),
                disabled=len(menu) == len(LABELS),
                width="stretch",
            )
            action(
                f"Remove {menu[-1].label}" if len(menu) > 2 else "Remove",
                "menu",
                partial(self.remove, menu[-1].label),
                disabled=len(menu) == 2,
                width="stretch",
            )
