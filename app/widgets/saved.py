"""Saving a scenario or a shelf under a name, and opening a saved one."""

from collections.abc import Callable, Mapping
from functools import partial
from typing import Any, Protocol

import streamlit as st

from app.actions import action, key_for
from app.notices import dismiss, refusals
from app.widgets.picker import pick
from app.widgets.trash import delete_button
from sda_core.records import Versioned, record_bytes
from sda_core.runs.scenarios import Scenarios
from sda_core.runs.shelves import Shelves
from sda_core.runs.trash import Kind


class Opener(Protocol):
    picked: str | None

    def open(self, saved: Any, /) -> None: ...


def save_form(kind: Kind, run_id: str, name: str, save: Callable[[str], None]) -> None:
    label = f"{kind.capitalize()} name"
    key = key_for(label, (run_id, name))

    def submit() -> None:
        dismiss()
        with refusals():
            save(st.session_state[key])

    with st.form("save", border=False), st.container(horizontal=True):
        hint = f"Name this {kind}"
        st.text_input(label, name, key=key, placeholder=hint, label_visibility="collapsed")
        st.form_submit_button("Save", on_click=submit)


def saved_list(
    kind: Kind,
    run_id: str,
    session: Opener,
    store: Scenarios | Shelves,
    saved: Mapping[str, Versioned],
    file_help: str,
) -> None:
    name = next((own for own in saved if own == session.picked), next(iter(saved)))
    session.picked = name

    def reopen() -> None:
        # As it is stored now, since another tab may have saved over it.
        session.open(store.find(str(session.picked)))

    names = {own: own for own in saved}
    pick(f"Saved {store.folder_name}", names, name, partial(setattr, session, "picked"))
    with st.container(horizontal=True, vertical_alignment="center"):
        action("Reopen", (run_id, kind), reopen)
        delete_button(kind, name, name, store.delete)
        st.download_button(
            "Its file",
            record_bytes(saved[name]),
            store.path(name).name,
            help=file_help,
            on_click="ignore",
            type="tertiary",
            icon=":material/download:",
        )
