"""Bars with whiskers, in plain HTML: a dozen Plotly figures would take seconds to draw."""

import math
from collections.abc import Sequence
from typing import NamedTuple

from app.text import html
from sda_core.analysis.inference.figure import Interval


class Bar(NamedTuple):
    label: str
    figure: Interval
    text: str
    colour: str


def bars(caption: str, rows: Sequence[Bar]) -> str:
    ends = [0.0, *(end for row in rows for end in row.figure if math.isfinite(end))]
    left, width = min(ends), (max(ends) - min(ends)) or 1

    def span(one: float, other: float) -> str:
        if not math.isfinite(one + other):
            return "display: none"
        return (
            f"left: {(min(one, other) - left) / width:.1%}; width: {abs(other - one) / width:.1%}"
        )

    body = "".join(
        f'<tr><th scope="row">{html(label)}</th><td><div class="track">'
        f'<div class="bar" style="{span(0, value)}; background: {colour}"></div>'
        f'<div class="zero" style="left: {-left / width:.1%}"></div>'
        f'<div class="whisker" style="{span(low, high)}"></div>'
        f"</div></td><td>{html(text)}</td></tr>"
        for label, (value, low, high), text, colour in rows
    )
    return f'<table class="bars-of"><caption>{html(caption)}</caption>{body}</table>'
