"""A class's effect, beside the published one and the logit's."""

import plotly.graph_objects as go

from sda_core.analysis.lessons.contrast import Contrast
from sda_core.analysis.lessons.poll.study import Published
from sda_core.charts.base import literal, row_figure
from sda_core.charts.palette import ACCENT, NEUTRAL


def effect_figure(who: str, effect: Contrast, published: Published | None) -> go.Figure:
    rows: list[tuple[str, float, tuple[float, float] | None]] = [
        (who, effect.change, (effect.low, effect.high))
    ]
    if published:
        rows.append((published.citation, published.change, published.interval))
    rows.append(("Any logit (MNL)", 0, None))
    drawn = row_figure("change in A's share against B (points)", len(rows), row_height=60)
    for name, change, interval in rows:
        label, colour = literal(name), ACCENT if name == who else NEUTRAL
        if interval:
            ends, line = [100 * end for end in interval], {"color": colour, "width": 5}
            drawn.add_scatter(x=ends, y=[label] * 2, mode="lines", line=line, hoverinfo="skip")
        drawn.add_scatter(
            x=[100 * change],
            y=[label],
            mode="markers+text",
            marker={"color": colour, "size": 16},
            text=[f"{100 * change:+z.0f}" if change else "0"],
            textposition="top center",
            textfont_size=16,
            cliponaxis=False,
            hoverinfo="skip",
        )
    drawn.add_vline(0, line={"color": NEUTRAL, "dash": "dot", "width": 1})
    drawn.update_yaxes(autorange=False, range=[len(rows) - 0.5, -0.6], tickfont_size=15)
    return drawn.update_layout(showlegend=False)
