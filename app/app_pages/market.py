"""What happens to shares and revenue across all sets?"""

from dataclasses import replace
from functools import partial

import streamlit as st

from app import navigation, state
from app.market import rules, tabs
from app.market.session import Plan, current_plan
from app.text import markdown
from app.widgets.jobs import offer_refits
from app.widgets.layout import answer, open_tab
from app.widgets.price import choose_price
from app.widgets.run_picker import heading_with_run
from sda_core.analysis.edits import NOT_CAUSE
from sda_core.analysis.market.market import Market
from sda_core.analysis.report.build import report
from sda_core.runs.comparisons import Comparisons
from sda_core.runs.refits import stored_stability
from sda_core.runs.scenarios import Scenarios
from sda_core.runs.workspace import Workspace


def write_report(plan: Plan, market: Market, workspace: Workspace) -> str:
    """The scenario on screen, and every saved one that suits this data."""
    run, opened = plan.opened.run, plan.opened
    saved, _ = Scenarios(workspace).read_all()
    scenarios = [kept for kept in saved.values() if market.can_run(kept)]
    if plan.scenario.rules and plan.scenario not in scenarios:
        scenarios.insert(0, replace(plan.scenario, name="Unsaved scenario"))
    return report(
        opened.model,
        opened.data,
        scenarios,
        title=run.request.dataset,
        test=run.request.settings.split(opened.data)[1],
        refits=market.refits,
        stability=stored_stability(run),
        verdict=Comparisons(workspace).verdict_on(run.request.dataset, opened.data),
    )


opened = heading_with_run("Market")
plan = current_plan(opened)
headline = st.container()
building, result = st.columns([2, 3], gap="large")

with building:
    listed, form, settings = st.container(), st.container(), st.columns(2)
    with settings[0]:
        plan.scenario = replace(plan.scenario, price=choose_price(opened))
    kinds = [a.name for a in opened.model.encoding.attributes if a.kind == "category"]
    plan.by = settings[1].selectbox(
        "Report by",
        [None, *(name for name in kinds if name != opened.model.roles.item)],
        format_func=lambda name: name or "option",
    )
    with listed:
        rules.rule_list(plan)
        if plan.problem:
            st.error(markdown(plan.problem))
            plan.problem = ""
    with form:
        rules.rule_form(plan)
    rules.keeping(plan)

with headline:
    answer(plan.outcome.summary())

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
    open_tab(questions, "ask", plan)
    market = plan.markets.whole
    st.caption(f"{market.intervals_cover} {NOT_CAUSE}")
    if not market.refits:
        offer_refits(opened.run, "Add model uncertainty")
    st.download_button(
        "Download a report",
        partial(write_report, plan, market, state.workspace()),
        "report.html",
        on_click="ignore",
        help="One HTML file that opens offline: data, fit, dimensions, scenarios, caveats and, once"
        " Compare has given it, the verdict on context.",
    )
navigation.next_step("compare", "Next: check whether context matters, and which model is best")
