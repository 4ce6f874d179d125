"""Which model, and how is it going?"""

from dataclasses import replace

import streamlit as st

from app import state
from app.widgets.data_source import Dataset, choose_dataset
from app.widgets.run_list import run_list
from app.widgets.run_status import show_run
from sda_core.choices.read import declare
from sda_core.runs.run import Settings
from sda_core.specs.catalog import catalog


def choose_settings() -> Settings:
    specs = catalog()
    name = st.selectbox("Model", list(specs), format_func=lambda name: specs[name].title)
    st.caption(specs[name].summary, help=f"${specs[name].formula}$\n\n{specs[name].source}")
    return Settings(name)


def more_settings(dataset: Dataset, settings: Settings) -> tuple[Dataset, Settings]:
    roles, spec = dataset.data.roles, catalog()[settings.model]
    if spec.obeys_directions:
        amounts = [name for name in roles.features if name not in roles.categories]
        less = st.multiselect("More is never better", amounts, roles.less_is_better)
        amounts = [name for name in amounts if name not in less]
        declared = [name for name in roles.more_is_better if name in amounts]
        more = st.multiselect("More is never worse", amounts, declared)
        dataset = replace(dataset, data=declare(dataset.data, less, more))
    dimensions = None
    if spec.most_dimensions > 1:
        dimensions = st.number_input(
            "Dimensions", 1, spec.most_dimensions, None, placeholder="Let the model decide"
        )
    test = st.slider("People held out for scoring", 0.0, 0.5, 0.2, 0.05, "percent")
    seed = st.number_input("Seed", 0, 2**31, 0)
    return dataset, replace(settings, seed=seed, test=test, dimensions=dimensions)


st.title("Train", anchor=False)
form, result = st.columns([1, 2], gap="large")
workspace = state.workspace()
with form:
    dataset = choose_dataset()
    settings = choose_settings()
    if dataset:
        with st.expander("More settings"):
            dataset, settings = more_settings(dataset, settings)
    if (
        st.button("Start training", type="primary", disabled=not dataset, width="stretch")
        and dataset
    ):
        run = workspace.create(dataset.data, dataset.title, settings, dataset.example)
        run.training.start()
        state.choose_run(run.id)

# Before the run itself, so that a damaged one can still be deleted.
run_list()
shown = state.current_run_id() if state.current_run_id() in workspace.all_ids() else state.FIRST_RUN
state.choose_run(shown)
st.query_params["run"] = shown
with result:
    show_run(workspace.open(shown))
