"""The pages, in order."""

from pathlib import Path

import streamlit as st
from streamlit.navigation.page import StreamlitPage

LEARN = {"principles": "Four principles"}
WORK = {
    "data": "Data",
    "train": "Train",
    "dimensions": "Dimensions",
    "what_if": "What if",
    "market": "Market",
}
LANDING = "principles"


def page(name: str) -> StreamlitPage:
    script = Path(__file__).parent / "app_pages" / f"{name}.py"
    return st.Page(script, title=(LEARN | WORK)[name], url_path=name, default=name == LANDING)


def pages() -> list[StreamlitPage]:
    return [page(name) for name in LEARN | WORK]


def next_step(name: str, label: str) -> None:
    st.page_link(page(name), label=label, icon=":material/arrow_forward:")
