"""A show of hands, and what chance would make of it."""

import plotly.graph_objects as go

from sda_core.charts.base import figure
from sda_core.charts.palette import ACCENT, NEUTRAL, OPTIONS, faded
from sda_core.teaching.hands import Poll

HEIGHT = 340
WIDEST_BAR = 0.15


def shares_figure(poll: Poll) -> go.Figure:
    drawn = figure("", "A's share against B", HEIGHT)
    # In the label, since a share of nothing has no bar.
    menus = [
        f"{name} menu: {x:.0%}" for name, x in zip(("first", "second"), poll.shares, strict=True)
    ]
    drawn.add_bar(x=menus, y=poll.shares, marker_color=OPTIONS[0], hoverinfo="skip")
    for menu, interval in zip(menus, poll.intervals, strict=True):
        line = {"color": NEUTRAL, "width": 3}
        drawn.add_scatter(
            x=[menu, menu], y=interval, line=line, hovertemplate="%{y:.0%}<extra></extra>"
        )
    return drawn.update_yaxes(range=[0, 1.02], tickformat=".0%").update_layout(showlegend=False)


def chance_figure(poll: Poll) -> go.Figure:
    drawn = figure("second menu less first", "chance", HEIGHT)
    chance = poll.chance[(poll.chance["probability"] > 1e-5)]
    # With few hands, the possible differences are far apart.
    half_bar = min(poll.chance["difference"].diff().fillna(1).min(), WIDEST_BAR) / 2
    drawn.add_bar(
        x=chance["difference"],
        y=chance["probability"],
        width=1.6 * half_bar,
        marker_color=[ACCENT if extreme else faded(NEUTRAL, 0.45) for extreme in chance["extreme"]],
        hovertemplate="%{x:+.0%}: %{y:.1%}<extra></extra>",
    )
    # The tails are often too thin to see as bars.
    extreme = poll.chance["difference"][poll.chance["extreme"]]
    likeliest = poll.chance["difference"].iloc[poll.chance["probability"].argmax()]
    reach = max(min(1.2 * abs(poll.difference), 1), chance["difference"].abs().max()) + half_bar
    zone = {"fillcolor": faded(ACCENT, 0.15), "line_width": 0, "layer": "below"}
    if len(below := extreme[extreme < likeliest]):
        drawn.add_vrect(-reach, below.max() + half_bar, **zone)
    if len(above := extreme[extreme >= likeliest]):
        drawn.add_vrect(above.min() - half_bar, reach, **zone)
    drawn.add_vline(
        poll.difference, line={"color": ACCENT, "dash": "dot"}, annotation_text="your class"
    )
    return drawn.update_xaxes(tickformat="+.0%", range=[-reach, reach]).update_yaxes(
        tickformat=".0%"
    )
