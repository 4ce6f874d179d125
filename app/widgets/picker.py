"""A box that shows which of several things is chosen, and changes it."""

from collections.abc import Callable, Mapping
from typing import Literal

import streamlit as st

from app.typed import tie_choice


def pick(
    label: str,
    titles: Mapping[str, str],
    chosen: str | None,
    on_choice: Callable[[str], None],
    visibility: Literal["visible", "collapsed"] = "visible",
) -> None:
    """`titles` go by id. The box is empty if `chosen` is not among them."""
    # The box knows an entry by its text, so twins are numbered.
    ids: dict[str, str] = {}
    for name, title in titles.items():
        ids[f"{title} ({len(ids) + 1})" if title in ids else title] = name
    shown = next((title for title in ids if ids[title] == chosen), None)

    def choose(title: str | None) -> None:
        if title in ids:
            on_choice(ids[title])

    st.selectbox(label, label_visibility=visibility, **tie_choice(label, ids, shown, choose))
