"""Figures of a whole market. A shelf has some of them too."""

from collections.abc import Mapping
from math import isfinite

import pandas as pd
import plotly.graph_objects as go

from sda_core.analysis.scenarios.price_curve import PriceCurve
from sda_core.charts.base import add_band, figure, literal, row_figure, shade_beyond
from sda_core.charts.palette import ACCENT, GAIN, LOSS, NEUTRAL, PALE, faded
from sda_core.wording import interval

OF_NONE = faded(NEUTRAL, 0.5)


def grouped_bars(table: pd.DataFrame, label: str, colours: Mapping[str, str]) -> go.Figure:
    """Any change in share, or else the share. The index is (group, option)."""
    is_change = "change" in table
    columns = ["change", "change_low", "change_high"] if is_change else ["share", "low", "high"]
    title = "change in share (points)" if is_change else "share (%)"
    drawn = figure(label, title, height=300).update_xaxes(type="category")
    for option, rows in table[columns].groupby(level=1, sort=False):
        drawn.add_bar(
            x=[literal(name) for name in rows.index.get_level_values(0)],
            y=100 * rows.iloc[:, 0],
            error_y=whiskers(rows),
            name=literal(option),
            marker_color=colours.get(str(option), OF_NONE),
            hovertemplate="%{y:+.2f}" if is_change else "%{y:.1f}%",
        )
    return drawn


def whiskers(shares: pd.DataFrame) -> dict[str, object]:
    """In points, from a column of shares and the two that bound it."""
    value, low, high = 100 * shares.to_numpy().T
    return {"array": high - value, "arrayminus": value - low, "color": NEUTRAL}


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


def price_curves(prices: PriceCurve, label: str, today: float | None) -> list[go.Figure]:
    """Of the share, with today's setting marked, and of the earnings, with the best."""
    curve, drawn = prices.curve, []
    if prices.how != "to":
        label = f"change in {prices.price} (%)" if prices.how == "percent" else f"change in {label}"
    shares, earnings = curve[["share", "low", "high"]], curve.filter(like="profit")
    for title, table, mark, at in (
        ("share (%)", 100 * shares, "today", today),
        (f"{prices.earnings} per {prices.per}", earnings, "best", prices.setting),
    ):
        (value, low, high), x = (column for _, column in table.items()), curve.index.to_series()
        each = figure(label, title).update_yaxes(rangemode="tozero").update_layout(showlegend=True)
        add_band(each, x, low, high)
        each.add_scatter(x=x, y=value, line_color=ACCENT, hoverinfo="x+y", showlegend=False)
        shade_beyond(each, x, curve["beyond"])
        if at is not None:
            each.add_vline(at, line={"color": NEUTRAL, "dash": "dot"}, annotation_text=mark)
        drawn.append(each)
    return drawn
