"""What happens to shares and revenue across all sets?"""

from dataclasses import replace
from functools import partial

import streamlit as st

from app import navigation, state
from app.market import rules, tabs
from app.market.session import MarketSession, market_session
from app.text import markdown
from app.widgets.jobs import offer_refits
from app.widgets.layout import answer, open_tab
from app.widgets.price import choose_price
from app.widgets.run_picker import heading_with_run
from sda_core.analysis.edits import NOT_CAUSE
from sda_core.analysis.market.market import Market
from sda_core.analysis.report.build import report
from sda_core.runs.comparisons import Comparisons
from sda_core.runs.library import Library
from sda_core.runs.refits import stored_stability
from sda_core.runs.scenarios import Scenarios
from sda_core.runs.workspace import Workspace


def write_report(session: MarketSession, market: Market, workspace: Workspace) -> str:
    """The scenario on screen, and every saved one that suits this data."""
    run, opened = session.opened.run, session.opened
    saved, _ = Scenarios(workspace).read_all()
    scenarios = [kept for kept in saved.values() if market.can_run(kept)]
    if session.scenario.rules and session.scenario not in scenarios:
        scenarios.insert(0, replace(session.scenario, name="Unsaved scenario"))
    return report(
        opened.model,
        opened.data,
        scenarios,
        title=Library(workspace).title_of(run),
        test=run.request.settings.split(opened.data)[1],
        refits=market.refits,
        stability=stored_stability(run),
        verdict=Comparisons(workspace).verdict_on(opened.data),
    )


opened = heading_with_run("Market")
session = market_session(opened)
headline = st.container()
building, result = st.columns([2, 3], gap="large")

with building:
    listed, form, settings = st.container(), st.container(), st.columns(2)
    with settings[0]:
        session.scenario = replace(session.scenario, price=choose_price(opened))
    kinds = [a.name for a in opened.model.columns.attributes if a.kind == "category"]
    session.by = settings[1].selectbox(
        "Report by",
        [None, *(name for name in kinds if name != opened.model.roles.item)],
        format_func=lambda name: name or "option",
    )
    with listed:
        rules.rule_list(session)
        if session.problem:
            st.error(markdown(session.problem))
            session.problem = ""
    with form:
        rules.rule_form(session)
    rules.keeping(session)

with headline:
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
    st.download_button(
        "Download a report",
        partial(write_report, session, market, state.workspace()),
        "report.html",
        on_click="ignore",
        help="One HTML file that opens offline: data, fit, dimensions, scenarios, caveats and, once"
        " Compare has given it, the verdict on context.",
    )
navigation.next_step("compare", "Next: check whether context matters, and which model is best")
