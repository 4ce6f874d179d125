"""A page's heading, with the model that it shows."""

import streamlit as st

from app import state
from sda_core.runs.run import Run
from sda_core.specs.catalog import catalog


def run_title(run: Run) -> str:
    request = run.request
    spec = request.settings.spec or catalog().get(request.settings.model)
    made = f"{request.created.astimezone():%d %b %H:%M:%S}"
    when = "pretrained" if run.id == request.example else made
    model = (spec.title if spec else request.settings.model) + ", tuned" * bool(
        request.settings.search
    )
    return f"{request.dataset} · {model} · {when}"


def _follow(run: Run) -> None:
    state.choose_run(run.id)
    state.follow_dataset(run.request.dataset)
    st.session_state.pop("dataset_id", None)


def heading_with_run(title: str) -> state.Opened:
    runs = state.finished_runs()
    wanted = state.current_run_id()
    st.session_state["run_picker"] = wanted if wanted in runs else state.FIRST_RUN
    heading, picker = st.columns([3, 2], vertical_alignment="center")
    heading.title(title, anchor=False)
    run_id = picker.selectbox(
        "Model",
        list(runs),
        format_func=lambda run_id: run_title(runs[run_id]),
        key="run_picker",
        on_change=lambda: _follow(runs[st.session_state["run_picker"]]),
        label_visibility="collapsed",
    )
    if run_id != wanted:
        st.info("That run is not in this workspace, so this is a pretrained one.")
    state.choose_run(run_id)
    st.query_params["run"] = run_id
    return state.opened(runs[run_id])
