"""The bounds of Theorems 2 and 3."""

from collections.abc import Sequence

import plotly.graph_objects as go

from sda_core.charts.base import figure
from sda_core.charts.palette import ACCENT, NEUTRAL, OPTIONS

# A log axis has no zero, so smaller gaps are drawn here, hollow.
FLOOR = 0.003


def gap_figure(
    title: str, sizes: Sequence[int], bounds: Sequence[float], gaps: Sequence[float], at: int
) -> go.Figure:
    drawn = figure(title, "test error less training error", 370)
    drawn.add_scatter(x=sizes, y=bounds, name="bound", mode="lines", line_color=ACCENT)
    drawn.add_scatter(
        x=sizes,
        y=[max(gap, FLOOR) for gap in gaps],
        customdata=gaps,
        name="measured",
        line_color=OPTIONS[0],
        marker={
            "size": 9,
            "symbol": ["circle" if g > FLOOR else "triangle-down-open" for g in gaps],
        },
        hovertemplate="%{customdata:.3f}<extra></extra>",
    )
    drawn.add_vline(at, line={"color": NEUTRAL, "dash": "dot", "width": 1})
    ceiling = {"color": NEUTRAL, "dash": "dash", "width": 1}
    drawn.add_scatter(
        x=sizes, y=[1] * len(sizes), name="largest possible", mode="lines", line=ceiling
    )
    drawn.update_xaxes(type="log", tickvals=sizes)
    return drawn.update_yaxes(type="log", range=[-2.65, 1.1], tickvals=[0.01, 0.1, 1, 10])
