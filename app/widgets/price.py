"""Which attribute is the price: asked once per run, and remembered across pages."""

import streamlit as st

from app import state
from sda_core.analysis.edits import likely_price


def choose_price(opened: state.Opened) -> str | None:
    names = [amount.name for amount in opened.model.columns.amounts]
    key = price_key(opened)
    st.session_state.setdefault(key, likely_price(opened.model))
    return st.selectbox(
        "Price, for revenue",
        [*names, None],
        format_func=lambda name: name or "(no price)",
        key=key,
        persist_state="session",
    )


def price_key(opened: state.Opened) -> str:
    return f"price_{opened.run.id}"
