"""One dimension: its attributes, its curve, its reference point and its weight."""

import pandas as pd
import streamlit as st

from app import state
from app.dimensions import ensemble
from app.text import markdown
from app.widgets.downloads import downloads, number, show_table
from app.widgets.layout import chart
from sda_core.charts import dimensions as charts

CURVES_SHOWN = 3
EITHER_WAY = "This model's weights can be negative, so better and worse can change places."


def detail_tab(opened: state.Opened) -> None:
    overview = opened.dimensions.overview()
    picker, sentence = st.columns([1, 2], vertical_alignment="center")
    dimension: int = picker.selectbox(
        "Dimension",
        overview["influence"].sort_values(ascending=False, kind="stable").index.tolist(),
        format_func=lambda number: f"{number}. {overview['name'][number]}",
        label_visibility="collapsed",
    )
    stability = opened.stability
    unstable = stability is not None and not stability.table()["stable"][dimension]
    doubt = " :orange-badge[Unstable: it does not come back reliably in refits]" if unstable else ""
    sentence.markdown(markdown(overview["rewards"][dimension]) + doubt)

    if opened.model.offers.mechanisms:
        ensemble.one_attribute(opened, dimension)
        return
    _made_of(opened, dimension)
    row = overview.loc[[dimension]].iloc[0]
    if dimension - 1 in opened.model.scorer.compared:
        curve, reference = st.columns(2, gap="large")
        with curve:
            _curve(opened, dimension, row)
        with reference:
            _reference(opened, dimension, row)
    _weight(opened, dimension, overview)
    if opened.model.offers.values_on_a_line and opened.model.offers.positive_weights:
        st.subheader("The best and worst real options", anchor=False)
        value = {"value on the dimension": number("Value")}
        show_table(opened.dimensions.extremes(dimension), "best-and-worst", value)


def _made_of(opened: state.Opened, dimension: int) -> None:
    attributes = opened.dimensions.attributes(dimension)
    shares, *panels = st.columns(1 + CURVES_SHOWN)
    with shares:
        chart(charts.attribute_bars(attributes.head(6)))
    curves = opened.dimensions.value_curves(dimension)
    if curves.empty:
        panels[0].caption("This model's values are vectors, so they cannot be drawn on a line.")
        return
    bands = opened.stability
    if bands is not None and len(band := bands.curve_band(dimension)):
        curves = curves.join(band)
    usual = curves[curves["usual"]]
    heights = usual.filter(["value", "low", "high"]).fillna(0).to_numpy(dtype=float)
    reach = (1.1 * heights.min() - 0.05, 1.1 * heights.max() + 0.05)
    main = attributes["attribute"].tolist()
    if len(main) > CURVES_SHOWN:
        main = st.multiselect("Attributes to draw", main, main[:CURVES_SHOWN], max_selections=3)
    for panel, name in zip(panels, main, strict=False):
        with panel:
            curve = usual[usual["attribute"] == name]
            chart(charts.value_curve(curve, opened.model.roles.label(name), reach))
    downloads(curves, "value-curves")


def _curve(opened: state.Opened, dimension: int, row: pd.Series) -> None:
    st.subheader("Gains and losses", anchor=False, help=r"The curve $\mu$.")
    if not opened.model.offers.gain_loss_curve:
        st.caption("This model has no gain/loss curve: a loss counts as much as a gain.")
        return
    if not opened.model.offers.positive_weights:
        st.caption(EITHER_WAY)
        return
    st.caption(f"A typical loss is felt {row['loss_aversion']:.1f} times as much as an equal gain.")
    curve = opened.dimensions.gain_loss_curve(dimension)
    chart(charts.gain_loss_curve(curve))
    downloads(curve, "gain-loss-curve")


def _reference(opened: state.Opened, dimension: int, row: pd.Series) -> None:
    st.subheader("The reference point", anchor=False, help="$r(s)$")
    if not opened.model.offers.reference_points:
        st.caption("This model has no reference point on a line.")
        return
    if not opened.model.offers.positive_weights:
        st.caption(EITHER_WAY)
        return
    st.caption(
        f"On average it lies {row['reference']:.0%} of the way from a set's worst to its best."
    )
    positions = opened.dimensions.reference_positions(dimension)
    chart(charts.reference_histogram(positions))
    downloads(positions, "reference-points")


def _weight(opened: state.Opened, dimension: int, overview: pd.DataFrame) -> None:
    st.subheader("The weight", anchor=False, help="$w(s)$")
    model, views = opened.model, opened.dimensions
    if not model.offers.set_weights:
        st.caption("This model's weights are the same in every set.")
        return
    st.caption(
        "The mean in the data's own sets, with the middle 80% of them. A pattern, not a cause."
    )
    by_size, by_spread, by_chooser = st.columns(3, gap="large")
    with by_size:
        st.selectbox("By", ["set size"], disabled=True)
        if len(trend := views.weight_by_size(dimension)) > 1:
            _trend(trend, "options in the set", "size")
        else:
            st.caption("These sets are all of one size.")
    if model.offers.values_on_a_line:
        with by_spread:
            names = overview["name"].to_dict()
            of = st.selectbox("By the spread of", list(names), dimension - 1, names.__getitem__)
            _trend(
                views.weight_by_spread(dimension, int(str(of))), "best less worst value", "spread"
            )
    if model.encoding.context:
        with by_chooser:
            name = st.selectbox(
                "By the chooser's", [trait.name for trait in model.encoding.context]
            )
            _trend(views.weight_by_context(dimension, name), model.roles.label(name), "chooser")


def _trend(trend: pd.DataFrame, label: str, name: str) -> None:
    chart(charts.weight_trend(trend, label), key=f"weight_by_{name}")
    downloads(trend, f"weight-by-{name}")
