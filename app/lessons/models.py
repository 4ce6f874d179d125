"""The lessons' models and fits, made once and shared by every visitor. Nothing goes to disk."""

import threading
from functools import lru_cache

import streamlit as st

from sda_core.model.choice_model import ChoiceModel
from sda_core.teaching.claims import EFFECTS
from sda_core.teaching.effects import Accounts, compare
from sda_core.teaching.learner import Recovery, recover
from sda_core.teaching.shop import shopper_model
from sda_core.teaching.shopper import OPENING, Shopper
from sda_core.teaching.theory.gap import Errors, measure_gap

# One fit at a time, so that a whole class pressing a button leaves the processor free for drags.
_FITTING = threading.Lock()


@lru_cache(maxsize=256)
def model_of(shopper: Shopper) -> ChoiceModel:
    return shopper_model(shopper)


@st.cache_resource(max_entries=64, show_spinner="Simulating shoppers and fitting")
def recovery(shopper: Shopper, shoppers: int, sample: int) -> Recovery:
    with _FITTING:
        return recover(shopper, shoppers, sample)


@st.cache_resource(show_spinner="Fitting to the study")
def comparison(name: str, fitted: bool, dominance: bool, variant: bool) -> Accounts:
    effect = EFFECTS[name].varied() if variant else EFFECTS[name]
    with _FITTING:
        return compare(effect, fitted, OPENING if dominance else Shopper())


@st.cache_resource(show_spinner=False)
def errors(model: str, sets: int, attributes: int) -> Errors:
    with _FITTING:
        return measure_gap(model, sets, attributes)
