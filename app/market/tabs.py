"""Questions about the market, as the scenario leaves it."""

import pandas as pd
import streamlit as st

from app import state
from app.market.rules import HOW, ask_value
from app.market.session import Plan
from app.text import markdown
from app.widgets.downloads import downloads
from app.widgets.layout import cautions, chart
from app.widgets.share_bars import share_bars
from sda_core.analysis.market.market import Market
from sda_core.analysis.market.tables import readable
from sda_core.charts import market as charts
from sda_core.choices.encoding.attributes import Amount
from sda_core.errors import SdaError
from sda_core.runs.scenarios import Scenarios


def shares_tab(plan: Plan) -> None:
    outcome = plan.outcome
    shares = outcome.shares()
    market = plan.markets.whole
    is_band = market.model.members and not market.refits
    st.html(share_bars(shares, plan.colours, interval="band" if is_band else "95% interval"))
    cautions(outcome.cautions())
    if plan.scenario.price:
        st.markdown(markdown(outcome.revenue_summary()))
    st.dataframe(readable(shares))
    downloads(shares, "market-shares")
    _note_sample(plan, market)


def segments_tab(plan: Plan) -> None:
    columns = plan.markets.whole.segment_columns
    if not columns:
        raise SdaError("Segments need a column that describes the chooser, and this data has none.")
    column = st.selectbox("Segments of", columns)
    table = plan.outcome.by_segment(column)
    if plan.scenario.rules:
        chart(charts.grouped_changes(table, plan.opened.model.roles.label(column), plan.colours))
    st.dataframe(readable(table))
    downloads(table, "segments")


def flows_tab(plan: Plan) -> None:
    flows = plan.outcome.flows()
    if flows.empty:
        st.info("No share moves yet. Add a rule to see who gains from whom.")
        return
    chart(charts.flow_bars(flows, plan.colours))
    st.caption(
        "Net flows: in each set, a loser's loss goes to the gainers in proportion to their gains."
    )
    downloads(flows, "flows")


def elasticities_tab(plan: Plan) -> None:
    names = [amount.name for amount in plan.opened.model.encoding.amounts]
    if not names:
        raise SdaError("Elasticities need a numeric attribute, and the model has none.")
    name = st.selectbox("Elasticities of", names, names.index(plan.scenario.price or names[0]))
    table = plan.markets.ask("quick", Market.elasticities, name, plan.by, plan.scenario)
    chart(charts.elasticity_grid(table, name))
    downloads(table, "elasticities")
    _note_sample(plan, plan.markets.quick)


def willingness_tab(plan: Plan) -> None:
    model, price = plan.opened.model, _price(plan)
    amounts_first = (*model.encoding.amounts, *model.encoding.attributes)
    others = {a.name: a for a in amounts_first if a.name != price}
    if not others:
        raise SdaError("Willingness to pay needs an attribute besides the price.")
    left, right = st.columns(2)
    attribute = others[left.selectbox("For a change in", list(others))]
    is_amount = isinstance(attribute, Amount)
    with right:
        better = -1.0 if model.roles.direction(attribute.name) < 0 else 1.0
        change = ask_value(attribute, "Of" if is_amount else "To", better)
    found = plan.markets.ask(
        "quick", Market.willingness_to_pay, attribute.name, change, price, plan.scenario
    )
    st.markdown(markdown(found.summary()))
    chart(charts.willingness_histogram(found.by_set, model.roles.label(price)))
    st.caption(
        "The price rise that would leave an option's share as it was. One option per set is tried."
    )
    downloads(found.by_set, "willingness-to-pay")
    _note_sample(plan, plan.markets.quick)


def best_price_tab(plan: Plan) -> None:
    model, price = plan.opened.model, _price(plan)
    controls = st.columns([3, 4, 2, 2, 2])
    option = controls[0].selectbox(
        "Price", [o for o in plan.outcome.options if o != model.roles.none]
    )
    how = controls[1].selectbox("Move it", ["percent", "to"], format_func=HOW.__getitem__)
    known = model.encoding.attribute(price)
    ends = (
        (known.knots[0], known.knots[-1])
        if how == "to" and isinstance(known, Amount)
        else (-50.0, 50.0)
    )
    between = tuple(
        column.number_input(label, value=end, step=5.0, format="%g")
        for column, label, end in zip(controls[2:], ("From", "Up to"), ends, strict=False)
    )
    cost = controls[4].number_input("Unit cost", value=0.0, step=1.0, format="%g")
    found = plan.markets.ask(
        "quick", Market.best_price, option, price, between, how, cost, plan.scenario
    )
    st.markdown(markdown(found.summary()))
    label = f"change in {price} (%)" if how == "percent" else model.roles.label(price)
    chart(charts.profit_curve(found.curve, found.setting, label, found.earnings))
    cautions(found.cautions)
    downloads(found.curve, "best-price")
    _note_sample(plan, plan.markets.quick)


def compare_tab(plan: Plan) -> None:
    saved, _ = Scenarios(state.workspace()).read_all()
    fitting = [name for name, scenario in saved.items() if plan.markets.whole.can_run(scenario)]
    if not fitting:
        st.info("Save scenarios for this data to see them side by side.")
        return
    if names := st.multiselect("Scenarios", fitting, fitting[:4]):
        table: pd.DataFrame = plan.markets.ask(
            "whole", Market.compare, [saved[n] for n in names], plan.by
        )
        colours = plan.opened.colours(table.index.unique("option").tolist())
        chart(charts.grouped_changes(table, "scenario", colours))
        st.dataframe(readable(table))
        downloads(table, "scenarios")


def _price(plan: Plan) -> str:
    if plan.scenario.price is None:
        raise SdaError("This needs a price. Choose which attribute it is, under the rules.")
    return plan.scenario.price


def _note_sample(plan: Plan, market: Market) -> None:
    if len(market.data) < len(plan.opened.data):
        st.caption(
            f"From a random sample of {len(market.data):,} of {len(plan.opened.data):,} sets."
        )
