"""A shelf's tables, written out for people to read."""

from collections.abc import Callable
from functools import partial

import numpy as np
import pandas as pd

from sda_core.analysis.edits import price_first
from sda_core.analysis.shelf import gains
from sda_core.analysis.shelf.best import Best
from sda_core.analysis.shelf.changes import written
from sda_core.analysis.shelf.offer import Offer
from sda_core.wording import amount, interval, percent, signed_points


def _points(share: float) -> str:
    return percent(share).replace("%", "")


def _difference(change: float) -> str:
    return signed_points(change).removeprefix("+")


STYLES: dict[str, tuple[str, gains.Style]] = {
    "share": ("share (%)", _points),
    "revenue": ("revenue per chooser", amount),
    "profit": ("profit per chooser", amount),
    "gain": ("more profit than the first", amount),
    "revenue_gain": ("more revenue than the first", amount),
    "share_gain": ("more than the first (points)", _difference),
    "without": ("without it (%)", _points),
    "with": ("with it (%)", _points),
    "lost": ("lost to it (points)", _difference),
    "part": ("part of its share", partial(percent, decimals=0)),
}


def readable(table: pd.DataFrame) -> pd.DataFrame:
    """Each figure as text, with any interval in brackets."""
    table = table.rename(columns={"low": "share_low", "high": "share_high"})
    columns = {
        heading: _with_interval(table, name, style)
        for name, (heading, style) in STYLES.items()
        if name in table and table[name].notna().any()
    }
    return pd.DataFrame(columns, table.index)


def described(shelf: Offer, shares: pd.DataFrame, first: list[str] | None = None) -> pd.DataFrame:
    """The products' price, `readable` figures and other attributes. Those named `first` lead."""
    attributes = written(shelf.model, shelf.products)
    attributes = attributes[price_first(shelf.model, attributes.columns)]
    attributes = attributes.rename(columns=shelf.model.roles.label).reindex(shares.index)
    attributes = attributes.fillna("")
    table = pd.concat([attributes.iloc[:, :1], readable(shares), attributes.iloc[:, 1:]], axis=1)
    return table.iloc[np.argsort(~table.index.isin(first or []), kind="stable")]


def alternatives(best: Best) -> pd.DataFrame:
    table, objective = best.alternatives(), best.space.brief.maximise
    _, style, unit = gains.styles(objective, best.ranking)
    heading = f"less {objective} ({unit.strip()})" if unit else f"less {objective} per chooser"
    columns = {
        heading: _with_interval(table, "behind", style),
        "how it differs": table["differs"].tolist(),
    }
    return pd.DataFrame(columns, table.index)


def _with_interval(table: pd.DataFrame, name: str, style: Callable[[float], str]) -> list[str]:
    figures = table.reindex(columns=[name, f"{name}_low", f"{name}_high"]).astype(float).round(9)
    return [
        "" if pd.isna(value) else style(value) + interval(low, high, style)
        for value, low, high in figures.to_numpy() + 0.0
    ]
