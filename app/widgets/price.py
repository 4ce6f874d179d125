"""Which attribute is the price: asked once per run, and remembered across pages."""

from functools import partial

import streamlit as st

from app import drafts, state
from app.typed import tie_choice
from sda_core.analysis.edits import likely_price


def choose_price(opened: state.Opened, label: str = "Price, for revenue") -> str | None:
    names = [amount.name for amount in opened.model.columns.amounts]
    # None would read as an empty box, so "no price" is the empty text.
    chosen: str = st.selectbox(
        label,
        **tie_choice(
            f"price_{opened.run.id}",
            [*names, ""],
            chosen_price(opened) or "",
            partial(set_price, opened),
            lambda name: name or "(no price)",
        ),
    )
    return chosen or None


def chosen_price(opened: state.Opened) -> str | None:
    return _prices().setdefault(opened.run.id, likely_price(opened.model))


def set_price(opened: state.Opened, name: str | None) -> None:
    _prices()[opened.run.id] = name or None


def _prices() -> dict[str, str | None]:
    return drafts.kept_dict("prices", str | None)
