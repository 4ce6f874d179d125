"""Figures of a shelf."""

from collections.abc import Mapping

import pandas as pd
import plotly.graph_objects as go

from sda_core.charts.base import add_band, figure, literal, row_figure, shade_beyond
from sda_core.charts.palette import ACCENT, NEUTRAL, faded

OF_NONE = faded(NEUTRAL, 0.5)


def share_bars(shares: pd.DataFrame, colours: Mapping[str, str]) -> go.Figure:
    return _bars(shares["share"], shares["low"], shares["high"], "share (%)", colours)


def source_bars(sources: pd.DataFrame, product: str, colours: Mapping[str, str]) -> go.Figure:
    label = f"share lost to {product} (points)"
    return _bars(sources["lost"], sources["lost_low"], sources["lost_high"], label, colours)


def grouped_shares(table: pd.DataFrame, label: str, colours: Mapping[str, str]) -> go.Figure:
    """The index is (segment or shelf, product)."""
    drawn = figure(label, "share (%)", height=300).update_xaxes(type="category")
    for product, own in table.groupby("product", sort=False):
        drawn.add_bar(
            x=[literal(name) for name in own.index.get_level_values(0)],
            y=100 * own["share"],
            error_y=_whiskers(own["share"], own["low"], own["high"]),
            name=literal(product),
            marker_color=colours.get(str(product), OF_NONE),
            hovertemplate="%{y:.1f}%",
        )
    return drawn


def price_curve(curve: pd.DataFrame, column: str, label: str, now: float) -> go.Figure:
    """`column` is "share", "revenue" or "profit"."""
    if column == "share":
        title, drawn_as = "share (%)", 100 * curve[["share", "low", "high"]]
    else:
        title, drawn_as = (
            f"{column} per chooser",
            curve[[column, f"{column}_low", f"{column}_high"]],
        )
    value, low, high = (own for _, own in drawn_as.items())
    drawn, prices = figure(label, title), curve.index.to_series()
    add_band(drawn, prices, low, high)
    drawn.add_scatter(x=prices, y=value, line_color=ACCENT, hoverinfo="x+y", showlegend=False)
    shade_beyond(drawn, prices, curve["beyond"])
    drawn.add_vline(now, line={"color": NEUTRAL, "dash": "dot"}, annotation_text="today")
    return drawn.update_yaxes(rangemode="tozero").update_layout(showlegend=True)


def _bars(
    value: pd.Series, low: pd.Series, high: pd.Series, label: str, colours: Mapping[str, str]
) -> go.Figure:
    return row_figure(label, len(value)).add_bar(
        x=100 * value,
        y=[literal(name) for name in value.index],
        error_x=_whiskers(value, low, high),
        orientation="h",
        marker_color=[colours.get(name, OF_NONE) for name in value.index],
        hovertemplate="%{x:.1f}<extra></extra>",
    )


def _whiskers(value: pd.Series, low: pd.Series, high: pd.Series) -> dict[str, object]:
    return {"array": 100 * (high - value), "arrayminus": 100 * (value - low), "color": NEUTRAL}
