"""Shares before and after a change, as an HTML table with bars."""

from collections.abc import Mapping

import pandas as pd

from app.text import html
from sda_core.analysis.scenarios.sentences import spoken
from sda_core.charts.palette import GAIN, LOSS
from sda_core.model.choice_model import ChoiceModel
from sda_core.wording import interval, percent, signed_points


def share_bars(
    shares: pd.DataFrame,
    model: ChoiceModel,
    colours: Mapping[str, str],
    logit: pd.DataFrame | None = None,
    band: str = "band",
) -> str:
    """`shares` has `before`, `after` and `change` by option, and may have their intervals."""
    shares = shares.dropna(axis=1, how="all")
    if not shares["change"].any():
        # Before any edit, a change has no interval to show.
        shares, logit = shares.drop(columns=["change_low", "change_high"], errors="ignore"), None
    widest = shares.filter(["before", "after", "after_high"]).to_numpy().max()
    rows = []
    for option, row in shares.to_dict("index").items():
        bars = "".join(
            f'<div class="{side}" style="width:{row[side] / widest:.1%};'
            f'background:{colours[str(option)]}"></div>'
            for side in ("before", "after")
        )
        if "after_low" in row:
            start, length = row["after_low"], row["after_high"] - row["after_low"]
            place = f"margin-left:{start / widest:.1%};width:{length / widest:.1%}"
            bars += f'<div class="band" style="{place}"></div>'
        cells = [percent(row["before"]), f"<b>{percent(row['after'])}</b>", _points(row["change"])]
        if "change_low" in row:
            ends = interval(row["change_low"], row["change_high"], signed_points)
            cells.append(f"<small>{ends.strip(' ()')}</small>")
        if logit is not None:
            start, change = logit["before"][str(option)], logit["change"][str(option)]
            cells.append(f"{_points(change)}<br><small>from {percent(start)}</small>")
        label = html(spoken(model, str(option)) if option == model.roles.none else option)
        name = f'<td class="name" title="{label}">{label}</td>'
        figures = "".join(f"<td>{cell}</td>" for cell in cells)
        rows.append(f'<tr>{name}<td class="bars">{bars}</td>{figures}</tr>')
    headings = ["", "", "before", "after", "points"]
    if "change_low" in shares:
        headings.append(html(band))
    if logit is not None:
        headings.append("a logit says")
    header = "".join(f"<th>{heading}</th>" for heading in headings)
    return f'<table class="shares"><tr>{header}</tr>{"".join(rows)}</table>'


def _points(change: float) -> str:
    if abs(change) < 0.0005:
        return "0.0"
    return f'<span style="color:{GAIN if change > 0 else LOSS}">{signed_points(change)}</span>'
