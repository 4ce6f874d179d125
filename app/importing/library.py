"""The examples and the kept datasets: picking one, and renaming it."""

from contextlib import suppress
from dataclasses import dataclass

import streamlit as st

from app import selection, state
from app.notices import refusals
from app.text import markdown
from app.widgets.picker import pick
from sda_core.choices.data import ChoiceData
from sda_core.choices.examples import EXAMPLES
from sda_core.errors import SdaError
from sda_core.runs.datasets import LONGEST_TITLE, Datasets

NO_PICKS = (
    "This dataset does not say what was chosen, so nothing can be learned from it. On the Data"
    " page, press Correct the roles and name the chosen column."
)


@dataclass(frozen=True)
class Dataset:
    title: str
    data: ChoiceData
    example: str | None = None


def datasets() -> Datasets:
    return Datasets(state.workspace())


def pick_dataset(label: str) -> str:
    """The id of the selected dataset."""
    chosen = selection.current().dataset
    pick(label, dataset_titles(), chosen, selection.choose_dataset)
    return chosen


def dataset_titles() -> dict[str, str]:
    """By id, with the selected data even if only a run or a comparison has it."""
    library, chosen = state.library(), selection.current().dataset
    titles = {
        name: f"{title} · example of {EXAMPLES[name].shows}" if name in EXAMPLES else title
        for name, title in library.titles.items()
    }
    if chosen not in titles:
        with suppress(SdaError):
            titles = {chosen: f"{library.title(chosen)} · not kept as a dataset"} | titles
    return titles


def load(dataset_id: str) -> Dataset:
    library = state.library()
    title, data = library.title(dataset_id), _data(str(library.runs.root), dataset_id)
    return Dataset(title, data, dataset_id if dataset_id in EXAMPLES else None)


def credit(dataset_id: str) -> None:
    if example := EXAMPLES.get(dataset_id):
        st.caption(markdown(example.about))


def rename_button(dataset_id: str, title: str) -> None:
    key = f"title{dataset_id}"
    with st.popover("Rename", key=f"rename{dataset_id}"), st.form(f"form{key}", border=False):
        st.text_input("New name", title, LONGEST_TITLE, key)
        st.form_submit_button("Save name", on_click=_rename, args=(dataset_id, key))


def _rename(dataset_id: str, key: str) -> None:
    with refusals():
        datasets().rename(dataset_id, st.session_state[key])


@st.cache_resource(max_entries=8, show_spinner="Opening the dataset")
def _data(workspace: str, dataset_id: str) -> ChoiceData:
    return state.library().data(dataset_id)
