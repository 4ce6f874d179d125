"""The runs kept in the workspace."""

import streamlit as st

from app import selection, state
from app.text import markdown
from app.widgets.run_picker import run_title
from sda_core.errors import SdaError

SHOWN = 30


def run_list() -> None:
    workspace, library = state.workspace(), state.library()
    ids = workspace.ids()
    if not ids:
        return
    st.subheader("Your runs", anchor=False)
    for run_id in ids[:SHOWN]:
        title, ending, actions = st.columns([5, 2, 2], vertical_alignment="center")
        buttons = actions.container(horizontal=True, horizontal_alignment="right")
        try:
            run = workspace.open(run_id)
            ending.text(run.training.status().state)
            title.text(run_title(run, library))
            buttons.button("Show", f"show_{run_id}", on_click=selection.choose_run, args=(run_id,))
        except SdaError as error:
            title.error(markdown(error))
        with buttons.popover("Delete"):
            st.write("This deletes the model and its copy of the data.")
            if st.button("Delete for good", f"delete_{run_id}"):
                workspace.delete(run_id)
                selection.after_deleting(run_id)
                st.rerun()
    older = f" The newest {SHOWN} are shown; `sda runs` lists all." if len(ids) > SHOWN else ""
    st.caption(f"Kept in {markdown(workspace.root)}.{older}")
