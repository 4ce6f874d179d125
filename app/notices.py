"""What the last action did, or why it was refused. `notice_bar.py` draws it."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass

import streamlit as st

from app.text import for_a_page
from sda_core.errors import SdaError


@dataclass
class Notice:
    """It stays until it is dismissed or replaced, or the user leaves the `page` that showed it."""

    text: str
    undo: Callable[[], object] | None = None
    refused: bool = False
    page: str | None = None


def tell(text: str, undo: Callable[[], object] | None = None) -> None:
    """An action that discards anything says so here, and gives the way back."""
    st.session_state["notice"] = Notice(text, undo)


def dismiss() -> None:
    st.session_state.pop("notice", None)


def current() -> Notice | None:
    notice: Notice | None = st.session_state.get("notice")
    return notice


@contextmanager
def refusals() -> Iterator[None]:
    """A refusal inside becomes the notice, and the page is drawn as usual."""
    try:
        yield
    except SdaError as error:
        st.session_state["notice"] = Notice(for_a_page(error), refused=True)
