"""How an attribute's cells are shown and chosen in a table that can be edited."""

from collections.abc import Iterable
from functools import partial
from typing import Any

import pandas as pd
import streamlit as st

from sda_core.analysis import edits
from sda_core.analysis.shelf.changes import shown
from sda_core.choices.encoding.attributes import Amount, Attribute
from sda_core.model.choice_model import ChoiceModel


def levels_of(attribute: Attribute) -> tuple[str, ...] | None:
    """What is chosen from a list. None if a number is typed."""
    if isinstance(attribute, Amount):
        return edits.YES_OR_NO if attribute.is_yes_or_no else None
    return attribute.levels


def as_text(attribute: Attribute, cell: Any) -> str:
    return "" if pd.isna(cell) or cell == "" else shown(edits.worded(attribute, cell))


def as_texts(model: ChoiceModel, table: pd.DataFrame) -> pd.DataFrame:
    known = model.columns.by_name
    return table.assign(
        **{name: table[name].map(partial(as_text, known[name])) for name in table.columns}
    )


def column_for(attribute: Attribute, label: str, texts: Iterable[str]) -> Any:
    if (levels := levels_of(attribute)) is None:
        # A number column would swallow a mistyped word without saying why.
        return st.column_config.TextColumn(label, alignment="right")
    return st.column_config.SelectboxColumn(label, options=list(dict.fromkeys([*levels, *texts])))
