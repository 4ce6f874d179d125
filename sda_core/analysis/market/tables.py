"""A table of shares, written out for people to read."""

from collections.abc import Callable

import pandas as pd

from sda_core.wording import amount, interval, percent, signed_points


def _in_percent(share: float) -> str:
    return percent(share).removesuffix("%")


def _signed(change: float) -> str:
    return f"+{amount(change)}" if change > 0 else amount(change)


STYLES: dict[str, tuple[str, Callable[[float], str]]] = {
    "before": ("before (%)", _in_percent),
    "after": ("after (%)", _in_percent),
    "change": ("change (points)", signed_points),
    "revenue_after": ("revenue per choice", amount),
    "revenue_change": ("its change", _signed),
}


def readable(shares: pd.DataFrame) -> pd.DataFrame:
    """Each figure as text, with any interval in brackets."""
    columns = {}
    for name, (heading, style) in STYLES.items():
        if name in shares:
            figures = shares[[name, f"{name}_low", f"{name}_high"]].round(9).to_numpy()
            columns[heading] = [
                "" if pd.isna(value) else style(value) + interval(low, high, style)
                for value, low, high in figures
            ]
    return pd.DataFrame(columns, shares.index)
