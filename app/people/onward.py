"""From a segment or a person to What if."""

import streamlit as st

from app import navigation, state
from app.widgets.audience import choose


def show_in_what_if(opened: state.Opened, **audience: str) -> None:
    choose(opened, **audience)
    st.switch_page(navigation.page("what_if"))
