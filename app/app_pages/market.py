"""What happens to shares and revenue across all sets?"""

from dataclasses import replace

import streamlit as st

from app import navigation, state
from app.market import rules, tabs
from app.market.reporting import offer_report
from app.market.session import market_session
from app.typed import tie_choice
from app.widgets.audience import pick_audience
from app.widgets.jobs import offer_refits
from app.widgets.layout import answer, contained, open_tab
from app.widgets.price import choose_price
from app.widgets.run_picker import heading_with_run
from app.widgets.saved import keeping
from sda_core.analysis.scenarios.sentences import NOT_CAUSE
from sda_core.runs.scenarios import Scenarios

opened = heading_with_run("Market")
session = market_session(opened, pick_audience(opened))
headline = st.container()
building, result = st.columns([2, 3], gap="large")

with building:
    listed, form, settings = st.container(), st.container(), st.columns(2)
    with settings[0]:
        session.scenario = replace(session.scenario, price=choose_price(opened))
    kinds = [a.name for a in opened.model.columns.attributes if a.kind == "category"]
    # A scenario's file may name any column. The empty text stands for the options themselves.
    columns = ["", *(name for name in kinds if name != opened.model.roles.item), session.by or ""]
    settings[1].selectbox(
        "Report by",
        **tie_choice(
            f"by_{opened.run.id}",
            dict.fromkeys(columns),
            session.by or "",
            lambda name: session.report_by(name or None),
            lambda name: name or "option",
        ),
    )
    with listed:
        rules.rule_list(session)
    with form, contained():
        rules.rule_form(session)
    commands = "`sda simulate` and `sda report`"
    keeping(session, session.scenario.name, Scenarios(state.workspace()), commands)

with headline, contained():
    answer(session.outcome.summary())

with result:
    questions = {
        "Shares": tabs.shares_tab,
        "Segments": tabs.segments_tab,
        "Who gains": tabs.flows_tab,
        "Elasticities": tabs.elasticities_tab,
        "Willingness to pay": tabs.willingness_tab,
        "Best price": tabs.best_price_tab,
        "Compare": tabs.compare_tab,
    }
    open_tab(questions, "ask", session)
    market = session.markets.whole
    st.caption(f"{market.intervals_cover} {NOT_CAUSE}")
    if not market.uncertainty.is_95_percent:
        offer_refits(opened.run, "Add 95% intervals")
    offer_report(session)
navigation.next_step("shelf", "Next: put named products on a shelf, and find the best line-up")
