"""Saving the scenario on screen, and the list of those that are saved."""

import streamlit as st

from app import state
from app.market.session import MarketSession
from app.widgets.layout import cautions
from app.widgets.saved import save_form, saved_list
from app.widgets.trash import trash_list
from sda_core.runs.scenarios import Scenarios


def keeping(session: MarketSession) -> None:
    store = Scenarios(state.workspace())
    saved, problems = store.read_all()
    run_id = session.opened.run.id
    save_form("scenario", run_id, session.scenario.name, session.save)
    is_stored = session.saved is not None and saved.get(session.saved.name) == session.saved
    if is_stored and session.saved == session.scenario:
        st.caption("Saved.")
    elif is_stored or session.scenario.rules:
        st.caption("Changed since it was saved." if is_stored else "Not saved.")
    if saved:
        use = "For `sda simulate` and `sda report`."
        saved_list("scenario", run_id, session, store, saved, use)
    cautions(problems)
    trash_list("scenario")
