"""Figures of one edited set."""

from collections.abc import Mapping

import pandas as pd
import plotly.graph_objects as go

from sda_core.charts.base import figure, literal, row_figure, shade_beyond
from sda_core.charts.palette import GAIN, LOSS, NEUTRAL

POINTS = "change in share (points)"


def signed_bars(amounts: pd.Series, title: str, scale: float = 1.0) -> go.Figure:
    """One bar per label, in the gain or the loss colour."""
    drawn = row_figure(title, len(amounts), row_height=30)
    drawn.add_bar(
        x=(amounts * scale).round(10),
        y=[literal(label) for label in amounts.index],
        orientation="h",
        marker_color=[GAIN if amount >= 0 else LOSS for amount in amounts],
        texttemplate="%{x:+.2f}",
        cliponaxis=False,
        hoverinfo="skip",
    )
    reach = 1.25 * max(float(amounts.abs().max()) * scale, 0.01)
    return drawn.update_xaxes(range=[-reach, reach], zeroline=True, zerolinecolor=NEUTRAL)


def contribution_bars(contributions: pd.DataFrame, colours: Mapping[str, str]) -> go.Figure:
    """`contributions` has a row per dimension and a column per option."""
    drawn = row_figure(
        "contribution to the score", len(contributions), 14 + 10 * contributions.shape[1]
    )
    names = [literal(name) for name in contributions.index]
    for option, own in contributions.items():
        colour = colours[str(option)]
        drawn.add_bar(x=own, y=names, name=literal(option), orientation="h", marker_color=colour)
    return drawn.update_traces(hovertemplate="%{x:+.2f}")


def sweep_curves(
    sweep: pd.DataFrame, measure: str, label: str, now: float, colours: Mapping[str, str]
) -> go.Figure:
    is_share = measure == "share"
    drawn = figure(label, "share" if is_share else "revenue per choice")
    for option, own in sweep.groupby("option", sort=False):
        line = {"color": colours[str(option)], "width": 3}
        drawn.add_scatter(
            x=own["value"], y=own[measure], name=literal(option), mode="lines", line=line
        )
    values = sweep.drop_duplicates("value")
    shade_beyond(drawn, values["value"], values["beyond"])
    if pd.notna(now):
        drawn.add_vline(now, line={"color": NEUTRAL, "dash": "dot"}, annotation_text="now")
    drawn.update_layout(showlegend=sweep["option"].nunique() <= 12)
    return drawn.update_yaxes(tickformat=".0%" if is_share else None, rangemode="tozero")
