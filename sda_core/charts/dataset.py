"""Figures of a dataset: what is chosen, and from sets of what size."""

import plotly.graph_objects as go

from sda_core.charts.base import figure, literal, row_figure
from sda_core.charts.palette import ACCENT, OPTIONS, option_colours
from sda_core.choices.data import ChoiceData
from sda_core.choices.summary import Summary
from sda_core.choices.values import cells

BARS = 8


def choice_shares(data: ChoiceData, summary: Summary) -> go.Figure:
    top, few = summary.options.head(BARS), len(summary.options) <= len(OPTIONS)
    colours = option_colours(cells.levels(data.table[data.roles.item])[1]) if few else {}
    title = "Share of choices" if few else f"Share of choices, for the {BARS} most chosen"
    drawn = row_figure(title, len(top)).update_layout(height=200).update_xaxes(tickformat=".0%")
    return drawn.add_bar(
        x=top["share"],
        y=[literal(option) for option in top["option"]],
        orientation="h",
        marker_color=[colours.get(option, ACCENT) for option in top["option"]],
        hovertemplate="%{y}: %{x:.1%}<extra></extra>",
    )


def set_sizes(summary: Summary) -> go.Figure:
    drawn = figure("Options in the set", "Sets", height=200)
    drawn.update_xaxes(type="category" if len(summary.sizes) < 12 else "linear")
    return drawn.add_bar(
        x=summary.sizes["options"],
        y=summary.sizes["sets"],
        marker_color=ACCENT,
        hovertemplate="%{y:,} sets of %{x}<extra></extra>",
    )
