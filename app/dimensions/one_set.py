"""One set as the personal model sees it."""

from pathlib import Path

import pandas as pd
import streamlit as st

from app import state
from app.text import html
from app.widgets.downloads import downloads
from app.widgets.layout import chart
from sda_core.analysis.dimensions.one_set import OneSet
from sda_core.charts.cards import one_set_strips

STYLE = Path(__file__).with_name("one_set.css")
MOST_OPTIONS = 12
ADDS = "Small figures are the log-odds that each adds, against the set's mean."
WEIGHTS = "A weight is this set's and this chooser's, against the mean of all sets."


def draw_set(opened: state.Opened, name: str) -> None:
    seen = opened.dimensions.cards().one_set(name)
    st.html(STYLE)
    st.html(_table(seen))
    notes = [ADDS, WEIGHTS if seen.weights else ""]
    if len(seen.shares) > MOST_OPTIONS:
        notes.append(f"The table has the {MOST_OPTIONS} likeliest options, and the download all.")
    st.caption(" ".join(notes))
    chart(one_set_strips(seen, opened.colours(seen.shares.index.tolist())))
    downloads(seen.table(), "set-terms")


def _table(seen: OneSet) -> str:
    likeliest = seen.shares.nlargest(MOST_OPTIONS).index
    options = [own for own in seen.shares.index if own in likeliest]
    extras = {
        "Reference point": seen.references_said,
        "Weight": {name: f"× {weight:.1f}" for name, weight in seen.weights.items()},
    }
    extras = {heading: own for heading, own in extras.items() if own}
    headings = "".join(f"<th>{html(own)}</th>" for own in ["", *options, *extras])
    rows = [f"<tr>{headings}</tr>"]
    for name in seen.added.index:
        cells = [
            html(seen.options.loc[name, own]) + _adds(seen.added, name, own) for own in options
        ]
        rows.append(_row(name, [*cells, *(html(own.get(name, "")) for own in extras.values())]))
    for name in seen.others.index[seen.others.round(1).any(axis=1)]:
        rows.append(_row(name.capitalize(), [_adds(seen.others, name, own) for own in options]))
    rows.append(_row("Predicted share", [f"<b>{seen.shares[own]:.0%}</b>" for own in options]))
    return f'<div class="one-set as-seen"><table>{"".join(rows)}</table></div>'


def _adds(table: pd.DataFrame, name: str, option: str) -> str:
    adds = table[option][name]
    return "" if pd.isna(adds) else f"<small>{adds:+z.1f}</small>".replace("-", "−")


def _row(name: str, cells: list[str]) -> str:
    return f"<tr><th>{html(name)}</th>{''.join(f'<td>{cell}</td>' for cell in cells)}</tr>"
