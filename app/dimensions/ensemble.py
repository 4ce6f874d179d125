"""An ensemble has hundreds of terms, so it is read by attribute and by mechanism."""

import pandas as pd
import streamlit as st

from app import state
from app.widgets.downloads import downloads
from app.widgets.layout import chart
from sda_core.charts import dimensions as charts

MECHANISMS = (
    "An attribute acts through its **own value**; its gaps to the set's **reference points**;"
    " **weights** that the set shifts; **the chooser**; and the option's **other attributes**."
    " Each gets only what the earlier ones cannot explain. Noise is spread over them all, so ask"
    " Compare whether context really matters."
)


def mechanisms(opened: state.Opened, stability: pd.DataFrame | None) -> None:
    table, names = opened.dimensions.mechanisms(), opened.dimensions.overview()["name"]
    chart(charts.mechanism_bars(table, names, stability))
    downloads(table.rename(names.to_dict()), "mechanisms")


def one_attribute(opened: state.Opened, dimension: int) -> None:
    views, name = opened.dimensions, opened.model.encoding.attributes[dimension - 1].name
    label = opened.model.roles.label(name)
    alone, in_its_set = st.columns(2, gap="large")
    with alone:
        st.subheader("Its own value", anchor=False)
        st.caption("What it adds to the log-odds, on average over sets and choosers.")
        curve = views.value_curves(dimension)
        curve = curve[(curve["attribute"] == name) & curve["usual"]]
        chart(charts.value_curve(curve, label))
        downloads(curve, "value-curve")
    with in_its_set:
        st.subheader("Its place in the set", anchor=False)
        effect = views.reference_effect(dimension)
        if effect.empty:
            st.caption("A category has no reference point on a line.")
            return
        st.caption("What reference points add to that, with the middle 80% of options.")
        chart(charts.gap_curve(effect, label))
        downloads(effect, "reference-effect")
