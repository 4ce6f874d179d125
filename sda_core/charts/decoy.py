"""The decoy map: the plane, coloured by what an added option does to one share."""

from collections.abc import Mapping

import numpy as np
import plotly.graph_objects as go

from sda_core.analysis.decoy import DecoyMap
from sda_core.charts.base import figure, literal
from sda_core.charts.palette import GAIN, LOSS, NEUTRAL, faded

# Transparent in the middle, so that "no effect" is the page's own colour in either theme.
SCALE = [[0, faded(LOSS, 0.9)], [0.5, faded(LOSS, 0)], [0.5, faded(GAIN, 0)], [1, faded(GAIN, 0.9)]]
EDGE = {"color": "white", "width": 1.5}
SPOT = {"mode": "markers", "hoverinfo": "name", "cliponaxis": False}


def decoy_figure(found: DecoyMap, colours: Mapping[str, str], height: int = 400) -> go.Figure:
    """`colours` maps an option's label to its colour."""
    drawn = figure(found.x_title, found.y_title, height)
    points = 100 * np.where(found.beyond, 0, found.change)
    # At least a point, so that rounding errors are not painted as an effect.
    reach = max(1.0, float(abs(points).max()))
    drawn.add_heatmap(
        x=found.xs,
        y=found.ys,
        z=points,
        zmin=-reach,
        zmax=reach,
        zsmooth="best",
        colorscale=SCALE,
        customdata=np.dstack([found.decoy_share, found.target_share]),
        colorbar={
            "title": {
                "text": literal(f"{found.target} against {found.rival} (points)"),
                "side": "right",
            },
            "thickness": 12,
        },
        hovertemplate="%{x:,.4~r}, %{y:,.4~r}: %{z:+.1f} points<br>"
        f"the added option takes %{{customdata[0]:.0%}}, and {literal(found.target)} has"
        " %{customdata[1]:.0%}<extra></extra>",
    )
    if found.beyond.any():
        rows, columns = np.nonzero(found.beyond)
        cross = {"symbol": "x-thin", "size": 4, "line": {"color": faded(NEUTRAL, 0.6), "width": 1}}
        drawn.add_scatter(
            x=found.xs[columns], y=found.ys[rows], name="beyond the data", marker=cross, **SPOT
        )
    # Named in the legend, since options are often too close together for labels.
    # Options on one spot nest as rings, with the first outermost.
    on_top = found.options.groupby(list(found.options)).cumcount(ascending=False)
    for (label, x, y), rings in zip(found.options.itertuples(), on_top, strict=True):
        marker = {"size": 15 + 11 * rings, "color": colours.get(label, NEUTRAL), "line": EDGE}
        drawn.add_scatter(x=[x], y=[y], name=literal(label), marker=marker, **SPOT)
    if best := found.best:
        star = {"symbol": "star", "size": 17, "color": "#333333", "line": EDGE}
        drawn.add_scatter(x=[best.x], y=[best.y], name="best spot", marker=star, **SPOT)
    for axis, spots in ((drawn.layout.xaxis, found.xs), (drawn.layout.yaxis, found.ys)):
        room = 0.05 * (spots[-1] - spots[0])
        axis.update(range=[spots[0] - room, spots[-1] + room], showgrid=False, zeroline=False)
    return drawn.update_layout(showlegend=True)
