"""Saving the shelf on screen, the list of those that are saved, and the report."""

from dataclasses import replace
from functools import partial

import streamlit as st

from app import state
from app.market.reporting import report_writer
from app.shelf.session import ShelfSession
from app.widgets.layout import cautions
from app.widgets.saved import save_form, saved_list
from app.widgets.trash import trash_list
from sda_core.analysis.report.shelves import Priced, Reported
from sda_core.analysis.shelf.saved import SavedShelf
from sda_core.runs.shelves import Shelves


def saved_shelves(session: ShelfSession) -> dict[str, SavedShelf]:
    """Those that have this model's attributes."""
    saved, _ = Shelves(state.workspace()).read_all()
    return {name: own for name, own in saved.items() if own.fits(session.opened.model)}


def keeping(session: ShelfSession) -> None:
    store, saved = Shelves(state.workspace()), saved_shelves(session)
    run_id = session.opened.run.id
    save_form("shelf", run_id, session.draft.name, session.save)
    is_stored = session.stored is not None and saved.get(session.draft.name) == session.stored
    if is_stored and not session.is_changed:
        st.caption("Saved.")
    elif session.is_changed or session.stored:
        st.caption("Changed since it was saved." if is_stored else "Not saved.")
    if saved:
        use = "For `sda shelf`, `sda best` and `sda report`."
        saved_list("shelf", run_id, session, store, saved, use)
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
        shelves: list[Reported] = [on_screen(session), *(saved[name] for name in also)]
        st.download_button(
            "Download a report",
            report_writer(session.opened, shelves=shelves),
            "report.html",
            on_click="ignore",
            help="One HTML file that opens offline: this shelf, its best line-up once that has been"
            " found, and the model behind them.",
        )


def on_screen(session: ShelfSession) -> Reported:
    """Under a name that does not pass it off as a saved one, or as everyone's."""
    name = session.draft.name or "Unsaved shelf"
    if session.draft.name and session.is_changed:
        name += ", with unsaved changes"
    if not session.audience.is_everyone:
        name += f", for {session.audience.name}"
    shelf = session.shelf_of(replace(session.draft, name=name))
    draft, best = session.draft, session.found
    search = partial(shelf.best_for, draft.brief, draft.costs, on_progress=lambda _: None)
    return Priced(
        shelf, draft.brief.price, draft.own_costs, search if session.lost_its_best else best
    )
