"""Which model, and how is it going?"""

import streamlit as st

from app import state
from app.train.model_form import choose_model, more_settings
from app.train.run_list import run_list
from app.train.run_view import show_run
from app.widgets.data_source import choose_dataset

st.title("Train", anchor=False)
form, result = st.columns([1, 2], gap="large")
workspace = state.workspace()
with form:
    dataset = choose_dataset()
    spec = choose_model(dataset.data if dataset else None)
    # Above the settings, so that the run is in view when it starts.
    start = st.container()
    if dataset:
        dataset, settings = more_settings(dataset, spec)
    pressed = start.button("Start training", type="primary", disabled=not dataset, width="stretch")
    if pressed and dataset:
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
