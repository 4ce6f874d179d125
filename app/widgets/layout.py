"""The few things that every page says in the same way."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import TypeVar

import streamlit as st
from plotly.graph_objects import Figure
from streamlit.delta_generator import DeltaGenerator

from app.text import markdown, message
from sda_core.errors import SdaError

Subject = TypeVar("Subject")


def answer(sentence: str) -> None:
    """The computed sentence that a page opens with. Once per page."""
    st.container(key="answer").markdown(markdown(sentence))


def nothing_to_show(sentence: str) -> None:
    st.info(markdown(sentence))


def beside_the_plane(widths: Sequence[float]) -> Sequence[DeltaGenerator]:
    """Columns for the controls and the plane. On a phone, `lessons.css` puts the plane first."""
    return st.container(key="plane_first").columns(widths, gap="medium")


def chart(figure: Figure, key: str | None = None) -> None:
    st.plotly_chart(figure, key=key, config={"displayModeBar": False})


def cautions(notes: Iterable[str]) -> None:
    for note in notes:
        st.warning(message(note))


@contextmanager
def contained() -> Iterator[None]:
    """A mistake or a damaged file inside is a message, and the rest of the page is still drawn."""
    try:
        yield
    except SdaError as error:
        st.error(message(error))


def open_tab(tabs: Mapping[str, Callable[[Subject], None]], key: str, subject: Subject) -> None:
    """Draw only the tab that is open. A mistake made in it leaves the rest of the page standing."""
    containers = st.tabs(list(tabs), key=key, on_change="rerun", bind="query-params")
    for container, draw in zip(containers, tabs.values(), strict=True):
        if container.open:
            with container, contained():
                draw(subject)
