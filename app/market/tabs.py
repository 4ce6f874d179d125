"""Questions about the market, as the scenario leaves it."""

import pandas as pd
import streamlit as st

from app import navigation, state
from app.market.rules import HOW, ask_value
from app.market.session import MarketSession
from app.text import markdown
from app.widgets.downloads import downloads
from app.widgets.layout import cautions, chart, nothing_to_show
from app.widgets.money import show_price_curve, show_worth
from app.widgets.share_bars import share_bars
from sda_core.analysis.edits import Cell
from sda_core.analysis.inference.contrast import Contrasts
from sda_core.analysis.market.market import Market
from sda_core.analysis.market.sentences import elasticity_cautions
from sda_core.analysis.scenarios.groups import OTHERS
from sda_core.analysis.scenarios.tables import readable
from sda_core.charts import market as charts
from sda_core.choices.encoding.attributes import Amount
from sda_core.runs.scenarios import Scenarios

WAYS = {1.0: "no to yes", -1.0: "yes to no"}
NO_PRICE = "This needs a price. Choose which attribute it is, under the rules."


def shares_tab(session: MarketSession) -> None:
    outcome = session.outcome
    shares = outcome.shares()
    market = session.markets.whole
    st.html(share_bars(shares, market.model, session.colours, band=market.uncertainty.heading))
    cautions(outcome.cautions())
    if session.scenario.price:
        st.markdown(markdown(outcome.revenue_summary()))
    changes = [] if session.played.rules else ["after", "change", "revenue_change"]
    st.dataframe(readable(shares.drop(columns=changes, errors="ignore")))
    downloads(shares, "market-shares")


def segments_tab(session: MarketSession) -> None:
    columns = session.markets.whole.segment_columns
    if not columns:
        nothing_to_show("Segments need a column about the chooser, and this data has none.")
        return
    column = st.selectbox("Segments of", columns)
    table = session.outcome.by_segment(column)
    if session.played.rules:
        chart(charts.grouped_bars(table, session.opened.model.roles.label(column), session.colours))
    st.dataframe(readable(table))
    downloads(table, "segments")


def flows_tab(session: MarketSession) -> None:
    flows = session.outcome.flows()
    if flows.empty:
        st.info("No share moves yet. Add a rule to see who gains from whom.")
        return
    chart(charts.flow_bars(flows, session.colours))
    st.caption(
        "Net flows: in each set, a loser's loss goes to the gainers in proportion to their gains."
    )
    downloads(flows, "flows")


def elasticities_tab(session: MarketSession) -> None:
    names = [amount.name for amount in session.opened.model.columns.quantities]
    if not names:
        nothing_to_show("Elasticities need a numeric attribute, and the model has none.")
        return
    price = session.scenario.price
    name = st.selectbox("Elasticities of", names, names.index(price) if price in names else 0)
    table = session.markets.ask(Market.elasticities, name, session.by, session.played)
    chart(charts.elasticity_grid(table, name))
    cautions(elasticity_cautions(session.opened.model, table, name))
    downloads(table, "elasticities")


def willingness_tab(session: MarketSession) -> None:
    model, price = session.opened.model, session.scenario.price
    if price is None:
        nothing_to_show(NO_PRICE)
        return
    amounts_first = (*model.columns.amounts, *model.columns.attributes)
    others = {a.name: a for a in amounts_first if a.name not in (price, model.roles.position)}
    if not others:
        nothing_to_show("Willingness to pay needs an attribute besides the price.")
        return
    controls = st.columns(3)
    attribute = others[controls[0].selectbox("For a change in", list(others))]
    change: Cell
    base = None
    if not isinstance(attribute, Amount):
        base = controls[1].selectbox("From", attribute.levels)
        change = controls[2].selectbox("To", [each for each in attribute.levels if each != base])
    elif attribute.is_yes_or_no:
        change = controls[1].selectbox("From", WAYS, format_func=WAYS.__getitem__)
    else:
        step = Contrasts(model, session.everyone.population.menus).default_change(attribute.name)
        with controls[1]:
            change = ask_value(attribute, "Of", float(step))
    worth = session.markets.ask(
        Market.willingness_to_pay, attribute.name, change, price, session.played, base
    )
    show_worth(
        worth,
        model.roles.label(price),
        "The price rise that, made with the change, leaves the total share where it was. One"
        " option in each set takes both, and never one whose price is zero.",
    )


def best_price_tab(session: MarketSession) -> None:
    model, price = session.opened.model, session.scenario.price
    if price is None:
        nothing_to_show(NO_PRICE)
        return
    controls = st.columns([3, 4, 2, 2, 2])
    # Where results go by a column such as the brand, options' labels are only positions.
    names = session.outcome.shares().index if session.by else session.outcome.options
    option = controls[0].selectbox(
        "Price", [name for name in names if name not in (model.roles.none, OTHERS)]
    )
    how = controls[1].selectbox("Move it", ["percent", "to"], format_func=HOW.__getitem__)
    known = model.columns.attribute(price)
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
    prices = session.markets.ask(
        Market.best_price, option, price, between, how, cost, session.played, session.by
    )
    show_price_curve(prices, model.roles.label(price), 0 if how == "percent" else None)
    navigation.next_step("shelf", "To price several named products together, use Shelf")


def compare_tab(session: MarketSession) -> None:
    saved, _ = Scenarios(state.workspace()).read_all()
    fitting = [name for name, scenario in saved.items() if session.everyone.can_run(scenario)]
    if not fitting:
        st.info("Save scenarios for this data to see them side by side.")
        return
    if names := st.multiselect("Scenarios", fitting, fitting[:4]):
        table: pd.DataFrame = session.markets.ask(
            Market.compare, [session.as_played(saved[name]) for name in names], session.by
        )
        colours = session.opened.colours(table.index.unique("option").tolist())
        chart(charts.grouped_bars(table, "scenario", colours))
        st.dataframe(readable(table))
        downloads(table, "scenarios")
