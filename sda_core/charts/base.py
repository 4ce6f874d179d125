"""What all figures share."""

from html import escape

import pandas as pd
import plotly.graph_objects as go

from sda_core.charts.palette import ACCENT, NEUTRAL, faded


def literal(text: object) -> str:
    """Users' text, for ticks, titles, legends and hover text, which render tags and templates."""
    return escape(str(text), quote=False).replace("%{", "%&#123;").replace("$", "&#36;")


def figure(x_title: str = "", y_title: str = "", height: int = 280) -> go.Figure:
    """An empty figure with named axes and a legend above it."""
    return go.Figure(
        layout={
            "height": height,
            "margin": {"l": 8, "r": 8, "t": 8, "b": 8},
            "xaxis": {"title": {"text": literal(x_title)}, "automargin": True, "fixedrange": True},
            "yaxis": {"title": {"text": literal(y_title)}, "automargin": True, "fixedrange": True},
            "legend": {"orientation": "h", "yanchor": "bottom", "y": 1.0, "x": 0},
        }
    )


def row_figure(x_title: str, rows: int, row_height: int = 34) -> go.Figure:
    """For horizontal bars: labels run down the side in the order given, even if they are digits."""
    drawn = figure(x_title, height=min(900, 90 + row_height * rows))
    return drawn.update_yaxes(type="category", autorange="reversed")


def add_band(drawn: go.Figure, x: pd.Series, low: pd.Series, high: pd.Series) -> None:
    edge = {"mode": "lines", "line_width": 0, "hoverinfo": "skip", "showlegend": False}
    drawn.add_scatter(x=x, y=low, **edge)
    drawn.add_scatter(x=x, y=high, fill="tonexty", fillcolor=faded(ACCENT, 0.2), **edge)


def shade_beyond(drawn: go.Figure, x: pd.Series, beyond: pd.Series) -> None:
    """Grey out each stretch of an evenly spaced x that lies beyond the data."""
    half_step = x.diff().abs().max() / 2
    for _, stretch in x[beyond].groupby((beyond != beyond.shift()).cumsum()[beyond]):
        drawn.add_vrect(
            max(stretch.min() - half_step, x.min()),
            min(stretch.max() + half_step, x.max()),
            fillcolor=faded(NEUTRAL, 0.2),
            line_width=0,
            layer="below",
            name="beyond the data",
            legendgroup="beyond",
            showlegend=not drawn.layout.shapes,
        )
