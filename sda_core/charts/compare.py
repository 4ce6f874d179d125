"""Figures of a comparison and of the verdict's ladder."""

from collections.abc import Iterator

import pandas as pd
import plotly.graph_objects as go

from sda_core.analysis.verdict.evidence import WITHOUT_CONTEXT
from sda_core.analysis.verdict.result import RUNGS
from sda_core.charts.base import figure, literal, row_figure
from sda_core.charts.palette import ACCENT, NEUTRAL, faded, option_colours


def ladder(rungs: pd.DataFrame) -> go.Figure:
    rungs = rungs.dropna(subset="gain")
    drawn = row_figure("fall in log-loss (more is better)", len(rungs), row_height=44)
    blind = rungs.index.isin([RUNGS[rung] for rung in WITHOUT_CONTEXT])
    for name, own, colour in (
        ("ignores the set", rungs[blind], faded(NEUTRAL, 0.6)),
        ("sees the set", rungs[~blind], ACCENT),
    ):
        drawn.add_bar(
            x=own["gain"],
            y=own.index,
            orientation="h",
            name=name,
            marker_color=colour,
            error_x={"array": own["high"] - own["gain"], "color": NEUTRAL},
            hovertemplate="%{x:.4f}<extra></extra>",
        )
    return drawn.update_xaxes(showgrid=True, zeroline=True)


def classic_effects(effects: pd.DataFrame) -> go.Figure:
    drawn = row_figure("the target's share against its rival", len(effects), row_height=44)
    shown = {"y": effects.index.map(literal), "mode": "markers", "hovertemplate": "%{x:.0%}"}
    errors = {
        "array": effects["high"] - effects["observed"],
        "arrayminus": effects["observed"] - effects["low"],
        "color": ACCENT,
    }
    observed = {"color": ACCENT, "size": 10}
    drawn.add_scatter(
        x=effects["observed"], name="observed", marker=observed, error_x=errors, **shown
    )
    for column, name, symbol in (
        ("fitted", "fitted", "diamond-open"),
        ("logit", "plain logit", "x"),
    ):
        marker = {"color": NEUTRAL, "size": 11, "symbol": symbol}
        drawn.add_scatter(x=effects[column], name=name, marker=marker, **shown)
    return drawn.update_xaxes(tickformat=".0%", showgrid=True)


def differences(table: pd.DataFrame) -> go.Figure:
    table = table.groupby("model").tail(1).sort_values("log_loss")
    drawn = row_figure("difference in log-loss (left is better)", len(table), row_height=22)
    drawn.add_scatter(
        x=table["log_loss"],
        y=table.index.get_level_values("model"),
        mode="markers",
        marker={"color": ACCENT, "size": 9},
        error_x={"array": table["log_loss_error"], "color": NEUTRAL},
        hovertemplate="%{y}: %{x:+.4f}<extra></extra>",
    )
    return drawn.add_vline(0, line={"color": NEUTRAL, "width": 1}).update_xaxes(showgrid=True)


def by_step(table: pd.DataFrame, measure: str, heading: str) -> go.Figure:
    step = str(table.index.names[1]).replace("max_set_size", "largest set allowed")
    drawn = figure(step, heading.removesuffix(" %").lower(), height=300)
    for own, style in _by_model(table):
        errors = {"array": own[f"{measure}_error"], "thickness": 1}
        drawn.add_scatter(x=own.index, y=own[measure], error_y=errors, **style)
    drawn.update_yaxes(tickformat=".0%" if "%" in heading else None)
    return drawn.update_xaxes(tickvals=table.index.unique(1))


def calibration(table: pd.DataFrame) -> go.Figure:
    drawn = figure("predicted probability", "how often chosen", height=340)
    diagonal = {"line": {"color": NEUTRAL, "dash": "dot", "width": 1}, "showlegend": False}
    drawn.add_scatter(x=[0, 1], y=[0, 1], mode="lines", hoverinfo="skip", **diagonal)
    for own, style in _by_model(table):
        count = "%{y:.0%} of %{customdata:,.0f} options"
        drawn.add_scatter(
            x=own["predicted"],
            y=own["observed"],
            customdata=own["options"],
            hovertemplate=count,
            **style,
        )
    return drawn.update_xaxes(tickformat=".0%").update_yaxes(tickformat=".0%")


def by_size(table: pd.DataFrame) -> go.Figure:
    drawn = figure("options in the set", "top-1 accuracy", height=340)
    for own, style in _by_model(table):
        count = "%{y:.1%} of %{customdata:,.0f} sets"
        drawn.add_scatter(
            x=own.index, y=own["top_1"], customdata=own["sets"], hovertemplate=count, **style
        )
    sizes = table.index.unique("size")
    return drawn.update_yaxes(tickformat=".0%").update_xaxes(
        tickvals=sizes if len(sizes) < 12 else None
    )


def _by_model(table: pd.DataFrame) -> Iterator[tuple[pd.DataFrame, dict[str, object]]]:
    for name, colour in option_colours(table.index.unique("model")).items():
        style = {"name": name, "mode": "lines+markers", "line_color": colour, "showlegend": True}
        yield pd.DataFrame(table.xs(name, level="model")), style
