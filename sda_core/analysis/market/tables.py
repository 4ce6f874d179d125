"""A table of shares, written out for people to read."""

import pandas as pd

from sda_core.wording import amount


def readable(shares: pd.DataFrame) -> pd.DataFrame:
    """Each figure as text, with its interval in brackets."""
    styles = {
        "before": ("before (%)", lambda share: f"{share * 100:.1f}"),
        "after": ("after (%)", lambda share: f"{share * 100:.1f}"),
        "change": ("change (points)", lambda change: f"{change * 100:+z.1f}"),
        "revenue_after": ("revenue per choice", amount),
        "revenue_change": ("its change", lambda change: f"{'+' * (change > 0)}{amount(change)}"),
    }
    columns = {}
    for name, (heading, style) in styles.items():
        if name in shares:
            value, low, high = (
                shares[name + end].round(9).map(style) for end in ("", "_low", "_high")
            )
            columns[heading] = (value + " (" + low + " to " + high + ")").where(
                shares[name].notna(), ""
            )
    return pd.DataFrame(columns)
