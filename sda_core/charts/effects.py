"""Every effect of context in one figure."""

import math
from collections.abc import Sequence

import plotly.graph_objects as go

from sda_core.analysis.effects import sentences
from sda_core.analysis.effects.panels import Panel, panels
from sda_core.charts.base import figure, literal
from sda_core.charts.palette import ACCENT, NEUTRAL, faded, option_colours
from sda_core.model.record import Effect

# In pixels: a line for each estimate, and a panel's title and axis.
LINE, TITLE, AXIS = 24, 26, 34
PALE = 0.45


def effects_figure(effects: Sequence[Effect]) -> go.Figure:
    """Intervals against the line of no effect. Those not established are pale and hollow."""
    shown = panels(effects)
    height = sum(TITLE + LINE * len(panel.effects) + AXIS for panel in shown)
    levels = [each.condition for each in effects if each.condition is not None]
    colours, drawn, top = option_colours(levels), figure(height=height + 46), 1.0
    for number, panel in enumerate(shown, 1):
        top -= TITLE / height
        bottom = top - LINE * len(panel.effects) / height
        axes = "" if number == 1 else str(number)
        _add_axes(drawn, panel, axes, (bottom, top))
        _add_intervals(drawn, panel, axes, colours)
        top = bottom - AXIS / height
    _add_legend(drawn, colours)
    return drawn


def _add_axes(drawn: go.Figure, panel: Panel, axes: str, domain: tuple[float, float]) -> None:
    labels = [*dict.fromkeys(panel.labels)]
    fixed = {"fixedrange": True, "automargin": True, "zeroline": False, "showgrid": False}
    across = {
        "anchor": f"y{axes}",
        "type": "log" if panel.is_ratio else "linear",
        "range": [*map(math.log10 if panel.is_ratio else float, panel.ends)],
        "tickformat": ".0%" if panel.no_effect is None else ".3~r",
        "tickvals": _round_ratios(*panel.ends) if panel.is_ratio else None,
        "showline": True,
    }
    down = {
        "anchor": f"x{axes}",
        "domain": domain,
        "range": [len(labels) - 0.5, -0.5],
        "tickvals": [*range(len(labels))],
        "ticktext": [*map(literal, labels)],
    }
    drawn.update_layout({f"xaxis{axes}": fixed | across, f"yaxis{axes}": fixed | down})
    above = {"xref": "paper", "yref": "paper", "x": 0, "y": domain[1], "yanchor": "bottom"}
    drawn.add_annotation(text=f"<b>{panel.title}</b>", showarrow=False, xanchor="left", **above)
    if (at := panel.no_effect) is not None:
        line = {"color": NEUTRAL, "dash": "dot", "width": 1.5}
        ends = {"x0": at, "x1": at, "y0": 0, "y1": 1}
        drawn.add_shape(type="line", xref=f"x{axes}", yref=f"y{axes} domain", line=line, **ends)


def _add_intervals(drawn: go.Figure, panel: Panel, axes: str, colours: dict[str, str]) -> None:
    rows, levels = [*dict.fromkeys(panel.labels)], [*colours]
    for label, effect in zip(panel.labels, panel.effects, strict=True):
        assert effect.interval
        estimate, low, high = effect.interval
        colour, row = ACCENT, float(rows.index(label))
        if effect.condition is not None:
            colour = colours[effect.condition]
            row += 0.8 * ((levels.index(effect.condition) + 0.5) / len(levels) - 0.5)
        colour = colour if effect.established else faded(colour, PALE)
        said = (label, effect.condition, sentences.figure(effect), sentences.standing(effect))
        drawn.add_scatter(
            x=[estimate],
            y=[row],
            xaxis=f"x{axes}",
            yaxis=f"y{axes}",
            mode="markers",
            marker=_marker(colour, effect.established),
            error_x={"array": [high - estimate], "arrayminus": [estimate - low], "color": colour},
            hovertext=literal(", ".join(filter(None, said))),
            hoverinfo="text",
            showlegend=False,
        )


def _add_legend(drawn: go.Figure, colours: dict[str, str]) -> None:
    colour = NEUTRAL if colours else ACCENT
    markers = [(literal(level), _marker(colours[level], True)) for level in colours]
    markers += [("established", _marker(colour, True))]
    markers += [("not established", _marker(faded(colour, PALE), False))]
    for name, marker in markers:
        drawn.add_scatter(x=[None], y=[None], name=name, mode="markers", marker=marker)
    drawn.update_layout(legend={"itemclick": False, "itemdoubleclick": False})


def _marker(colour: str, is_solid: bool) -> dict[str, object]:
    symbol = "circle" if is_solid else "circle-open"
    return {"color": colour, "size": 10, "symbol": symbol, "line_width": 0 if is_solid else 2}


def _round_ratios(low: float, high: float) -> list[float] | None:
    """Over a short stretch Plotly's own ticks are round already."""
    if high / low < 4:
        return None
    steps = (1, 2, 5) if high / low < 1000 else (1,)
    powers = range(math.floor(math.log10(low)), math.ceil(math.log10(high)))
    return [step * 10.0**power for power in powers for step in steps]
