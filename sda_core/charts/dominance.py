"""The part of a decoy map in which an added option is dominated."""

import plotly.graph_objects as go

from sda_core.analysis.decoy import DecoyMap
from sda_core.charts.base import literal
from sda_core.charts.decoy import EDGE, SPOT
from sda_core.charts.palette import ACCENT
from sda_core.teaching.decoys import Better, best_decoy


def mark_decoys(drawn: go.Figure, found: DecoyMap, better: Better) -> go.Figure:
    """On the rest of its attributes the added option copies the target, so two decide it."""
    x, y = found.options.loc[[found.target]].to_numpy()[0]
    worst_x, worst_y = (
        spots[0] if way > 0 else spots[-1]
        for spots, way in zip((found.xs, found.ys), better, strict=True)
    )
    drawn.add_scatter(
        x=[x, worst_x, worst_x, x, x],
        y=[y, y, worst_y, worst_y, y],
        mode="lines",
        line={"color": ACCENT, "dash": "dash"},
        name=literal(f"dominated by {found.target}"),
        hoverinfo="skip",
    )
    if (decoy := best_decoy(found, better)) and decoy != found.best:
        star = {"symbol": "star", "size": 17, "color": ACCENT, "line": EDGE}
        drawn.add_scatter(x=[decoy.x], y=[decoy.y], name="best decoy", marker=star, **SPOT)
    return drawn
