"""Against these rivals, what should we offer, at what prices, and how sure is that?"""

import streamlit as st

from app import navigation, state
from app.shelf import editor, tabs
from app.shelf.best import best_tab
from app.shelf.reporting import offer_report
from app.shelf.session import shelf_session
from app.widgets.audience import pick_audience
from app.widgets.jobs import offer_refits
from app.widgets.layout import answer, cautions, contained, open_tab
from app.widgets.option_table import option_table
from app.widgets.price import choose_price
from app.widgets.run_picker import heading_with_run
from app.widgets.saved import keeping
from sda_core.analysis.scenarios.sentences import NOT_CAUSE
from sda_core.analysis.shelf.shelf import Shelf
from sda_core.runs.shelves import Shelves

opened = heading_with_run("Shelf")
session = shelf_session(opened, pick_audience(opened))
headline = st.container()
products, settings = st.columns([3, 2], gap="large")

with settings:
    session.set_brief(price=choose_price(opened))
    store, commands = Shelves(state.workspace()), "`sda shelf`, `sda best` and `sda report`"
    keeping(session, session.draft.name, store, commands, lambda saved: saved.fits(opened.model))

with products:
    with st.container(key="under_headline"):
        option_table(session, "product")
    editor.product_buttons(session)
    editor.reference_editor(session)
    with contained():
        cautions(session.ask(Shelf.cautions))

with headline, contained():
    answer(session.ask(Shelf.summary))

questions = {
    "Shares": tabs.shares_tab,
    "Best line-up": best_tab,
    "Price curve": tabs.curve_tab,
    "Worth in money": tabs.worth_tab,
    "Source of share": tabs.sources_tab,
    "Segments": tabs.segments_tab,
    "Compare": tabs.compare_tab,
}
open_tab(questions, "question", session)
st.caption(f"{session.shelf.intervals_cover} {NOT_CAUSE}")
if not session.shelf.population.uncertainty.is_95_percent:
    offer_refits(opened.run, "Add 95% intervals")
offer_report(session)
navigation.next_step("compare", "Next: check whether context matters, and which model is best")
