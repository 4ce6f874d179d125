"""A class's own experiment."""

import streamlit as st

from app.lessons.link import Linked
from app.lessons.scenes import Effects
from app.text import markdown
from app.widgets.layout import answer, chart
from sda_core.charts.hands import chance_figure, shares_figure
from sda_core.errors import SdaError
from sda_core.teaching.hands import show_of_hands
from sda_core.teaching.shopper import DECOY, A, B

MENUS = {"first": f"{A} or {B}", "second": f"A, B or {DECOY}"}


def show(page: Linked[Effects]) -> None:
    headline, scene = st.container(), page.scene
    controls, shares, chance = st.columns((1.25, 1.2, 1.8), gap="medium")
    with controls, st.container(gap="xsmall"):
        st.markdown(
            "Split the class at random, and offer each half one menu. Leave out hands for C."
        )
        for menu, example in MENUS.items():
            st.markdown(f"**{menu.capitalize()} menu**, such as {markdown(example)}")
            for column, option in zip(st.columns(2), "AB", strict=True):
                field = f"{menu}_{option.lower()}"
                label = f"{option} on the {menu} menu"
                # Unbounded: the browser would keep a count that is out of range to itself.
                typed = page.bind(field, float(getattr(scene, field)))
                column.number_input(label, step=1.0, format="%g", **typed)
        counts = [f"{menu}_{option}" for menu in MENUS for option in "ab"]
        if all(getattr(scene, name) == scene.default(name) for name in counts):
            st.caption("These counts are made up. Type your own over them.")

    try:
        poll = show_of_hands((scene.first_a, scene.first_b), (scene.second_a, scene.second_b))
    except SdaError as error:
        headline.info(markdown(error))
        return
    with headline:
        answer(poll.sentence())
    with shares:
        st.markdown("**What the class did**")
        chart(shares_figure(poll), key="hands_shares")
        st.caption("The lines are 95% intervals.")
    with chance:
        st.markdown("**What chance alone would do**")
        chart(chance_figure(poll), key="hands_chance")
        st.caption(
            "Deal the same hands out to the two menus at random. Results in the purple zones are as"
            " unlikely as yours, and their chances add up to p (Fisher's exact test). It assumes"
            " that nobody voted on both menus. A small class can easily miss a real effect."
        )
