"""Options on the price/quality plane, and the ways to move, add and remove them."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any

import streamlit as st

from app.actions import action
from app.components.plane import Axis, Move, Point, plane
from app.typed import tie
from sda_core.analysis.lessons.shopper import LABELS, PRICES, STARS, Menu, Option
from sda_core.charts.palette import option_colours

PRICE = Axis("price", *PRICES, step=5, prefix="$")
QUALITY = Axis("quality (stars)", *STARS, step=0.05)
COLOURS = option_colours(LABELS)
# Where the button puts a new option: on the line where a star costs $100, clear of A and B.
SPARE_SPOTS = ((400, 5), (100, 2), (250, 3.5), (350, 4.5), (150, 2.5))


def points(menu: Menu, notes: Sequence[str] = ()) -> list[Point]:
    notes = notes or [""] * len(menu)
    return [
        Point(*option, COLOURS[option.label], note)
        for option, note in zip(menu, notes, strict=True)
    ]


@dataclass(frozen=True)
class MenuEditor:
    """`menu` is asked afresh each time, since a drag changes it between full runs of the page."""

    menu: Callable[[], Menu]
    on_change: Callable[[Menu], None]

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
            self.place(Option(to.label, to.x, to.y))

        notes = [f"{share:.0%}" for share in shares]
        if not st.session_state.get("has_dragged"):
            notes[-1] += " · drag me"
        shown = points(self.menu(), notes)
        edits: dict[str, Any] = {"on_add": self.add, "on_remove": self.remove} if can_add else {}
        plane(shown, PRICE, QUALITY, key="plane", on_move=move, **edits, **drawn)

    def buttons(self) -> None:
        menu = self.menu()
        taken = [(option.price, option.quality) for option in menu]
        spot = next((spot for spot in SPARE_SPOTS if spot not in taken), SPARE_SPOTS[0])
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

    def table(self) -> None:
        """Number boxes in rows. Unlike a grid on a canvas, they can be read by a screen reader."""
        for option in self.menu():
            with st.container(horizontal=True, vertical_alignment="center", gap="xsmall"):
                st.markdown(f"**{option.label}**", width=16)
                self._box(option, "price", "$", PRICE)
                self._box(option, "quality", "stars", QUALITY)

    def _box(self, option: Option, field: str, unit: str, axis: Axis) -> None:
        def change(value: float) -> None:
            # The option as it is now: its other box may have been changed since this was drawn.
            for now in self.menu():
                if now.label == option.label:
                    self.place(now._replace(**{field: value}))  # type: ignore[arg-type]

        st.number_input(
            f"{option.label}'s {field} ({unit})",
            float(axis.low),
            float(axis.high),
            step=float(axis.step),
            format="%g",
            icon=":material/attach_money:" if field == "price" else ":material/star:",
            label_visibility="collapsed",
            **tie(f"shelf_{option.label}_{field}", float(getattr(option, field)), change),
        )
