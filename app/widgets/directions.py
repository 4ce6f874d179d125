"""Asking which way each attribute is better."""

import streamlit as st

from sda_core.choices.data import ChoiceData
from sda_core.choices.read import declare


def ask_directions(data: ChoiceData) -> ChoiceData:
    roles = data.roles
    amounts = [name for name in roles.features if name not in roles.categories]
    less = st.multiselect("More is never better", amounts, roles.less_is_better)
    amounts = [name for name in amounts if name not in less]
    declared = [name for name in roles.more_is_better if name in amounts]
    return declare(data, less, st.multiselect("More is never worse", amounts, declared))
