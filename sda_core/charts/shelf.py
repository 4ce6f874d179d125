"""Figures of a shelf."""

from collections.abc import Mapping

import pandas as pd
import plotly.graph_objects as go

from sda_core.charts.base import literal, row_figure
from sda_core.charts.market import OF_NONE, whiskers


def share_bars(shares: pd.DataFrame, colours: Mapping[str, str]) -> go.Figure:
    return _bars(shares[["share", "low", "high"]], "share (%)", colours)


def source_bars(sources: pd.DataFrame, product: str, colours: Mapping[str, str]) -> go.Figure:
    return _bars(sources.filter(like="lost"), f"share lost to {product} (points)", colours)


def _bars(shares: pd.DataFrame, label: str, colours: Mapping[str, str]) -> go.Figure:
    return row_figure(label, len(shares)).add_bar(
        x=100 * shares.iloc[:, 0],
        y=[literal(name) for name in shares.index],
        error_x=whiskers(shares),
        orientation="h",
        marker_color=[colours.get(name, OF_NONE) for name in shares.index],
        hovertemplate="%{x:.1f}<extra></extra>",
    )
