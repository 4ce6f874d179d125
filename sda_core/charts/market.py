"""Figures of a whole market."""

from collections.abc import Mapping
from math import isfinite

import pandas as pd
import plotly.graph_objects as go

from sda_core.charts.base import add_band, figure, literal, row_figure, shade_beyond
from sda_core.charts.palette import ACCENT, GAIN, LOSS, NEUTRAL, PALE
from sda_core.wording import interval


def grouped_changes(table: pd.DataFrame, label: str, colours: Mapping[str, str]) -> go.Figure:
    """Changes in share with their intervals. The index is (segment or scenario, option)."""
    drawn = figure(label, "change in share (points)", height=300).update_xaxes(type="category")
    for option, own in table.groupby("option", sort=False):
        drawn.add_bar(
            x=[literal(name) for name in own.index.get_level_values(0)],
            y=100 * own["change"],
            error_y={"array": 100 * (own["change_high"] - own["change"]), "color": NEUTRAL},
            name=literal(option),
            marker_color=colours[str(option)],
            hovertemplate="%{y:+.2f}",
        )
    return drawn


def flow_bars(flows: pd.DataFrame, colours: Mapping[str, str]) -> go.Figure:
    """Each gainer's gain, coloured by the option that it came from."""
    drawn = row_figure("share gained (points)", flows["to"].nunique(), row_height=44)
    for source, own in flows.groupby("from", sort=False):
        drawn.add_bar(
            x=100 * own["share"],
            y=own["to"].map(literal),
            name=f"from {literal(source)}",
            orientation="h",
            marker_color=colours[str(source)],
            hovertemplate="%{x:.2f}",
        )
    return drawn.update_layout(barmode="stack", showlegend=True)


def elasticity_grid(table: pd.DataFrame, attribute: str) -> go.Figure:
    changed, affected = (table.index.unique(level) for level in (0, 1))
    drawn = row_figure("% change in the share of", len(changed), row_height=44)
    labels = [
        f"<b>{row['elasticity']:+.2f}</b><br>"
        + interval(row["elasticity_low"], row["elasticity_high"], "{:+.2f}".format).strip(" ()")
        for row in table.to_dict("records")
    ]
    drawn.add_heatmap(
        x=[literal(affected_one) for _, affected_one in table.index],
        y=[literal(changed_one) for changed_one, _ in table.index],
        z=table["elasticity"],
        text=labels,
        texttemplate="%{text}" if len(affected) <= 8 else "%{z:+.2f}",
        hovertemplate="%{text}<extra></extra>",
        zmid=0,
        colorscale=[[0, LOSS], [0.5, PALE], [1, GAIN]],
        showscale=False,
        xgap=2,
        ygap=2,
    )
    drawn.update_yaxes(title_text=literal(f"1% more {attribute} for"), showgrid=False)
    return drawn.update_xaxes(type="category")


def worth_bar(estimate: float, low: float, high: float, label: str) -> go.Figure:
    """One worth against zero, with its interval if that has ends."""
    drawn = row_figure(f"what the change is worth, in {label}", 1, row_height=60)
    error = {"array": [high - estimate], "color": NEUTRAL} if isfinite(high - low) else None
    colour = GAIN if estimate >= 0 else LOSS
    drawn.add_bar(
        x=[estimate], orientation="h", marker_color=colour, error_x=error, hoverinfo="x", width=0.5
    )
    return drawn.update_yaxes(visible=False)


def profit_curve(curve: pd.DataFrame, best: float, label: str, earnings: str) -> go.Figure:
    drawn = figure(label, f"{earnings} per choice")
    add_band(drawn, curve["setting"], curve["profit_low"], curve["profit_high"])
    drawn.add_scatter(
        x=curve["setting"], y=curve["profit"], line_color=ACCENT, hoverinfo="x+y", showlegend=False
    )
    shade_beyond(drawn, curve["setting"], curve["beyond"])
    drawn.add_vline(best, line={"color": NEUTRAL, "dash": "dot"}, annotation_text="best")
    return drawn.update_layout(showlegend=True)
