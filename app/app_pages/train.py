"""Which model, and how is it going?"""

import streamlit as st

from app import selection, state
from app.train.data_source import choose_dataset
from app.train.model_form import choose_model, more_settings
from app.train.run_list import run_list
from app.train.run_view import show_run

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
        selection.choose_run(run.id)
        st.rerun()

# Before the run itself, so that a damaged one can still be deleted.
run_list()
with result:
    if shown := selection.run():
        show_run(shown)
    else:
        st.info("No model has been trained on this data yet.")
