"""Which model, and how is it going?"""

from contextlib import suppress

import streamlit as st

from app import selection, state
from app.actions import submit
from app.train.data_source import Dataset, choose_dataset, show_uploader
from app.train.model_form import choose_model, more_settings
from app.train.run_list import run_list
from app.train.run_view import show_run
from app.widgets.layout import contained, nothing_to_show
from app.widgets.trash import trash_list
from sda_core.choices.fingerprint import fingerprint
from sda_core.errors import SdaError
from sda_core.runs.run import Run, Settings


def under_way(dataset: Dataset, settings: Settings) -> Run | None:
    """The same training, if it has been started already, as from another tab."""
    for run in state.workspace().on(fingerprint(dataset.data)).values():
        alike = (run.request.roles, run.request.settings) == (dataset.data.roles, settings)
        with suppress(SdaError):
            if alike and run.training.status().active:
                return run
    return None


def start_training() -> None:
    if dataset:
        run = under_way(dataset, settings)
        run = run or state.workspace().create(
            dataset.data, dataset.title, settings, dataset.example
        )
        run.training.start()
        selection.choose_run(run.id)
        show_uploader(is_upload)


st.title("Train", anchor=False)
form, result = st.columns([1, 2], gap="large")
with form:
    dataset, is_upload = choose_dataset()
    spec = choose_model(dataset.data if dataset else None)
    # Above the settings, so that the run is in view when it starts.
    start = st.container()
    if dataset:
        dataset, settings = more_settings(dataset, spec)
    with start:
        label = "Start training"
        submit(label, "", start_training, type="primary", disabled=not dataset, width="stretch")

with result, contained():
    shown = selection.run()
    if is_upload and not (shown and dataset and shown.fingerprint == fingerprint(dataset.data)):
        nothing_to_show("This upload has no trained model yet.")
    elif shown:
        show_run(shown)
    else:
        nothing_to_show(selection.lacks("trained model"))
run_list()
trash_list("run")
