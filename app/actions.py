"""Buttons that act once, and on the thing that they were drawn for.

A button's key is made from its thing, so a click on a page that is out of date cannot reach the
thing that took its place. The key also counts the presses, so a second click that was sent before
the reply is for a button that is gone. `actions.js` drops a second click that comes after it.
"""

import hashlib
from collections.abc import Callable
from typing import Any

import streamlit as st

from app import notices, replaced, typed


def action(label: str, thing: object, do: Callable[[], object], **style: Any) -> None:
    """A button that calls `do` before the page is drawn again. An `SdaError` becomes a notice.

        action("Leave it out", (file, column), partial(leave_out, column))

    The `repr` of `thing` must tell it from any other that a button with this label could mean.
    `style` goes to `st.button`.
    """
    name, presses = _identify(label, thing)

    def act() -> None:
        typed.take_changes()
        if _claim(name, presses):
            with notices.acting():
                do()

    st.button(label, f"act-{name}-{presses}", on_click=act, **style)


def submit(label: str, thing: object, do: Callable[[], object], **style: Any) -> None:
    """Like `action`, for a `do` that is made from the widgets above the button.

    It is called as the page is drawn, so it has any value that was typed just before the click.
    """
    name, presses = _identify(label, thing)
    if st.button(label, f"act-{name}-{presses}", **style) and _claim(name, presses):
        with notices.acting():
            do()
        st.rerun()


def key_for(label: str, thing: object) -> str:
    """For any other widget that belongs to one thing."""
    return hashlib.sha256(repr((label, thing)).encode()).hexdigest()[:16]


def _identify(label: str, thing: object) -> tuple[str, int]:
    name = key_for(label, thing)
    presses: int = st.session_state.setdefault("presses", {}).get(name, 0)
    if presses:
        replaced.hide(f"act-{name}-{presses - 1}")
    return name, presses


def _claim(name: str, presses: int) -> bool:
    counts: dict[str, int] = st.session_state["presses"]
    if counts.get(name, 0) != presses:
        return False
    counts[name] = presses + 1
    return True
