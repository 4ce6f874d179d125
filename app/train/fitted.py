"""A run's fitted shares, beside the observed ones."""

import streamlit as st

from app.state import Opened
from app.text import markdown
from app.widgets.downloads import show_table
from app.widgets.layout import chart
from sda_core.analysis.fitted_shares import summary
from sda_core.charts.observed import fitted_figure


def fitted_against_observed(opened: Opened) -> None:
    with st.spinner("Scoring every set"):
        found = opened.fitted_shares
    column = st.radio(
        "Shares by",
        [*found.groupings, None],
        format_func=lambda name: "recurring menu" if name is None else markdown(name),
        horizontal=True,
        key=f"shares_by_{opened.run.id}",
    )
    table = found.by_menu() if column is None else found.by_option(column)
    st.markdown(markdown(summary(table)))
    if len(table):
        chart(fitted_figure(table), key="fitted_shares")
        with st.expander("The figures"):
            show_table(table, "fitted-shares", decimals=3)
