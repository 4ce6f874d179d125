"""A page's heading, with the model that it shows."""

from typing import Literal

import streamlit as st

from app import navigation, selection, state
from app.widgets.layout import cautions, nothing_to_show
from app.widgets.picker import pick
from sda_core.choices.examples import EXAMPLES
from sda_core.runs.library import Library
from sda_core.runs.run import Run
from sda_core.specs.catalog import catalog


def run_title(run: Run, library: Library) -> str:
    request = run.request
    spec = request.settings.spec or catalog().get(request.settings.model)
    made = f"{request.created.astimezone():%d %b %H:%M:%S}"
    when = "pretrained" if run.is_pretrained else made
    if run.is_pretrained and request.example:
        when += f" · {EXAMPLES[request.example].shows}"
    model = spec.title if spec else request.settings.model
    tuned = ", tuned" if request.settings.search else ""
    seed = f", seed {request.settings.seed}" if request.settings.seed else ""
    return f"{library.title_of(run)} · {model}{tuned}{seed} · {when}"


def pick_run(visibility: Literal["visible", "collapsed"] = "visible") -> Run | None:
    """Among the runs that have a model. A damaged one is listed on the Train page only."""
    library = state.library()
    runs = [run for run in library.runs.readable().values() if run.model_path.exists()]
    titles = {run.id: run_title(run, library) for run in runs}
    chosen = None
    try:
        chosen = selection.run(finished=True)
    finally:
        # Whatever is wrong with the chosen run, another can still be picked.
        pick("Model", titles, chosen.id if chosen else None, selection.choose_run, visibility)
    return chosen


def say_there_is_no_model() -> None:
    nothing_to_show(selection.lacks("trained model"))
    navigation.next_step("train", "Train a model")


def heading_with_run(title: str) -> state.Opened:
    """Ends the page if the chosen data has no model."""
    heading, picker = st.columns([3, 2], vertical_alignment="center")
    heading.title(title, anchor=False)
    with picker:
        run = pick_run("collapsed")
    if run is None:
        say_there_is_no_model()
        st.stop()
    opened = state.opened(run)
    cautions([*opened.damage, *opened.model.cautions()])
    return opened
