"""Taking a table away."""

from collections.abc import Callable, Mapping
from functools import partial
from typing import Any

import pandas as pd
import streamlit as st

from sda_core.analysis.export import to_csv, to_excel


def download(label: str, content: Callable[[], str | bytes], file: str) -> None:
    """`file` is our name, never the user's, and unique on the page."""
    icon = ":material/download:"
    st.download_button(
        label, content, file, key=file, on_click="ignore", type="tertiary", icon=icon
    )


def downloads(table: pd.DataFrame, name: str) -> None:
    with st.container(horizontal=True, horizontal_alignment="right"):
        download("CSV", partial(to_csv, table), f"{name}.csv")
        download("Excel", partial(to_excel, table), f"{name}.xlsx")


def show_table(
    table: pd.DataFrame,
    name: str,
    columns: Mapping[str, Any] | None = None,
    decimals: int | None = None,
) -> None:
    """The download keeps every decimal."""
    shown = table if decimals is None else table.round(decimals)
    st.dataframe(
        shown, hide_index=not any(table.index.names), column_config=columns, placeholder=""
    )
    downloads(table, name)


def number(label: str, style: str = "%.2f", meaning: str | None = None) -> Any:
    return st.column_config.NumberColumn(label, format=style, help=meaning)
