"""All the dimensions at a glance, and their names."""

import streamlit as st

from app import state
from app.dimensions import ensemble
from app.text import markdown
from app.widgets.downloads import number, show_table
from app.widgets.layout import chart
from sda_core.charts.dimensions import influence_bars
from sda_core.errors import SdaError
from sda_core.runs.refits import stored_stability

COLUMNS = {
    "dimension": "",
    "name": "Name",
    "rewards": st.column_config.TextColumn("What it rewards", width="large"),
    "influence": number("Influence", "percent", "Its share of all movement in the options' odds."),
    "loss_aversion": number("Loss aversion", meaning="A typical loss against an equal gain."),
    "reference": number("Reference", meaning="0 is the set's worst option, and 1 its best."),
    "weight": number("Mean weight", meaning="Log-odds per unit of value, as it is felt."),
    "strength": None,
}
NEGLIGIBLE_STRENGTH = 0.05


def overview_tab(opened: state.Opened) -> None:
    overview = opened.dimensions.overview()
    if overview["strength"].sum() < NEGLIGIBLE_STRENGTH:
        st.warning("No dimension moves the odds by much: the model found little in these choices.")
    stability = stored_stability(opened.run)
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
        with st.popover("Rename the dimensions"):
            _rename(opened)
    show_table(overview.dropna(axis=1, how="all"), "dimensions", COLUMNS)


def _rename(opened: state.Opened) -> None:
    with st.form(f"names_{opened.run.id}", border=False):
        names = {
            int(number): st.text_input(
                f"Dimension {number}", opened.model.names.get(int(number), ""), placeholder=name
            )
            for number, name in enumerate(opened.dimensions.overview()["name"], 1)
        }
        if st.form_submit_button("Keep these names", type="primary"):
            try:
                state.workspace().name_dimensions(opened.run, names)
                st.rerun()
            except SdaError as error:
                st.error(markdown(error))
