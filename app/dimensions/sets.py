"""The set browser."""

import streamlit as st

from app import navigation, state
from app.actions import key_for
from app.dimensions.one_set import draw_set
from app.text import markdown
from app.widgets.downloads import downloads, number
from app.widgets.layout import chart, contained
from sda_core.charts.dimensions import set_strips

ORDERS = {
    "closeness": ("Closest contest", "The chance that two choosers would pick differently."),
    "surprise": ("Most surprising", "Minus the log of the probability given to the pick."),
    "context": ("Most context-dependent", "The most share that one removal moves among the rest."),
    "extreme_weight": ("Most extreme weight", "Standard deviations from that weight's mean."),
}
POSITIONS = {
    "contribution": "Each strip shows what it adds to the options' scores in this set.",
}
LISTED = 200


def sets_tab(opened: state.Opened) -> None:
    finder, drawing = st.columns([1, 3], gap="large")
    with finder:
        searched = st.text_input("Find a set by its id").strip()
        has_weights = opened.model.offers.set_weights
        orders = [key for key in ORDERS if has_weights or key != "extreme_weight"]
        order = st.selectbox("Or sort by", orders, format_func=lambda key: ORDERS[key][0])
        ranked = opened.dimensions.sets.ranked(order)
        picked = st.dataframe(
            ranked.head(LISTED),
            hide_index=True,
            height=260,
            column_config={
                "options": None,
                order: number(order.replace("_", " "), "%.2f", ORDERS[order][1]),
            },
            on_select="rerun",
            selection_mode="single-row-required",
            key=f"sets_{opened.run.id}_{order}",
        )
        downloads(ranked, "sets")
    with drawing, contained():
        _draw(opened, searched or ranked["set"].iloc[[*picked.selection.rows, 0][0]])


def _draw(opened: state.Opened, name: str) -> None:
    browser = opened.dimensions.sets
    sentence, button = st.columns([3, 1], vertical_alignment="center")
    sentence.markdown(markdown(browser.describe(name)))
    # Named for its set, so that a click cannot open one that has since taken its place.
    key = key_for("Edit", (opened.run.id, name))
    if button.button("Edit it in What if", key, type="primary", width="stretch"):
        st.session_state["what_if_set"] = (opened.run.id, name)
        st.switch_page(navigation.page("what_if"))
    if opened.model.offers.attribute_in_one_dimension:
        draw_set(opened, name)
        return
    strips = browser.strips(name)
    colours = opened.colours(strips["option"].tolist())
    chart(set_strips(strips, colours, opened.model.offers.reference_points))
    if meaning := POSITIONS.get(opened.model.offers.position):
        st.caption(meaning)
    downloads(strips, "set-terms")
