"""The few things that every page says in the same way."""

from collections.abc import Iterable
from typing import TYPE_CHECKING

import streamlit as st

from app.text import markdown

if TYPE_CHECKING:
    from plotly.graph_objects import Figure


def answer(sentence: str) -> None:
    """The computed sentence that a page opens with. Once per page."""
    st.container(key="answer").markdown(markdown(sentence))


def chart(figure: "Figure", key: str | None = None) -> None:
    st.plotly_chart(figure, key=key, config={"displayModeBar": False})


def cautions(notes: Iterable[str]) -> None:
    for note in notes:
        st.warning(markdown(note))
