"""Saving the shelf on screen, the list of those that are saved, and the report."""

from dataclasses import replace
from functools import partial

import streamlit as st

from app import state
from app.actions import action, key_for
from app.market.reporting import write_report
from app.notices import dismiss, refusals
from app.shelf.session import ShelfSession
from app.widgets.layout import cautions
from app.widgets.picker import pick
from app.widgets.trash import delete_button, trash_list
from sda_core.analysis.report.shelves import Priced, Reported
from sda_core.analysis.shelf.saved import SavedShelf
from sda_core.records import record_bytes
from sda_core.runs.shelves import Shelves


def saved_shelves(session: ShelfSession) -> dict[str, SavedShelf]:
    """Those that have this model's attributes."""
    saved, _ = Shelves(state.workspace()).read_all()
    return {name: own for name, own in saved.items() if own.fits(session.opened.model)}


def keeping(session: ShelfSession) -> None:
    store, saved = Shelves(state.workspace()), saved_shelves(session)
    _save_form(session)
    is_stored = session.stored is not None and saved.get(session.draft.name) == session.stored
    if is_stored and not session.is_changed:
        st.caption("Saved.")
    elif session.is_changed or session.stored:
        # `actions.js` asks before a page with this key is closed or reloaded.
        with st.container(key="unsaved"):
            st.caption("Changed since it was saved." if is_stored else "Not saved.")
    if saved:
        _saved_list(session, store, saved)
    cautions(store.read_all()[1])
    trash_list("shelf")


def offer_report(session: ShelfSession) -> None:
    saved = saved_shelves(session)
    others = [name for name in saved if name != session.draft.name or session.is_changed]
    with st.container(horizontal=True, vertical_alignment="bottom"):
        also = []
        if others:
            key = f"reported_shelves_{session.opened.run.id}"
            also = st.multiselect(
                "Saved shelves to report too", others, key=key, placeholder="None"
            )
        shelves: list[Reported] = [_on_screen(session), *(saved[name] for name in also)]
        st.download_button(
            "Download a report",
            partial(write_report, session.opened, state.library(), shelves=shelves),
            "report.html",
            on_click="ignore",
            help="One HTML file that opens offline: this shelf, its best line-up once that has been"
            " found, and the model behind them.",
        )


def _on_screen(session: ShelfSession) -> Reported:
    """Under a name that does not pass it off as a saved one, or as everyone's."""
    name = session.draft.name or "Unsaved shelf"
    if session.draft.name and session.is_changed:
        name += ", with unsaved changes"
    if not session.audience.is_everyone:
        name += f", for {session.audience.name}"
    shelf = session.shelf_of(replace(session.draft, name=name))
    return Priced(shelf, session.draft.brief.price, session.draft.own_costs, session.found)


def _save_form(session: ShelfSession) -> None:
    key = key_for("Shelf name", (session.opened.run.id, session.draft.name))

    def save() -> None:
        dismiss()
        with refusals():
            session.save(st.session_state[key])

    with st.form("save", border=False), st.container(horizontal=True):
        st.text_input(
            "Shelf name",
            session.draft.name,
            key=key,
            placeholder="Name this shelf",
            label_visibility="collapsed",
        )
        st.form_submit_button("Save", on_click=save)


def _saved_list(session: ShelfSession, store: Shelves, saved: dict[str, SavedShelf]) -> None:
    name = session.picked if session.picked in saved else next(iter(saved))
    session.picked = name

    def reopen() -> None:
        # As it is stored now, since another tab may have saved over it.
        session.open(store.find(str(session.picked)))

    pick("Saved shelves", {own: own for own in saved}, name, partial(setattr, session, "picked"))
    with st.container(horizontal=True, vertical_alignment="center"):
        action("Reopen", (session.opened.run.id, "shelf"), reopen)
        delete_button("shelf", name, name, store.delete)
        st.download_button(
            "Its file",
            record_bytes(saved[name]),
            store.path(name).name,
            help="For `sda shelf`, `sda best` and `sda report`.",
            on_click="ignore",
            type="tertiary",
            icon=":material/download:",
        )
