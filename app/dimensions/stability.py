"""Whether the dimensions come back when the model is refitted."""

import streamlit as st

from app import state
from app.widgets.downloads import number, show_table
from app.widgets.jobs import offer_refits

COLUMNS = {
    "name": "Name",
    "stable": "Stable",
    "recurs": number("Comes back in", "percent", "The share of refits that found it again."),
    "correlation": number("Likeness", meaning="Its median correlation with its best match."),
    "influence_low": number("Influence from", "percent"),
    "influence_high": number("to", "percent"),
    "loss_aversion_low": number("Loss aversion from", "%.1f"),
    "loss_aversion_high": number("to", "%.1f"),
    "reference_low": number("Reference from", "%.1f"),
    "reference_high": number("to", "%.1f"),
}


def stability_tab(opened: state.Opened) -> None:
    found = opened.stability
    if found is not None:
        st.write(f"{found.summary()} Read an unstable one as a way to fit, not as a finding.")
        table = opened.dimensions.overview()[["name"]].join(found.table())
        show_table(table.dropna(axis=1, how="all"), "stability", COLUMNS, decimals=2)
        st.caption(
            "Ranges span the middle 80% of the refits in which a dimension came back."
            " Half the people support fewer dimensions than all of them, so the test is strict."
        )
    else:
        st.write(
            "Would other people have given the same dimensions? Refitting the model will tell."
        )
        offer_refits(opened.run, "Check stability")
