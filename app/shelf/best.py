"""The search for the best line-up, and what it found."""

from functools import partial
from typing import get_args

import streamlit as st

from app.actions import action
from app.notices import refusals, tell
from app.shelf.brief_form import brief_form
from app.shelf.session import ShelfSession
from app.text import markdown
from app.typed import tie_choice
from app.widgets.downloads import downloads
from app.widgets.layout import cautions, contained
from sda_core.analysis.shelf import tables
from sda_core.analysis.shelf.best import Best
from sda_core.analysis.shelf.brief import Objective
from sda_core.analysis.shelf.search import written
from sda_core.analysis.shelf.space import Space


def best_tab(session: ShelfSession) -> None:
    form, result = st.columns([2, 3], gap="large")
    with form:
        brief_form(session)
    with result, contained():
        if not session.draft.brief.vary:
            st.info("Mark which products are yours. The rest are rivals, and stay as they are.")
            return
        _controls(session)
        if session.searching == session.question or session.lost_its_best:
            _search(session)
        if session.found:
            _result(session, session.found)


def _controls(session: ShelfSession) -> None:
    draft, run_id = session.draft, session.opened.run.id
    labels = {name: name for name in get_args(Objective)}
    if draft.costs.are_nothing:
        # Profit is then revenue, and it becomes profit again with the first cost.
        labels = {"profit": "revenue", "share": "share"}
    with st.container(horizontal=True, vertical_alignment="bottom"):
        objective = tie_choice(
            f"maximise_{run_id}",
            labels,
            draft.brief.maximise if draft.brief.maximise in labels else "profit",
            lambda name: session.set_brief(maximise=name),
            labels.__getitem__,
        )
        st.selectbox("Maximise", width=140, **objective)
        action("Find the best line-up", run_id, session.start_search, type="primary")
    if not session.found:
        size = Space(session.shelf, draft.brief, draft.costs).size
        st.caption(f"Line-ups to choose from: {written(size)}.")


def _search(session: ShelfSession) -> None:
    """Any click ends this run of the page, and so the search. It begins again unless cancelled."""
    question, draft = session.question, session.draft

    def cancel() -> None:
        session.searching = None
        session.searched = session.searched if session.best else None
        tell("The search was cancelled.")

    with st.container(horizontal=True, vertical_alignment="bottom"):
        bar = st.progress(0.0, "Searching")
        action("Cancel", (session.opened.run.id, "search"), cancel)
    with refusals():
        best = session.shelf.best_for(
            draft.brief, draft.costs, on_progress=partial(bar.progress, text="Searching")
        )
        bar.progress(1.0, "Estimating the gain")
        best.summary()
        best.context(partial(bar.progress, text="Searching again, without context effects"))
        session.best, session.searched = best, question
    session.searching = None
    session.searched = session.searched if session.best else None
    st.rerun()


def _result(session: ShelfSession, best: Best) -> None:
    shares = session.remember(("best", session.question), best.shares)
    st.container(key="recommendation", border=True).markdown(markdown(best.summary()))
    st.dataframe(tables.described(best.shelf, shares, best.space.own))
    cautions(best.cautions())
    with st.container(horizontal=True, vertical_alignment="center"):
        if best.changes:
            adopted = session.draft.adopting(session.opened.model, best.products)
            adopt = partial(session.replace_draft, adopted, "The best line-up is on the shelf.")
            action("Put it on the shelf", session.question, adopt)
        downloads(best.products.join(shares, how="right"), "best-line-up")
    st.caption(markdown(f"{best.how_found()} Rivals are taken to stand still."))
    st.subheader("What context is worth", anchor=False)
    st.markdown(markdown(best.context().summary()))
    if len(others := tables.alternatives(best)):
        st.subheader("The next best", anchor=False)
        st.table(others.map(markdown))
