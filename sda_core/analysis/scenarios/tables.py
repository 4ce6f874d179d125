"""A table of shares and money, written out for people to read."""

from collections.abc import Callable

import pandas as pd

from sda_core.wording import (
    amount,
    percent,
    signed_amount,
    signed_points,
    whole_percent,
    with_interval,
)

Style = Callable[[float], str]


def _in_percent(share: float) -> str:
    return percent(share).replace("%", "")


def in_points(change: float) -> str:
    return signed_points(change).removeprefix("+")


STYLES: dict[str, tuple[str, Style]] = {
    "before": ("before (%)", _in_percent),
    "after": ("after (%)", _in_percent),
    "change": ("change (points)", signed_points),
    "revenue_after": ("revenue per choice", amount),
    "revenue_change": ("its change", signed_amount),
    "share": ("share (%)", _in_percent),
    "revenue": ("revenue per chooser", amount),
    "profit": ("profit per chooser", amount),
    "gain": ("more profit than the first", amount),
    "revenue_gain": ("more revenue than the first", amount),
    "share_gain": ("more than the first (points)", in_points),
    "without": ("without it (%)", _in_percent),
    "with": ("with it (%)", _in_percent),
    "lost": ("lost to it (points)", in_points),
    "part": ("part of its share", whole_percent),
}


def readable(table: pd.DataFrame) -> pd.DataFrame:
    """Each figure as text, with any interval in brackets."""
    table = table.rename(columns={"low": "share_low", "high": "share_high"})
    columns = {
        heading: written(table, name, style)
        for name, (heading, style) in STYLES.items()
        if name in table and table[name].notna().any()
    }
    return pd.DataFrame(columns, table.index)


def written(table: pd.DataFrame, name: str, style: Style) -> list[str]:
    figures = table.reindex(columns=[name, f"{name}_low", f"{name}_high"]).astype(float).round(9)
    return [
        "" if pd.isna(value) else with_interval(value, low, high, style)
        for value, low, high in figures.to_numpy() + 0.0
    ]
