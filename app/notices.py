"""What the last action did, or why it was refused. `notice_bar.py` draws it."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import TypeVar

import streamlit as st

from app.text import for_a_page
from app.undo import undone
from sda_core.errors import SdaError

Value = TypeVar("Value")


@dataclass
class Notice:
    """It goes when the user leaves the `page` that showed it, or turns to other data or a model.

    One without an `undo` also goes at the user's next change.
    """

    text: str
    undo: Callable[[], object] | None = None
    refused: bool = False
    page: str | None = None


def tell(text: str, undo: Callable[[], object] | None = None) -> None:
    """An action that discards anything says so here, and gives the way back."""
    st.session_state["notice"] = Notice(text, undo)


@contextmanager
def undoable(
    text: str | None, read: Callable[[], Value], write: Callable[[Value], object]
) -> Iterator[None]:
    """Tell of a change that is made inside, if there is a `text`. Undo takes back that alone."""
    before = read()
    yield
    after = read()
    if text:
        tell(text, lambda: write(undone(before, after, read())))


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


@contextmanager
def acting() -> Iterator[None]:
    """`refusals`, around a change that the user makes. What they were told before is now stale."""
    if (notice := current()) and notice.page is not None and not notice.undo:
        dismiss()
    with refusals():
        yield
