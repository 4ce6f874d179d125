"""The small charts of `analysis.picture`, in Plotly."""

from collections.abc import Sequence

import numpy as np
import plotly.graph_objects as go

from sda_core.analysis.picture import Curve, Curves, Picture, Rows
from sda_core.charts.base import figure, literal
from sda_core.charts.palette import ACCENT, GAIN, LOSS, NEUTRAL, faded

# In pixels: a row, and a panel's title and axis.
ROW, BETWEEN = 26, 64
PALE = 0.45
GUIDE = {"color": NEUTRAL, "dash": "dot", "width": 1.5}


def picture_figure(picture: Picture) -> go.Figure:
    return rows_figure([picture]) if isinstance(picture, Rows) else _curves_figure(picture)


def rows_figure(panels: Sequence[Rows]) -> go.Figure:
    """One above another, each on its own scale."""
    heights = [ROW * len(panel.rows) for panel in panels]
    height, titles = sum(heights) + BETWEEN * len(panels), [literal(p.title) for p in panels]
    drawn = figure(height=height).update_layout(showlegend=False, margin_t=30)
    gap = BETWEEN / height if len(panels) > 1 else 0
    drawn.set_subplots(
        len(panels), 1, row_heights=heights, subplot_titles=titles, vertical_spacing=gap
    )
    for number, panel in enumerate(panels, 1):
        _add_rows(drawn, panel, {"row": number, "col": 1})
    drawn.update_xaxes(fixedrange=True, automargin=True).update_annotations(font_size=13)
    return drawn.update_yaxes(
        type="category", autorange="reversed", fixedrange=True, automargin=True
    )


def _add_rows(drawn: go.Figure, panel: Rows, place: dict[str, int]) -> None:
    value, low, high = np.array([row.figure for row in panel.rows]).T
    colours = np.where(value > 0, GAIN, LOSS) if panel.is_signed else [ACCENT] * len(value)
    marks = {
        "x": value,
        "y": [literal(row.label) for row in panel.rows],
        "marker_color": [
            faded(colour, PALE if row.is_pale else 1)
            for colour, row in zip(colours, panel.rows, strict=True)
        ],
        "error_x": {"array": high - value, "arrayminus": value - low, "color": NEUTRAL},
        "hovertext": [literal(row.text) for row in panel.rows],
        "hoverinfo": "text",
    }
    if panel.no_effect is None:
        drawn.add_bar(orientation="h", **marks, **place)
        return
    drawn.add_scatter(mode="markers", marker_size=11, **marks, **place)
    drawn.add_vline(panel.no_effect, line=GUIDE, **place)
    scale = "log" if panel.no_effect == 1 else "linear"
    drawn.update_xaxes(type=scale, tickformat=".3~r", **place)


def _curves_figure(picture: Curves) -> go.Figure:
    """Where the data lies is a strip below each curve."""
    notes = [literal(curve.note) for curve in picture.curves]
    drawn = figure(height=320).update_layout(
        showlegend=False, margin_t=64, title=literal(picture.title)
    )
    grid = {"shared_xaxes": "all", "shared_yaxes": True, "vertical_spacing": 0.02}
    drawn.set_subplots(2, len(notes), row_heights=[6, 1], subplot_titles=notes, **grid)
    drawn.update_annotations(font_size=13).update_yaxes(visible=False, row=2)
    for column, curve in enumerate(picture.curves, 1):
        _add_curve(drawn, picture, curve, {"row": 1, "col": column})
        bars = {}
        if (data := curve.spread) is not None:
            width = data["end"] - data["start"]
            bars = {"x": data["start"] + width / 2, "y": data["share"] / width, "width": width}
        drawn.add_bar(name="data", marker_color=faded(NEUTRAL, 0.4), **bars, row=2, col=column)
    return drawn.update_xaxes(title_text=literal(picture.x_label), automargin=True, row=2)


def _add_curve(drawn: go.Figure, picture: Curves, curve: Curve, place: dict[str, int]) -> None:
    table, strength = curve.points, PALE if curve.is_pale else 1
    edge = {"x": table["x"], "mode": "lines", "line_width": 0, **place}
    fill = {"fill": "tonexty", "fillcolor": faded(ACCENT, 0.2 * strength)}
    drawn.add_scatter(y=table["low"], name="low", **edge)
    drawn.add_scatter(y=table["high"], name="high", **edge, **fill)
    sides = [("losses", table.query("y <= 0"), LOSS), ("gains", table.query("y >= 0"), GAIN)]
    for name, side, colour in sides if picture.is_signed else [("estimate", table, ACCENT)]:
        line = {"color": faded(colour, strength), "width": 3}
        drawn.add_scatter(x=side["x"], y=side["y"], name=name, mode="lines", line=line, **place)
    drawn.add_hline(picture.neutral, line=GUIDE, **place)
    if curve.mark:
        drawn.add_vline(
            curve.mark[0], line=GUIDE, annotation_text=literal(curve.mark[1]) or " ", **place
        )
