"""Taking a table away."""

from collections.abc import Mapping
from functools import partial
from typing import Any

import pandas as pd
import streamlit as st

from sda_core.analysis.export import to_csv, to_excel


def downloads(table: pd.DataFrame, name: str) -> None:
    """CSV and Excel buttons. `name` is ours, never the user's, and unique on the page."""
    with st.container(horizontal=True, horizontal_alignment="right"):
        for label, ending, write in (("CSV", "csv", to_csv), ("Excel", "xlsx", to_excel)):
            st.download_button(
                label,
                partial(write, table),
                f"{name}.{ending}",
                key=f"download_{name}_{ending}",
                on_click="ignore",
                type="tertiary",
                icon=":material/download:",
            )


def show_table(table: pd.DataFrame, name: str, columns: Mapping[str, Any] | None = None) -> None:
    st.dataframe(
        table, hide_index=not any(table.index.names), column_config=columns, placeholder=""
    )
    downloads(table, name)


def number(label: str, style: str = "%.2f", meaning: str | None = None) -> Any:
    return st.column_config.NumberColumn(label, format=style, help=meaning)
