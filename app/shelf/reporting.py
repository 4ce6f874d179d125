"""The report, with the shelves that the user picks for it."""

from dataclasses import replace
from functools import partial

import streamlit as st

from app import state
from app.market.reporting import report_button
from app.shelf.session import ShelfSession
from sda_core.analysis.report.shelves import Priced, Reported
from sda_core.analysis.shelf.saved import SavedShelf
from sda_core.runs.shelves import Shelves


def saved_shelves(session: ShelfSession) -> dict[str, SavedShelf]:
    """Those that have this model's attributes."""
    saved, _ = Shelves(state.workspace()).read_all()
    return {name: own for name, own in saved.items() if own.fits(session.opened.model)}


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
        contents = "this shelf, its best line-up once found, and the model behind them"
        report_button(session.opened, contents, shelves=shelves)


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
