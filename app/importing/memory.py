"""Results that are slow to make and belong to one visitor."""

from collections.abc import Callable
from typing import TypeVar

import streamlit as st

Result = TypeVar("Result")


def remembered(slot: str, inputs: object, make: Callable[[], Result]) -> Result:
    """Only the latest result is kept in each slot, since one may hold a large table."""
    if slot not in st.session_state or st.session_state[slot][0] != inputs:
        st.session_state.pop(slot, None)
        with st.spinner("Reading"):
            st.session_state[slot] = (inputs, make())
    result: Result = st.session_state[slot][1]
    return result
