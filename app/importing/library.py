"""The examples and the kept datasets: picking one, and renaming or deleting it."""

from contextlib import suppress
from dataclasses import dataclass

import streamlit as st

from app import selection, state
from app.text import markdown
from app.widgets.picker import pick
from sda_core.choices.data import ChoiceData
from sda_core.choices.examples import EXAMPLES
from sda_core.errors import SdaError
from sda_core.runs.datasets import LONGEST_TITLE, Datasets


@dataclass(frozen=True)
class Dataset:
    title: str
    data: ChoiceData
    example: str | None = None


def datasets() -> Datasets:
    return Datasets(state.workspace())


def pick_dataset(label: str, others: tuple[str, ...] = ()) -> str:
    """The id of the selected dataset, or one of `others`, which leave the selection as it is."""
    library, chosen = state.library(), selection.current().dataset
    titles = {
        name: f"{title} · example" if name in EXAMPLES else title
        for name, title in library.titles.items()
    }
    if chosen not in titles:
        with suppress(SdaError):
            titles = {chosen: f"{library.title(chosen)} · not kept as a dataset"} | titles

    def choose(name: str) -> None:
        st.session_state[f"other_{label}"] = name
        if name not in others:
            selection.choose_dataset(name)

    other = st.session_state.get(f"other_{label}")
    shown = str(other) if other in others else chosen
    pick(label, titles | {name: name for name in others}, shown, choose)
    return shown


def load(dataset_id: str) -> Dataset:
    library = state.library()
    title, data = library.title(dataset_id), _data(str(library.runs.root), dataset_id)
    return Dataset(title, data, dataset_id if dataset_id in EXAMPLES else None)


def credit(dataset_id: str) -> None:
    if example := EXAMPLES.get(dataset_id):
        st.caption(markdown(f"{example.summary} {example.credit}."))


def rename_or_delete(dataset_id: str) -> None:
    kept = datasets()
    with st.container(horizontal=True):
        with st.popover("Rename"), st.form(f"rename{dataset_id}", border=False):
            title = st.text_input("New name", kept.titles()[dataset_id], LONGEST_TITLE)
            if st.form_submit_button("Save name"):
                try:
                    kept.rename(dataset_id, title)
                    st.rerun()
                except SdaError as error:
                    st.error(markdown(error))
        with st.popover("Delete"):
            st.write("This deletes the workspace's copy. Your own file and your models stay.")
            if st.button("Delete for good", f"delete{dataset_id}"):
                kept.delete(dataset_id)
                selection.after_deleting(dataset_id)
                st.rerun()


@st.cache_resource(max_entries=8, show_spinner="Opening the dataset")
def _data(workspace: str, dataset_id: str) -> ChoiceData:
    return state.library().data(dataset_id)
