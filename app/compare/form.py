"""Asking for a comparison."""

from contextlib import suppress
from dataclasses import replace
from functools import partial

import streamlit as st

from app import selection
from app.actions import submit
from app.importing import library
from app.importing.fields import put
from app.widgets.directions import ask_directions
from app.widgets.layout import contained
from app.widgets.picker import pick
from app.widgets.tuning import ask_search
from sda_core.analysis.compare.plan import HOLD_OUT, LAYOUTS, MOST_SPLITS, Plan, make_plan
from sda_core.analysis.verdict.effects import needs_directions
from sda_core.choices.data import ChoiceData
from sda_core.choices.fingerprint import fingerprint
from sda_core.errors import SdaError
from sda_core.runs.comparisons import Comparisons, KeptComparison
from sda_core.specs.catalog import catalog
from sda_core.wording import counted


def _forget() -> None:
    st.session_state.pop("to_compare", None)


@st.dialog("New comparison", width="medium", on_dismiss=_forget)
def new_comparison(comparisons: Comparisons) -> None:
    with contained():
        _form(comparisons)


def _form(comparisons: Comparisons) -> None:
    left, right = st.columns(2)
    with left:
        # The selection changes only once the comparison starts.
        chosen = st.session_state.get("to_compare", selection.current().dataset)
        pick("Data", library.dataset_titles(), chosen, partial(put, "to_compare"))
        dataset = library.load(chosen)
    if dataset.data.roles.chosen is None:
        raise SdaError(library.NO_PICKS)
    layout = right.selectbox("Layout", LAYOUTS, format_func=lambda name: LAYOUTS[name].title)
    specs = catalog()
    models = st.multiselect(
        "Models",
        specs,
        LAYOUTS[layout].models,
        format_func=lambda name: specs[name].title,
        placeholder="None: only ask whether context matters",
    )
    left, right = st.columns(2, vertical_alignment="bottom")
    splits = left.number_input("Random splits", 1, MOST_SPLITS, 3, help="Each holds out a fifth.")
    verdict = right.checkbox("Ask whether context matters", True)
    if verdict and needs_directions(dataset.data):
        st.caption("To measure attraction, compromise and similarity, say which way is better.")
        dataset = replace(dataset, data=ask_directions(dataset.data))
    hold_out = "people"
    if dataset.data.people < len(dataset.data):
        hold_out = st.radio("Predict", HOLD_OUT, format_func=HOLD_OUT.__getitem__, horizontal=True)
    search = ask_search("Tune every network")
    plan = make_plan(dataset.data, models, layout, splits=splits, search=search, hold_out=hold_out)
    st.caption(f"{counted(len(plan.cells()), 'fit')}. Results appear as they come.")
    start = partial(_start, comparisons, dataset, plan, verdict)
    submit("Start comparing", "", start, type="primary", disabled=not (models or verdict))


def _start(comparisons: Comparisons, dataset: library.Dataset, plan: Plan, verdict: bool) -> None:
    kept = _under_way(comparisons, dataset.data, plan, verdict)
    kept = kept or comparisons.create(dataset.data, dataset.title, plan, verdict, dataset.example)
    kept.job.start()
    _forget()
    selection.choose_comparison(kept.id)


def _under_way(
    comparisons: Comparisons, data: ChoiceData, plan: Plan, verdict: bool
) -> KeptComparison | None:
    """The same comparison, if it has been started already, as from another tab."""
    for kept in comparisons.on(fingerprint(data)).values():
        asked = kept.request
        alike = (asked.roles, asked.plan, asked.verdict) == (data.roles, plan, verdict)
        with suppress(SdaError):
            if alike and kept.job.status().active:
                return kept
    return None
