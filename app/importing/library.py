"""The examples and the kept datasets, and the one that follows the user from page to page."""

from dataclasses import dataclass

import streamlit as st

from app import state
from app.text import markdown
from sda_core.choices.data import ChoiceData
from sda_core.choices.examples import EXAMPLES, load_example
from sda_core.errors import SdaError
from sda_core.runs.datasets import LONGEST_TITLE, Datasets

FIRST = "swissmetro"


@dataclass(frozen=True)
class Dataset:
    title: str
    data: ChoiceData
    example: str | None = None


def datasets() -> Datasets:
    return Datasets(state.workspace())


def choose(dataset_id: str) -> None:
    st.session_state["dataset_id"] = dataset_id
    if title := _titles().get(dataset_id):
        state.follow_dataset(title)


def _titles() -> dict[str, str]:
    return datasets().titles() | {name: example.title for name, example in EXAMPLES.items()}


def pick(label: str, others: tuple[str, ...] = ()) -> str:
    """The id of a kept dataset, the name of an example, or one of `others`."""
    titles = _titles() | {name: name for name in others}
    by_title = {title: name for name, title in titles.items()}
    wanted = st.session_state.get("dataset_id") or by_title.get(state.current_dataset_title())
    # The box knows an entry by its text, so it starts again whenever a title changes.
    key = f"dataset_picker{hash(tuple(titles.values()))}"
    st.session_state[key] = wanted if wanted in titles else FIRST
    return st.selectbox(
        label,
        titles,
        format_func=lambda name: f"{titles[name]} · example" if name in EXAMPLES else titles[name],
        key=key,
        on_change=lambda: choose(st.session_state[key]),
    )


def load(dataset_id: str) -> Dataset:
    if dataset_id in EXAMPLES:
        return Dataset(EXAMPLES[dataset_id].title, _example(dataset_id), dataset_id)
    kept = datasets()
    return Dataset(kept.record(dataset_id).title, _kept(str(kept.folder), dataset_id))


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
                st.rerun()


@st.cache_resource(show_spinner=False)
def _example(name: str) -> ChoiceData:
    return load_example(name)


@st.cache_resource(max_entries=4, show_spinner="Opening the dataset")
def _kept(folder: str, dataset_id: str) -> ChoiceData:
    return datasets().data(dataset_id)
