"""What people did."""

import pandas as pd
import plotly.graph_objects as go

from sda_core.analysis.fitted_shares import name_of
from sda_core.charts.base import figure, literal, row_figure
from sda_core.charts.palette import ACCENT, GAIN, LOSS, NEUTRAL, PALE, faded

MOST_ROWS = 16


def fitted_figure(table: pd.DataFrame) -> go.Figure:
    """A row for each share if they are few, and otherwise one against the other."""
    names = [literal(name_of(key)) for key in table.index]
    table = table.assign(name=names, above=table["high"] - table["observed"])
    table = table.assign(below=table["observed"] - table["low"])
    drawn = _by_row(table) if len(table) <= MOST_ROWS else _against_the_diagonal(table)
    return drawn.update_xaxes(tickformat=".0%", rangemode="tozero")


def _by_row(table: pd.DataFrame) -> go.Figure:
    drawn = row_figure("share of the choices in which it was on offer", len(table))
    reach = {"array": table["above"], "arrayminus": table["below"], "color": NEUTRAL}
    dots = {"y": table["name"], "mode": "markers", "hovertemplate": "%{x:.1%}"}
    drawn.add_scatter(
        x=table["observed"], name="observed", marker_color=NEUTRAL, error_x=reach, **dots
    )
    diamond = {"color": ACCENT, "symbol": "diamond-open", "size": 11, "line_width": 2}
    return drawn.add_scatter(x=table["fitted"], name="fitted", marker=diamond, **dots)


def _against_the_diagonal(table: pd.DataFrame) -> go.Figure:
    drawn, top = (
        figure("fitted share", "observed share", 420),
        table[["high", "fitted"]].max().max(),
    )
    line = {"color": NEUTRAL, "dash": "dot", "width": 1}
    drawn.add_shape(type="line", x0=0, y0=0, x1=top, y1=top, line=line)
    for is_outside, some in table.groupby("outside"):
        colour = LOSS if is_outside else ACCENT
        whisker = {"color": faded(colour, 0.25), "thickness": 1, "width": 0}
        drawn.add_scatter(
            x=some["fitted"],
            y=some["observed"],
            name="outside its interval" if is_outside else "within its interval",
            mode="markers",
            marker={"color": colour, "size": 5},
            error_y={"array": some["above"], "arrayminus": some["below"], **whisker},
            text=some["name"],
            hovertemplate="%{text}: fitted %{x:.0%}, observed %{y:.0%}<extra></extra>",
        )
    return drawn.update_yaxes(tickformat=".0%").update_layout(showlegend=True)


def acceptance_map(shares: pd.Series, gain: int, loss: int, most_gain: int) -> go.Figure:
    """How often each gamble was taken, by gain and loss, with one of them ringed."""
    grid = shares.unstack("gain")
    drawn = figure("gain", "loss", 190)
    drawn.add_heatmap(
        x=grid.columns,
        y=grid.index,
        z=grid,
        zmin=0,
        zmax=1,
        colorscale=[LOSS, PALE, GAIN],
        colorbar={"tickformat": ".0%", "thickness": 10, "title": "taken"},
        hovertemplate="win %{x} or lose %{y}: %{z:.0%}<extra></extra>",
    )
    ends = grid.index.min(), grid.index.max()
    even = {"color": "black", "dash": "dot", "width": 1}
    drawn.add_shape(type="line", x0=ends[0], y0=ends[0], x1=ends[1], y1=ends[1], line=even)
    ring = {"symbol": "circle-open", "size": 16, "color": "black", "line_width": 3}
    drawn.add_scatter(x=[gain], y=[loss], mode="markers", marker=ring, hoverinfo="skip")
    drawn.update_yaxes(range=[ends[0] - 0.5, ends[1] + 0.5], showgrid=False)
    return drawn.update_xaxes(range=[ends[0] - 1, most_gain + 1])
