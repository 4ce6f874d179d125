"""Saving the scenario on screen, and the list of those that are saved."""

from functools import partial

import streamlit as st

from app import state
from app.actions import action, key_for
from app.market.session import MarketSession
from app.notices import dismiss, refusals
from app.widgets.layout import cautions
from app.widgets.picker import pick
from app.widgets.trash import delete_button, trash_list
from sda_core.analysis.market.scenario import Scenario
from sda_core.records import record_bytes
from sda_core.runs.scenarios import Scenarios


def keeping(session: MarketSession) -> None:
    store = Scenarios(state.workspace())
    saved, problems = store.read_all()
    _save_form(session)
    is_stored = session.saved is not None and saved.get(session.saved.name) == session.saved
    if is_stored and session.saved == session.scenario:
        st.caption("Saved.")
    elif is_stored or session.scenario.rules:
        # `actions.js` asks before a page with this key is closed or reloaded.
        with st.container(key="unsaved"):
            st.caption("Changed since it was saved." if is_stored else "Not saved.")
    if saved:
        _saved_list(session, store, saved)
    cautions(problems)
    trash_list("scenario")


def _save_form(session: MarketSession) -> None:
    key = key_for("Scenario name", (session.opened.run.id, session.scenario.name))

    def save() -> None:
        dismiss()
        with refusals():
            session.save(st.session_state[key])

    with st.form("save", border=False), st.container(horizontal=True):
        st.text_input(
            "Scenario name",
            session.scenario.name,
            key=key,
            placeholder="Name this scenario",
            label_visibility="collapsed",
        )
        st.form_submit_button("Save", on_click=save)


def _saved_list(session: MarketSession, store: Scenarios, saved: dict[str, Scenario]) -> None:
    name = session.picked if session.picked in saved else next(iter(saved))
    session.picked = name

    def reopen() -> None:
        # As it is stored now, since another tab may have saved over it.
        session.open(store.find(str(session.picked)))

    pick("Saved scenarios", {own: own for own in saved}, name, partial(setattr, session, "picked"))
    with st.container(horizontal=True, vertical_alignment="center"):
        action("Reopen", session.opened.run.id, reopen)
        delete_button("scenario", name, name, store.delete)
        st.download_button(
            "Its file",
            record_bytes(saved[name]),
            store.path(name).name,
            help="For `sda simulate` and `sda report`.",
            on_click="ignore",
            type="tertiary",
            icon=":material/download:",
        )
