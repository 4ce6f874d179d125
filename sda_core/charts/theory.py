"""Every menu of Theorem 1's table, and the bounds of Theorems 2 and 3."""

from collections.abc import Sequence

import plotly.graph_objects as go

from sda_core.analysis.theory.regions import Construction
from sda_core.charts.base import figure
from sda_core.charts.palette import ACCENT, GAIN, LOSS, NEUTRAL, OPTIONS, faded

REGION_COLOURS = (ACCENT, OPTIONS[0], OPTIONS[1])
# A log axis has no zero, so smaller gaps are drawn here, hollow.
FLOOR = 0.003


def menus_figure(built: Construction) -> go.Figure:
    """A column for each menu: its hotels, then whether each model picks what the traveller does."""
    menus = built.menus.sort_values("region", kind="stable")
    drawn = figure(height=215)
    for region, colour in enumerate(REGION_COLOURS):
        picks = menus["traveller"][menus["region"] == region]
        cells = [
            (menu, hotel, hotel == pick) for menu, pick in picks.items() for hotel in str(menu)
        ]
        x, y, picked = zip(*cells, strict=True)
        marker = {
            "size": 13,
            "symbol": "square",
            "color": [colour if is_pick else faded(colour, 0.25) for is_pick in picked],
        }
        drawn.add_scatter(x=x, y=y, mode="markers", marker=marker, hoverinfo="x")
    rows = {"single score": "best single score", "aggregator": "aggregator"}
    for who, row in rows.items():
        right = menus[who] == menus["traveller"]
        marker = {
            "symbol": ["circle" if is_right else "x" for is_right in right],
            "color": [GAIN if is_right else LOSS for is_right in right],
            "size": [6 if is_right else 13 for is_right in right],
            "opacity": 1,
            "line": {"width": 0},
        }
        drawn.add_scatter(
            x=menus.index,
            y=[row] * len(menus),
            mode="markers",
            marker=marker,
            text=menus[who],
            hovertemplate="from %{x} it picks %{text}<extra></extra>",
        )
    order = [*sorted(set("".join(menus.index))), *rows.values()]
    drawn.update_xaxes(visible=False, range=[-1, len(menus)])
    drawn.update_yaxes(categoryarray=order, range=[len(order) - 0.5, -0.5], dtick=1, showgrid=False)
    return drawn.update_layout(showlegend=False)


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
