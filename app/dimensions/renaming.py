"""The user's own names for the dimensions."""

from functools import partial

import streamlit as st

from app import state
from app.actions import key_for
from app.notices import refusals, undoable
from sda_core.wording import quoted


def rename(opened: state.Opened) -> None:
    shown, keys = opened.model.names, {}
    with st.popover("Rename the dimensions"), st.form(f"names_{opened.run.id}", border=False):
        for place, name in enumerate(opened.dimensions.overview()["name"], 1):
            own = shown.get(place, "")
            keys[place] = key_for("Dimension", (opened.run.id, place, own))
            st.text_input(f"Dimension {place}", own, key=keys[place], placeholder=name)
        # A callback still has these boxes, even if another tab has renamed a dimension since.
        keep = partial(_keep_names, opened, keys)
        st.form_submit_button("Keep these names", type="primary", on_click=keep)


def _keep_names(opened: state.Opened, keys: dict[int, str]) -> None:
    """Only the names that were edited here, so that another tab's others stay."""
    shown, workspace = opened.model.names, state.workspace()
    typed = {place: st.session_state[key].strip() for place, key in keys.items()}
    edited = {place: name for place, name in typed.items() if name != shown.get(place, "")}
    if not edited:
        return

    def names() -> dict[int, str]:
        return dict(state.opened(workspace.open(opened.run.id)).model.names)

    with refusals():
        stored = names()
        theirs = [
            stored[place]
            for place in edited
            if stored.get(place) not in (None, shown.get(place), edited[place])
        ]
        said = f"That replaced {quoted(theirs)}, which another tab had saved." if theirs else None
        with undoable(said, names, partial(workspace.name_dimensions, opened.run)):
            workspace.name_dimensions(opened.run, edited)
