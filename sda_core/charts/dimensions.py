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
