"""Every effect of context that the personal model measured, in one picture."""

import streamlit as st

from app import state
from app.text import markdown
from app.widgets.downloads import downloads
from app.widgets.layout import chart
from sda_core.analysis.dimensions.deck import Cards
from sda_core.analysis.effects.panels import panels
from sda_core.analysis.effects.sentences import HOW_TO_READ, in_words
from sda_core.charts.effects import effects_figure


def effects_section(opened: state.Opened, cards: Cards) -> None:
    model = opened.model
    if not model.effects:
        return
    with st.container(border=True):
        st.subheader("The size of each effect of context", anchor=False)
        words = st.container()
        if panels(model.effects):
            picture, words = st.columns([3, 2], gap="large")
            with picture:
                chart(effects_figure(model.effects), key="effects")
        with words:
            for sentence in cards.whole_set():
                st.markdown(markdown(sentence))
            st.caption(HOW_TO_READ)
            downloads(model.context_effects(), "context-effects")
        differences = [each for each in model.effects if each.versus is not None and each.interval]
        if differences:
            st.markdown("**Differences between conditions**")
            st.dataframe(in_words(differences))
            downloads(model.context_differences(), "context-differences")
