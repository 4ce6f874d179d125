"""Figures of what a model has learned."""

import pandas as pd
import plotly.graph_objects as go

from sda_core.charts.base import literal, row_figure
from sda_core.charts.palette import ACCENT, NEUTRAL, OPTIONS, faded


def mechanism_bars(mechanisms: pd.DataFrame, names: pd.Series) -> go.Figure:
    """Each dimension's influence, stacked by mechanism."""
    ranked = mechanisms.loc[mechanisms.sum(axis=1).sort_values(ascending=False).index]
    drawn = row_figure("share of influence on choices", len(ranked) + 1)
    colours = (ACCENT, *OPTIONS[:3], faded(NEUTRAL, 0.6))
    for (mechanism, share), colour in zip(ranked.items(), colours, strict=True):
        drawn.add_bar(
            x=share,
            y=names.map(literal)[ranked.index],
            name=mechanism,
            orientation="h",
            marker_color=colour,
            hovertemplate="%{x:.0%}",
        )
    drawn.update_layout(barmode="stack", legend_traceorder="normal")
    return drawn.update_xaxes(tickformat=".0%")


def set_strips(terms: pd.DataFrame, colours: dict[str, str], show_reference: bool) -> go.Figure:
    """One strip per dimension, from the table that `SetBrowser.strips` returns."""
    strips = terms.drop_duplicates("dimension")
    weighted = bool((strips["weight"].fillna(1) != 1).any())
    labels = {
        strip.dimension: literal(strip.name)
        + (f"<br>weight {strip.weight:.2f}" if weighted else "")
        for strip in strips.itertuples()
    }
    drawn = row_figure("worse ← value on the dimension → better", len(strips), row_height=50)
    drawn.update_yaxes(showgrid=True, categoryarray=list(labels.values()))
    if show_reference and strips["reference"].notna().any():
        drawn.add_scatter(
            x=strips["reference"],
            y=strips["dimension"].map(labels),
            name="reference point",
            mode="markers",
            marker={"symbol": "line-ns", "size": 26, "line": {"width": 3, "color": NEUTRAL}},
            hoverinfo="x+name",
        )
    for option, own in terms.groupby("option", sort=False):
        drawn.add_scatter(
            x=own["position"],
            y=own["dimension"].map(labels),
            name=literal(option),
            mode="markers",
            marker={"size": 15, "color": colours[str(option)], "opacity": 0.85},
            hoverinfo="x+name",
        )
    return drawn.update_xaxes(zeroline=False).update_layout(showlegend=len(colours) <= 12)
