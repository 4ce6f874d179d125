"""A class's effect, beside the published one and the logit's."""

import textwrap

import plotly.graph_objects as go

from sda_core.charts.base import literal, row_figure
from sda_core.charts.palette import ACCENT, NEUTRAL
from sda_core.teaching.contrast import Contrast, points_between
from sda_core.teaching.poll.study import Published

# Labels wrap at this many letters, which leaves room for the lines on a phone.
LABEL_WIDTH = 13


def effect_figure(who: str, effect: Contrast, published: Published | None) -> go.Figure:
    rows: list[tuple[str, int, tuple[float, float] | None]] = [
        (who, effect.points, (effect.low, effect.high))
    ]
    if published:
        rows.append(
            (published.citation, points_between(*published.pair_shares), published.interval)
        )
    rows.append(("Plain logit", 0, None))
    drawn = row_figure("change in A's share against B (points)", len(rows), row_height=60)
    for name, points, interval in rows:
        label = "<br>".join(map(literal, textwrap.wrap(name, LABEL_WIDTH)))
        colour = ACCENT if name == who else NEUTRAL
        if interval:
            drawn.add_scatter(
                x=[100 * end for end in interval],
                y=[label] * 2,
                mode="lines+markers",
                line={"color": colour, "width": 5},
                marker={"symbol": "line-ns", "size": 10, "line": {"color": colour, "width": 2}},
                hoverinfo="skip",
            )
        drawn.add_scatter(
            x=[points],
            y=[label],
            mode="markers+text",
            marker={"color": colour, "size": 16},
            text=[f"{points:+}" if points else "0"],
            textposition="top center" if points else "top right",
            textfont_size=16,
            cliponaxis=False,
            hoverinfo="skip",
        )
    drawn.add_vline(0, line={"color": NEUTRAL, "dash": "dot", "width": 1})
    drawn.update_yaxes(autorange=False, range=[len(rows) - 0.5, -0.6], tickfont_size=15)
    return drawn.update_layout(showlegend=False)
