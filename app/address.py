"""The address bar, which holds a lesson's scene or a work page's selection."""

import streamlit as st
from streamlit.runtime.scriptrunner import get_script_run_ctx


def note_arrival(switched: bool) -> None:
    """Once a run, before the page. `switched` says that the last run was of another page."""
    context = get_script_run_ctx()
    if switched or (context and context.is_history_navigation):
        st.session_state["arrival"] = "switch" if switched else "history"


def followed() -> dict[str, str] | None:
    """The address, once, if a link, a reload or Back led to it.

    Otherwise None: while a reply is on its way, the browser goes on sending the address that the
    reply will replace.
    """
    link, arrival = st.query_params.to_dict(), st.session_state.pop("arrival", None)
    # Streamlit empties the address on a change of page, and that is no request to start afresh.
    return None if arrival is None or (arrival == "switch" and not link) else link
