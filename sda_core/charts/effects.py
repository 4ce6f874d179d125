"""Every effect of context in one figure."""

from collections.abc import Sequence

import plotly.graph_objects as go

from sda_core.analysis.effects.panels import panels
from sda_core.charts.pictures import rows_figure
from sda_core.model.effects import PLACE
from sda_core.model.record import Effect


def effects_figure(effects: Sequence[Effect]) -> go.Figure:
    """Intervals against the line of no effect."""
    shown = panels(effects)
    drawn = rows_figure([*shown.values()])
    if PLACE in shown:
        drawn.update_xaxes(range=[0, 1], tickformat=".0%", row=[*shown].index(PLACE) + 1)
    return drawn.update_xaxes(title_text="What is pale is not established.", row=len(shown))
