"""A box that shows one part of the selection, and changes it."""

from collections.abc import Callable, Mapping
from typing import Literal

import streamlit as st


def pick(
    label: str,
    titles: Mapping[str, str],
    chosen: str | None,
    on_choice: Callable[[str], None],
    visibility: Literal["visible", "collapsed"] = "visible",
) -> None:
    """`titles` go by id. The box is empty if `chosen` is not among them."""
    # The box knows an entry by its text, so twins are numbered, and new titles make a new box.
    ids: dict[str, str] = {}
    for name, title in titles.items():
        ids[f"{title} ({len(ids) + 1})" if title in ids else title] = name
    key = f"{label}{hash(tuple(ids.items()))}"
    st.session_state[key] = next((title for title in ids if ids[title] == chosen), None)

    def choose() -> None:
        if title := st.session_state[key]:
            on_choice(ids[title])

    st.selectbox(label, ids, key=key, on_change=choose, label_visibility=visibility)
