"""The plane's options as a table, and the lecturer's own names, ranges and costs for them.

Number boxes in rows can be read by a screen reader, unlike a grid on a canvas.
"""

from functools import partial

import streamlit as st

from app.lessons.link import Linked
from app.lessons.menu_editor import MenuEditor
from app.lessons.scenes import Principles
from app.text import markdown
from app.typed import tie, tie_optional
from sda_core.teaching.typed_in import LONGEST_NAME, LONGEST_UNIT

AXES = {"price": "Price", "quality": "Quality"}


def options_table(editor: MenuEditor) -> None:
    store = editor.store

    def change(label: str, place: int, value: float) -> None:
        # The option as it is now: its other box may have been changed since this was drawn.
        for now in editor.menu():
            if now.label == label:
                shown = list(store.shown(now.price, now.quality))
                shown[place] = value
                editor.place(store.option(label, *shown))

    st.caption(markdown(f"Each option's {store.price.title} and {store.quality.title}"))
    for label, price, quality in editor.menu():
        with st.container(horizontal=True, vertical_alignment="center", gap="xsmall"):
            st.markdown(f"**{label}**", width=16)
            for place, (field, value) in enumerate(
                zip(AXES, store.shown(price, quality), strict=True)
            ):
                scale = getattr(store, field)
                name = f"shelf_{label}_{field}_{scale.low}_{scale.high}"
                st.number_input(
                    f"{label}'s {field}",
                    float(scale.low),
                    float(scale.high),
                    step=scale.step,
                    format="%g",
                    label_visibility="collapsed",
                    **tie(name, value, partial(change, label, place)),
                )


def storefront_form(page: Linked[Principles]) -> None:
    form = st.expander("Use your own products, and see profit", key="store", on_change="rerun")
    if not form.open:
        return
    products, axes = form.columns((1, 1.5), gap="large")
    with products, st.container(gap="xsmall"):
        for option in page.scene.options:
            _product(page, option.label)
        st.caption(
            "Give a unit cost for each product that you sell, and profit appears beside the plane."
            " A product without a cost is a rival's."
        )
    with axes, st.container(gap="xsmall"):
        for field in AXES:
            _axis(page, field)
        st.caption(
            "These relabel the plane, and options keep their places on it to the nearest step. The"
            " shopper is still made up, and likes a low price and a high quality."
        )


def _product(page: Linked[Principles], label: str) -> None:
    def change(field: str, value: object) -> None:
        store = page.scene.store
        entries = getattr(store, field) | {label: value}
        kept = {key: entry for key, entry in entries.items() if entry not in (None, "")}
        page.change(store=store.changed(**{field: kept}))

    store = page.scene.store
    with st.container(horizontal=True, gap="xsmall"):
        named = tie(f"name_{label}", store.names.get(label, ""), partial(change, "names"))
        st.text_input(f"{label}'s name", max_chars=LONGEST_NAME, **named)
        costed = tie_optional(f"cost_{label}", store.costs.get(label), partial(change, "costs"))
        st.number_input(f"{label}'s unit cost", step=store.price.step, format="%g", **costed)


def _axis(page: Linked[Principles], field: str) -> None:
    def change(part: str, value: object) -> None:
        store = page.scene.store
        store = store.changed(**{field: getattr(store, field).changed(**{part: value})})
        snapped = tuple(map(store.snapped, page.scene.options))
        page.change(store=store, options=snapped if part in ("low", "high") else page.scene.options)

    scale, title = getattr(page.scene.store, field), AXES[field]
    with st.container(horizontal=True, gap="xsmall"):
        for part, longest in {"name": LONGEST_NAME, "unit": LONGEST_UNIT}.items():
            tied = tie(f"{field}_{part}", getattr(scale, part), partial(change, part))
            st.text_input(f"{title}: {part}", max_chars=longest, **tied)
        for part, end in {"low": "lowest", "high": "highest"}.items():
            tied = tie(f"{field}_{part}", float(getattr(scale, part)), partial(change, part))
            st.number_input(f"{title}: {end}", step=1.0, format="%g", **tied)
