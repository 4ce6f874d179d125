"""Loss curves."""

from collections.abc import Sequence
from itertools import groupby

import plotly.graph_objects as go

from app.charts.base import figure
from app.palette import ACCENT, NEUTRAL
from sda_core.model.record import Epoch


def loss_curves(epochs: Sequence[Epoch]) -> go.Figure:
    drawn = figure("epoch", "log-loss (lower is better)", height=300)
    numbers = [epoch.number for epoch in epochs]
    for name, losses, colour in (
        ("training sets", [epoch.training_loss for epoch in epochs], NEUTRAL),
        ("validation sets", [epoch.validation_loss for epoch in epochs], ACCENT),
    ):
        if any(loss is not None for loss in losses):
            drawn.add_scatter(x=numbers, y=losses, name=name, line_color=colour, mode="lines")
    starts = [next(stage) for _, stage in groupby(epochs, lambda epoch: epoch.stage)]
    for start in starts[1:]:
        drawn.add_vline(
            start.number - 0.5,
            line={"color": NEUTRAL, "dash": "dot", "width": 1},
            annotation={"text": start.stage.lower(), "textangle": -90},
        )
    return drawn.update_layout(showlegend=True)
