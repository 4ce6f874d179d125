"""Trying on the stage the effects of context that a model leaves out."""

from functools import partial

import streamlit as st

from app import state
from app.typed import tie
from app.widgets.layout import contained
from sda_core.model.record import Epoch
from sda_core.training.refits import refit_with_context
from sda_core.wording import joined

Mechanisms = tuple[str, ...]
# Each holds a model and its views.
MOST_KEPT = 8
COST = "The model is fitted again with it, once, which takes about as long as training did."
FITTING = "Fitting again with {}. Using the page meanwhile starts this again."
NOT_ESTABLISHED = "Not established: {}. You switched that on, so this is a trial and no finding."


def switches(opened: state.Opened, is_for_everyone: bool) -> Mechanisms:
    """Draws one for each mechanism that was tested and left out, and returns those that are on."""
    left_out = opened.model.spec.left_out
    if not left_out:
        return ()
    held: dict[str, bool] = st.session_state.setdefault("tried", {}).setdefault(opened.run.id, {})
    whom = "" if is_for_everyone else " for everyone"
    st.caption(f"Try an effect that is not established{whom}", help=COST)
    with st.container(horizontal=True):
        for name in left_out:
            is_on = is_for_everyone and held.get(name, False)
            tied = tie(f"try_{opened.run.id}_{name}", is_on, partial(held.__setitem__, name))
            st.toggle(name.capitalize(), disabled=not is_for_everyone, **tied)
    return tuple(name for name in left_out if is_for_everyone and held.get(name))


def tried(opened: state.Opened, mechanisms: Mechanisms) -> state.Opened:
    """The run as it would be with these on, and said to be so. If the fit fails, the run itself."""
    # Always there, so that what follows keeps its place, and a half-typed field its text.
    place = st.empty()
    if not mechanisms:
        return opened
    kept = _kept(opened, mechanisms)[1]
    with place, contained():
        if not kept:
            kept.append(_refitted(opened, mechanisms))
        st.warning(NOT_ESTABLISHED.format(joined(mechanisms, "and")))
    return kept[0] if kept else opened


@st.cache_resource(max_entries=MOST_KEPT, show_spinner=False, hash_funcs={state.Opened: id})
def _kept(opened: state.Opened, mechanisms: Mechanisms) -> tuple[state.Opened, list[state.Opened]]:
    """A place for the refit, since a cached function would replay the progress bar.

    The run is held too, so that its id cannot pass to another.
    """
    return opened, []


def _refitted(opened: state.Opened, mechanisms: Mechanisms) -> state.Opened:
    fitting = FITTING.format(joined(mechanisms, "and"))
    # The bar may be out of sight from the switch.
    st.toast(fitting)
    bar = st.progress(0.0, fitting)

    def report(epoch: Epoch) -> None:
        bar.progress(min(epoch.done, 1.0), fitting)

    run, data = opened.run, opened.data
    model = refit_with_context(opened.model, run.learned_from(data), mechanisms, report)
    return state.Opened(run, model, data)
