"""All the dimensions at a glance, for a model whose dimensions have no intervals."""

import streamlit as st

from app import state
from app.dimensions import ensemble
from app.dimensions.renaming import rename
from app.text import markdown
from app.widgets.downloads import number, show_table
from app.widgets.layout import chart
from sda_core.charts.dimensions import influence_bars

COLUMNS = {
    "dimension": "",
    "name": "Name",
    "rewards": st.column_config.TextColumn("What it rewards", width="large"),
    "influence": number("Influence", "percent", "Its share of all movement in the options' odds."),
    "loss_aversion": number("Loss aversion", "%.1f", "A typical loss against an equal gain."),
    "reference": number("Reference", "%.1f", "0 is the set's worst option, and 1 its best."),
    "weight": number("Mean weight", "%.1f", "Log-odds per unit of value, as it is felt."),
    "strength": None,
}
NEGLIGIBLE_STRENGTH = 0.05


def overview_tab(opened: state.Opened) -> None:
    overview = opened.dimensions.overview()
    if overview["strength"].sum() < NEGLIGIBLE_STRENGTH:
        st.warning("No dimension moves the odds by much: the model found little in these choices.")
    stability = opened.stability
    stable = None if stability is None else stability.table()
    bars, names = st.columns([3, 1], gap="large")
    with bars:
        if opened.model.offers.mechanisms:
            overview = overview.drop(columns="weight").sort_values("influence", ascending=False)
            ensemble.mechanisms(opened, stable)
        else:
            chart(influence_bars(overview, stable))
    with names:
        if opened.model.offers.mechanisms:
            st.caption(ensemble.MECHANISMS)
        elif stability is not None:
            st.caption(f"{stability.summary()} Whiskers show how influence varied among them.")
        rename(opened)
    show_table(overview.dropna(axis=1, how="all"), "dimensions", COLUMNS, decimals=2)
    if sentence := opened.dimensions.none_summary():
        st.markdown(markdown(f"{sentence} It has no place on a dimension."))
