"""Figures of a fit, and of a study, as they go."""

from collections.abc import Sequence
from itertools import groupby

import plotly.graph_objects as go

from sda_core.charts.base import figure, row_figure
from sda_core.charts.palette import ACCENT, NEUTRAL
from sda_core.model.record import Epoch
from sda_core.model.study import Study, setting_title


def loss_curves(epochs: Sequence[Epoch]) -> go.Figure:
    drawn = figure("epoch or step", "log-loss (lower is better)", height=300)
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


def trial_history(study: Study) -> go.Figure:
    trials = study.table()
    drawn = figure("trial", f"validation {study.measure.replace('_', '-')}", height=240)
    best = {"line": {"color": ACCENT, "shape": "hv"}, "mode": "lines", "name": "best so far"}
    drawn.add_scatter(x=trials.index, y=trials["best_so_far"], **best)
    each = {"marker": {"color": NEUTRAL, "size": 8}, "mode": "markers", "name": "finished trial"}
    drawn.add_scatter(x=trials.index, y=trials["score"], **each)
    return drawn.update_xaxes(dtick=max(1, len(trials) // 8))


def importance_bars(importance: dict[str, float]) -> go.Figure:
    drawn = row_figure("importance to the score", len(importance), row_height=50)
    names = [setting_title(name) for name in importance]
    drawn.add_bar(x=[*importance.values()], y=names, orientation="h", marker_color=ACCENT)
    return drawn.update_xaxes(tickformat=".0%")
