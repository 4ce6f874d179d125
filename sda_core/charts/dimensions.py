"""Figures of what a model has learned."""

import pandas as pd
import plotly.graph_objects as go

from sda_core.charts.base import add_band, figure, literal, row_figure
from sda_core.charts.palette import ACCENT, GAIN, LOSS, NEUTRAL, OPTIONS, faded


def influence_bars(overview: pd.DataFrame, stability: pd.DataFrame | None = None) -> go.Figure:
    """With a stability table, unstable dimensions are grey and stable ones get a band."""
    drawn = row_figure("share of influence on choices", len(overview))
    stable = pd.Series(True, overview.index) if stability is None else stability["stable"]
    labels = _labels(overview["name"], stability)
    drawn.add_bar(
        x=overview["influence"],
        y=labels,
        orientation="h",
        marker_color=[ACCENT if ok else faded(NEUTRAL, 0.6) for ok in stable],
        texttemplate="%{x:.0%}" if stability is None else None,
        hovertemplate="%{x:.0%}<extra></extra>",
    )
    if stability is not None:
        bands = stability[stable]
        _add_whiskers(drawn, labels[stable], bands["influence_low"], bands["influence_high"])
    ranked = overview["influence"].sort_values(ascending=False, kind="stable").index
    drawn.update_yaxes(categoryarray=labels[ranked].tolist())
    return drawn.update_xaxes(tickformat=".0%", rangemode="tozero").update_layout(showlegend=False)


def mechanism_bars(
    mechanisms: pd.DataFrame, names: pd.Series, stability: pd.DataFrame | None = None
) -> go.Figure:
    """Each dimension's influence, stacked by mechanism."""
    ranked = mechanisms.loc[mechanisms.sum(axis=1).sort_values(ascending=False).index]
    drawn = row_figure("share of influence on choices", len(ranked) + 1)
    colours = (ACCENT, *OPTIONS[:3], faded(NEUTRAL, 0.6))
    for (mechanism, share), colour in zip(ranked.items(), colours, strict=True):
        drawn.add_bar(
            x=share,
            y=_labels(names, stability)[ranked.index],
            name=mechanism,
            orientation="h",
            marker_color=colour,
            hovertemplate="%{x:.0%}",
        )
    drawn.update_layout(barmode="stack", legend_traceorder="normal")
    return drawn.update_xaxes(tickformat=".0%")


def gap_curve(effect: pd.DataFrame, label: str) -> go.Figure:
    drawn = figure(f"{label}, less the set's mean", "added to the log-odds", height=240)
    add_band(drawn, effect["gap"], effect["low"], effect["high"])
    drawn.add_scatter(x=effect["gap"], y=effect["effect"], line_color=OPTIONS[0], hoverinfo="x+y")
    return drawn.update_layout(showlegend=False)


def attribute_bars(attributes: pd.DataFrame) -> go.Figure:
    drawn = row_figure("share of the dimension", len(attributes), row_height=26)
    drawn.add_bar(
        x=attributes["share"],
        y=attributes["attribute"].map(literal),
        orientation="h",
        marker_color=ACCENT,
        texttemplate="%{x:.0%}",
        hoverinfo="skip",
    )
    return drawn.update_xaxes(tickformat=".0%")


def value_curve(
    curve: pd.DataFrame, label: str, reach: tuple[float, float] | None = None
) -> go.Figure:
    """One attribute's part of a value. Any `low` and `high` columns are drawn as a band."""
    drawn = figure(label, "value", height=240).update_yaxes(range=reach)
    banded = "low" in curve
    if curve["amount"].isna().all():
        levels = curve["level"].map(literal)
        drawn.add_bar(x=levels, y=curve["value"], marker_color=ACCENT, hoverinfo="x+y")
        if banded:
            _add_whiskers(drawn, levels, curve["low"], curve["high"], upright=True)
        drawn.update_xaxes(type="category")
    else:
        if banded:
            add_band(drawn, curve["amount"], curve["low"], curve["high"])
        drawn.add_scatter(x=curve["amount"], y=curve["value"], line_color=ACCENT, hoverinfo="x+y")
    return drawn.update_layout(showlegend=False)


def gain_loss_curve(curve: pd.DataFrame) -> go.Figure:
    drawn = figure("value against the reference point", "as it is felt")
    shade = faded(NEUTRAL, 0.3)
    drawn.add_bar(
        x=curve["relative"], y=curve["options"], name="options", marker_color=shade, yaxis="y2"
    )
    for name, side, colour in (
        ("losses", curve[curve["relative"] <= 1e-12], LOSS),
        ("gains", curve[curve["relative"] >= -1e-12], GAIN),
    ):
        line = {"color": colour, "width": 3}
        drawn.add_scatter(
            x=side["relative"], y=side["perceived"], name=name, mode="lines", line=line
        )
    return drawn.update_layout(yaxis2={"overlaying": "y", "visible": False}, bargap=0.05)


def reference_histogram(positions: pd.DataFrame) -> go.Figure:
    drawn = figure("where the reference point lies in its set", "sets")
    bins = {"start": -0.0125, "end": 1.0125, "size": 0.025}
    position = positions["position"].dropna()
    inside = position.between(-1e-6, 1 + 1e-6).all()
    drawn.add_histogram(x=position, marker_color=ACCENT, xbins=bins if inside else None)
    ticks = {"tickvals": [0, 0.5, 1], "ticktext": ["worst option", "midway", "best option"]}
    return drawn.update_xaxes(range=[-0.1, 1.1] if inside else None, **ticks)


def weight_trend(trend: pd.DataFrame, label: str) -> go.Figure:
    drawn = figure(label, "weight").update_yaxes(rangemode="tozero")
    if pd.api.types.is_numeric_dtype(trend["at"]):
        add_band(drawn, trend["at"], trend["low"], trend["high"])
        drawn.add_scatter(x=trend["at"], y=trend["weight"], line_color=ACCENT, mode="lines+markers")
        if len(trend) <= 6 and (trend["at"] % 1 == 0).all():
            drawn.update_xaxes(tickvals=trend["at"])
    else:
        levels = trend["at"].map(literal)
        drawn.add_bar(x=levels, y=trend["weight"], marker_color=ACCENT)
        _add_whiskers(drawn, levels, trend["low"], trend["high"], upright=True)
        drawn.update_xaxes(type="category")
    return drawn.update_traces(hoverinfo="x+y").update_layout(showlegend=False)


def set_strips(terms: pd.DataFrame, colours: dict[str, str], show_reference: bool) -> go.Figure:
    """One strip per dimension, from the table that `SetBrowser.strips` returns."""
    strips = terms.drop_duplicates("dimension")
    weighted = bool((strips["weight"].fillna(1) != 1).any())
    labels = {
        strip.dimension: literal(strip.name)
        + (f"<br>weight {strip.weight:.2f}" if weighted else "")
        for strip in strips.itertuples()
    }
    drawn = row_figure("worse ← value on the dimension → better", len(strips), row_height=50)
    drawn.update_yaxes(showgrid=True, categoryarray=list(labels.values()))
    if show_reference and strips["reference"].notna().any():
        drawn.add_scatter(
            x=strips["reference"],
            y=strips["dimension"].map(labels),
            name="reference point",
            mode="markers",
            marker={"symbol": "line-ns", "size": 26, "line": {"width": 3, "color": NEUTRAL}},
            hoverinfo="x+name",
        )
    for option, own in terms.groupby("option", sort=False):
        drawn.add_scatter(
            x=own["position"],
            y=own["dimension"].map(labels),
            name=literal(option),
            mode="markers",
            marker={"size": 15, "color": colours[str(option)], "opacity": 0.85},
            hoverinfo="x+name",
        )
    return drawn.update_xaxes(zeroline=False).update_layout(showlegend=len(colours) <= 12)


def _labels(names: pd.Series, stability: pd.DataFrame | None) -> pd.Series:
    names = names.map(literal)
    return names if stability is None else names.where(stability["stable"], names + " (unstable)")


def _add_whiskers(
    drawn: go.Figure, labels: pd.Series, low: pd.Series, high: pd.Series, upright: bool = False
) -> None:
    for label, *ends in zip(labels, low, high, strict=True):
        along, across = ([label] * 2, ends) if upright else (ends, [label] * 2)
        marker = {
            "symbol": "line-ew" if upright else "line-ns",
            "line": {"width": 2, "color": NEUTRAL},
        }
        drawn.add_scatter(x=along, y=across, line_color=NEUTRAL, marker=marker, hoverinfo="skip")
