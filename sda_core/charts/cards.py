"""Figures of the cards, and of one set as the model sees it."""

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from sda_core.analysis.dimensions.cards.card import Card
from sda_core.analysis.dimensions.one_set import OneSet
from sda_core.analysis.dimensions.picture import Curves, Picture, Rows
from sda_core.analysis.dimensions.pictures import of_card
from sda_core.charts.base import figure, literal, row_figure
from sda_core.charts.effects import PALE
from sda_core.charts.palette import ACCENT, GAIN, LOSS, NEUTRAL, faded

GUIDE = {"color": NEUTRAL, "dash": "dot", "width": 1}
NO_DATA = pd.DataFrame(columns=["start", "end", "share"], dtype=float)


def card_figures(card: Card) -> dict[str, go.Figure]:
    """By name: the worth of each attribute, and any gains and losses and weight."""
    return {name: picture_figure(picture) for name, picture in of_card(card).items()}


def picture_figure(picture: Picture) -> go.Figure:
    return _rows(picture) if isinstance(picture, Rows) else _curves(picture)


def _rows(picture: Rows) -> go.Figure:
    rows, at = picture.rows, picture.no_effect
    value, low, high = np.array([row.figure for row in rows]).T
    colours = [(GAIN if each > 0 else LOSS) if picture.is_signed else ACCENT for each in value]
    shades = [faded(c, PALE if row.is_pale else 1) for c, row in zip(colours, rows, strict=True)]
    marks = {
        "x": value,
        "y": [literal(row.label) for row in rows],
        "marker_color": shades,
        "error_x": {"array": high - value, "arrayminus": value - low, "color": NEUTRAL},
        "hovertext": [literal(row.text) for row in rows],
        "hoverinfo": "text",
    }
    drawn = row_figure(picture.title, len(rows))
    if at is None:
        return drawn.add_bar(orientation="h", **marks)
    drawn.add_scatter(mode="markers", **marks).add_vline(at, line=GUIDE)
    return drawn.update_xaxes(type="log" if at == 1 else "linear")


def _curves(picture: Curves) -> go.Figure:
    notes = [literal(curve.note) for curve in picture.curves]
    drawn = figure(y_title=picture.title, height=300).update_layout(showlegend=False, margin_t=30)
    grid = {"shared_xaxes": "all", "shared_yaxes": True, "vertical_spacing": 0.02}
    drawn.set_subplots(2, len(notes), row_heights=[5, 1], subplot_titles=notes, **grid)
    for column, curve in enumerate(picture.curves, 1):
        table, strength = curve.points, PALE if curve.is_pale else 1
        place, edge = {"row": 1, "col": column}, {"mode": "lines", "line_width": 0}
        fill = {"fill": "tonexty", "fillcolor": faded(ACCENT, 0.2 * strength)}
        drawn.add_scatter(x=table["x"], y=table["low"], name="low", **edge, **place)
        drawn.add_scatter(x=table["x"], y=table["high"], name="high", **edge, **fill, **place)
        sides = [("estimate", table, ACCENT)]
        if picture.is_signed:
            sides = [
                ("losses", table.query("y <= 0"), LOSS),
                ("gains", table.query("y >= 0"), GAIN),
            ]
        for name, side, colour in sides:
            line = {"color": faded(colour, strength), "width": 3}
            drawn.add_scatter(x=side["x"], y=side["y"], name=name, mode="lines", line=line, **place)
        drawn.add_hline(picture.neutral, line=GUIDE, **place)
        if curve.mark:
            drawn.add_vline(
                curve.mark[0], line=GUIDE, annotation_text=literal(curve.mark[1]), **place
            )
        data = NO_DATA if curve.spread is None else curve.spread
        width = data["end"] - data["start"]
        bars = {"x": data["start"] + width / 2, "y": data["share"] / width, "width": width}
        drawn.add_bar(name="data", marker_color=faded(NEUTRAL, 0.4), **bars, row=2, col=column)
    return drawn.update_xaxes(title_text=literal(picture.x_label), row=2).update_yaxes(
        visible=False, row=2
    )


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
