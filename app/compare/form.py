"""Asking for a comparison."""

import streamlit as st

from app import selection
from app.importing import library
from app.text import markdown
from app.widgets.tuning import ask_search
from sda_core.analysis.compare.plan import LAYOUTS, MOST_SPLITS, make_plan
from sda_core.errors import SdaError
from sda_core.runs.comparisons import Comparisons
from sda_core.specs.catalog import catalog
from sda_core.wording import counted


@st.dialog("New comparison", width="medium")
def new_comparison(comparisons: Comparisons) -> None:
    try:
        _form(comparisons)
    except SdaError as error:
        st.error(markdown(error))


def _form(comparisons: Comparisons) -> None:
    left, right = st.columns(2)
    with left:
        dataset = library.load(library.pick_dataset("Data"))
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
    search = ask_search("Tune every network")
    plan = make_plan(dataset.data, models, layout, splits=splits, search=search)
    st.caption(f"{counted(len(plan.cells()), 'fit')}. Results appear as they come.")
    if st.button("Start comparing", type="primary", disabled=not (models or verdict)):
        kept = comparisons.create(dataset.data, dataset.title, plan, verdict, dataset.example)
        kept.job.start()
        selection.choose_comparison(kept.id)
        st.rerun()
