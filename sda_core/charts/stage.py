"""The stage as one figure: the plane, the shares, the curves and the strips."""

from collections.abc import Mapping
from itertools import islice

import numpy as np
import plotly.graph_objects as go
from plotly.subplots import make_subplots

from sda_core.analysis.what_if.stage import Curve, Stage
from sda_core.charts.base import literal
from sda_core.charts.palette import GAIN, LOSS, NEUTRAL, option_colours
from sda_core.choices.values.cells import Ints

PANEL, STRIP, GAP = 260, 30, 115
MOST_NAMED = 12
Cell = dict[str, int]


def stage_figure(stage: Stage, colours: Mapping[str, str] | None = None) -> go.Figure:
    """A part that the model lacks is left out. `colours` maps an option's name to its colour."""
    colours = colours or option_colours(stage.options)
    curves = dict(islice(stage.curves.items(), 2))
    rows = [
        [*(["The options"] if stage.axes else []), "Share of all choices"],
        *([[f"{name}: gains and losses" for name in curves]] if curves else []),
        ["What each dimension adds"],
    ]
    heights = [*[PANEL] * (len(rows) - 1), STRIP * (stage.added.shape[1] + 1)]
    height = sum(heights) + GAP * len(rows)
    drawn = make_subplots(
        len(rows),
        2,
        specs=[[{}, {}] if len(row) == 2 else [{"colspan": 2}, None] for row in rows],
        subplot_titles=[literal(title) for row in rows for title in row],
        row_heights=heights,
        vertical_spacing=GAP / height,
        horizontal_spacing=0.16,
    )
    if stage.axes:
        _plane(drawn, stage, colours, {"row": 1, "col": 1})
    _shares(drawn, stage, colours, {"row": 1, "col": len(rows[0])})
    for column, curve in enumerate(curves.values(), 1):
        _curve(drawn, stage, colours, curve, {"row": 2, "col": column})
    _strips(drawn, stage, colours, {"row": len(rows), "col": 1})
    drawn.update_xaxes(automargin=True, fixedrange=True)
    drawn.update_yaxes(automargin=True, fixedrange=True)
    margin = {"l": 8, "r": 8, "t": 30, "b": 8}
    return drawn.update_layout(height=height, margin=margin, showlegend=False)


def _dots(
    stage: Stage, colours: Mapping[str, str], rows: Ints, x: object, y: object, name: str
) -> go.Scatter:
    names = [stage.options[row] for row in rows]
    return go.Scatter(
        x=x,
        y=y,
        name=name,
        text=[literal(name) for name in names],
        mode="markers",
        marker={"size": 13, "color": [colours[name] for name in names], "opacity": 0.9},
        hovertemplate="%{text}: %{x:,.3~r}<extra></extra>",
        cliponaxis=False,
    )


def _plane(drawn: go.Figure, stage: Stage, colours: Mapping[str, str], cell: Cell) -> None:
    (x, y), table = stage.axes, stage.menus.table[stage.is_real]
    dots = _dots(stage, colours, np.flatnonzero(stage.is_real), table[x], table[y], "options")
    if len(stage.options) <= MOST_NAMED:
        dots.update(mode="markers+text", textposition="top center")
    drawn.add_trace(dots, **cell)
    for axis, add_line in ((x, drawn.add_vline), (y, drawn.add_hline)):
        if place := stage.references.get(axis):
            line = {"color": NEUTRAL, "dash": "dash"}
            add_line(place.amount, line=line, annotation_text="reference", **cell)
    drawn.update_xaxes(title_text=literal(stage.model.roles.label(x)), **cell)
    drawn.update_yaxes(title_text=literal(stage.model.roles.label(y)), **cell)


def _shares(drawn: go.Figure, stage: Stage, colours: Mapping[str, str], cell: Cell) -> None:
    rows = np.sort(np.argsort(-stage.shares, kind="stable")[:MOST_NAMED])
    drawn.add_bar(
        x=stage.shares[rows],
        y=[literal(stage.options[row]) for row in rows],
        name="shares",
        orientation="h",
        marker_color=[colours[stage.options[row]] for row in rows],
        texttemplate="%{x:.1%}",
        hoverinfo="skip",
        **cell,
    )
    drawn.update_xaxes(tickformat=".0%", **cell)
    drawn.update_yaxes(type="category", autorange="reversed", **cell)


def _curve(
    drawn: go.Figure, stage: Stage, colours: Mapping[str, str], curve: Curve, cell: Cell
) -> None:
    for side, colour in ((curve.relative < 1e-9, LOSS), (curve.relative > -1e-9, GAIN)):
        line = {"mode": "lines", "line": {"color": colour, "width": 3}, "hoverinfo": "skip"}
        drawn.add_scatter(x=curve.relative[side], y=curve.felt[side], **line, **cell)
    dots = _dots(stage, colours, curve.rows, curve.across, curve.up, "gains and losses")
    drawn.add_trace(dots, **cell)
    drawn.update_xaxes(title_text="loss ← against the reference → gain", **cell)
    drawn.update_yaxes(title_text="felt as", **cell)


def _strips(drawn: go.Figure, stage: Stage, colours: Mapping[str, str], cell: Cell) -> None:
    labels = [
        literal(name) + (f" (weight {weight:.2f})" if stage.model.offers.set_weights else "")
        for name, weight in zip(stage.names, stage.weights, strict=True)
    ]
    labels += map(literal, stage.others)
    rows = np.flatnonzero(stage.is_real)
    for label, added in zip(labels, stage.added[rows].T, strict=True):
        drawn.add_trace(_dots(stage, colours, rows, added, [label] * len(added), "adds"), **cell)
    drawn.add_scatter(
        x=stage.added_at_reference,
        y=labels[: len(stage.names)],
        name="reference point",
        mode="markers",
        marker={"symbol": "line-ns", "size": 20, "line": {"width": 2, "color": NEUTRAL}},
        hoverinfo="name",
        **cell,
    )
    drawn.update_xaxes(title_text="log-odds", **cell)
    drawn.update_yaxes(type="category", autorange="reversed", **cell)
