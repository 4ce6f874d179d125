"""A trained model in place of the hand-set one."""

import streamlit as st

from app.components.readout import Table, readout
from app.lessons.free_play import COLUMNS, below, editor_of, preset_picker
from app.lessons.link import Linked
from app.lessons.models import recovery
from app.lessons.scenes import SHOPPERS, Principles
from app.lessons.stage import stage
from app.navigation import next_step
from app.widgets.layout import answer, beside_the_plane
from app.widgets.readings import signed


def show(page: Linked[Principles]) -> None:
    headline, editor, scene = st.container(), editor_of(page, "options"), page.scene
    controls, drawn = beside_the_plane((COLUMNS[0] + 0.25, COLUMNS[1]))
    with controls, st.container(gap="xsmall"):
        preset_picker(page, "The true shopper")
        st.select_slider(
            "Simulated shoppers", SHOPPERS, format_func="{:,}".format, **page.bind("shoppers")
        )
        st.button(
            "Simulate new shoppers",
            on_click=lambda: page.change(sample=(scene.sample + 1) % 2**31),
            width="stretch",
        )
        found = recovery(scene.shopper, scene.shoppers, scene.sample)
        rows = [[name, signed(true), signed(got)] for name, true, got in found.dials.itertuples()]
        readout([Table("", [["", "truth", "learned"], *rows], lead=True)], key="dials")
        st.caption(
            "The model is told the shopper's rules but none of the numbers. It sees one choice"
            " from each shopper, on a random shelf. The plane shows what it learned."
        )
        editor.buttons()
    with headline:
        answer(found.sentence())
    with drawn:
        stage(editor, found.model, headline=None, focus=lambda: page.scene.focus, truth=found.truth)
    below(page, editor)
    next_step("train", "Train a model that is told nothing, on real choices")
