"""Figures of the cards, and of one set as the model sees it."""

import pandas as pd
import plotly.graph_objects as go

from sda_core.analysis.dimensions.cards.card import Card
from sda_core.analysis.dimensions.one_set import OneSet
from sda_core.analysis.dimensions.pictures import of_card
from sda_core.charts.base import literal, row_figure
from sda_core.charts.palette import NEUTRAL
from sda_core.charts.pictures import picture_figure


def card_figures(card: Card) -> dict[str, go.Figure]:
    """By name: the worth of each attribute, and any gains and losses and weight."""
    return {name: picture_figure(picture) for name, picture in of_card(card).items()}


def one_set_strips(seen: OneSet, colours: dict[str, str]) -> go.Figure:
    """A strip for each dimension. Each option has its own line in it, so that ties stay in view."""
    added, names = seen.added.dropna(axis=1), seen.added.index
    count = added.shape[1]
    title = "worse ← log-odds added, against the set's mean → better"
    drawn = row_figure(title, len(names), row_height=min(24 + 8 * count, 72))
    rows = pd.Series(range(len(names)), names)
    if seen.added_at_reference:
        drawn.add_scatter(
            x=list(seen.added_at_reference.values()),
            y=rows[list(seen.added_at_reference)],
            name="reference point",
            mode="markers",
            marker={"symbol": "line-ns", "size": 30, "line": {"width": 3, "color": NEUTRAL}},
            hovertext=[
                literal(seen.references_said.get(own, "")) for own in seen.added_at_reference
            ],
            hoverinfo="text+name",
        )
    for place, (option, adds) in enumerate(added.items()):
        drawn.add_scatter(
            x=adds,
            y=rows + 0.6 * ((place + 0.5) / count - 0.5),
            name=literal(option),
            mode="markers",
            marker={"size": 12, "color": colours[str(option)]},
            hovertext=seen.options[str(option)].map(literal),
            hoverinfo="text+name",
        )
    between = {"tickvals": rows[1:] - 0.5, "showgrid": True}
    ticks = {"tickvals": rows, "ticktext": names.map(literal), "minor": between}
    drawn.update_yaxes(type="linear", autorange=False, range=[len(names) - 0.5, -0.5], **ticks)
    return drawn.update_yaxes(showgrid=False, zeroline=False).update_layout(showlegend=count <= 12)
