"""The runs kept in the workspace."""

from functools import partial

import streamlit as st

from app import selection, state
from app.actions import action
from app.text import markdown, message
from app.train.data_source import show_uploader
from app.widgets.run_picker import run_title
from app.widgets.trash import delete_button
from sda_core.errors import SdaError

SHOWN = 30


def run_list() -> None:
    workspace, library = state.workspace(), state.library()
    ids = workspace.ids()
    if not ids:
        return
    st.subheader("Your runs", anchor=False)
    for run_id in ids[:SHOWN]:
        row = st.container(key=f"run_{run_id}")
        words, ending, actions = row.columns([5, 2, 2], vertical_alignment="center")
        with actions.container(horizontal=True, horizontal_alignment="right"):
            title = f"{run_id} (damaged)"
            try:
                run = workspace.open(run_id)
                title = run_title(run, library)
                words.text(title)
                action("Show", run_id, partial(_show, run_id))
                ending.text(run.training.status().state)
            except SdaError as error:
                words.error(message(error))
            delete_button("run", run_id, title, partial(workspace.delete, listed_as=title))
    older = f" The newest {SHOWN} are shown; `sda runs` lists all." if len(ids) > SHOWN else ""
    st.caption(f"Kept in {markdown(workspace.root)}.{older}")


def _show(run_id: str) -> None:
    selection.choose_run(run_id)
    show_uploader(False)
