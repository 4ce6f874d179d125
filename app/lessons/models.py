"""The lessons' models and fits, made once and shared by every visitor. Nothing is written to disk.

Torch is imported on first use, so that a page can draw its controls before it waits.
"""

import threading
from functools import lru_cache
from typing import TYPE_CHECKING

import streamlit as st

from sda_core.analysis.lessons.shopper import Shopper
from sda_core.analysis.lessons.studies import EFFECTS

if TYPE_CHECKING:
    from sda_core.analysis.lessons.effects import Comparison
    from sda_core.analysis.lessons.learner import Recovery
    from sda_core.analysis.theory.gap import Errors
    from sda_core.model.choice_model import ChoiceModel

# One fit at a time, so that a whole class pressing a button leaves the processor free for drags.
_FITTING = threading.Lock()


@lru_cache(maxsize=256)
def model_of(shopper: Shopper) -> "ChoiceModel":
    from sda_core.analysis.lessons.shop import shopper_model

    return shopper_model(shopper)


@st.cache_resource(max_entries=64, show_spinner="Simulating shoppers and fitting")
def recovery(shopper: Shopper, shoppers: int, sample: int) -> "Recovery":
    from sda_core.analysis.lessons.learner import recover

    with _FITTING:
        return recover(shopper, shoppers, sample)


@st.cache_resource(show_spinner="Fitting to the study")
def comparison(effect: str, fitted: bool) -> "Comparison":
    from sda_core.analysis.lessons.effects import compare

    with _FITTING:
        return compare(EFFECTS[effect], fitted)


@st.cache_resource(show_spinner=False)
def errors(model: str, sets: int, attributes: int) -> "Errors":
    from sda_core.analysis.theory.gap import measure_gap

    with _FITTING:
        return measure_gap(model, sets, attributes)
