"""Choosing what to train on: a kept dataset, a bundled example, or an upload."""

import streamlit as st

from app import drafts, selection
from app.importing import library
from app.importing.flow import read_with_form, show_notes, show_problems, show_reading
from app.importing.library import Dataset as Dataset
from app.importing.upload import upload
from app.text import markdown
from app.widgets.layout import contained
from app.widgets.picker import pick

UPLOAD = "Upload a table"


def choose_dataset() -> tuple[Dataset | None, bool]:
    """The data, if it can be trained on, and whether an upload is asked for."""
    choice = selection.current().dataset
    # The uploader gives way to any data that is selected after it was asked for.
    if _asked().get("upload_instead_of") == choice:
        choice = UPLOAD
    pick("Data", library.dataset_titles() | {UPLOAD: UPLOAD}, choice, _choose)
    library.credit(choice)
    dataset = None
    with contained():
        if choice == UPLOAD:
            dataset = _uploaded()
        elif selection.has_data():
            dataset = library.load(choice)
    if dataset and dataset.data.roles.chosen is None:
        st.error("Name the chosen column above." if choice == UPLOAD else library.NO_PICKS)
        dataset = None
    return dataset, choice == UPLOAD


def show_uploader(is_shown: bool) -> None:
    _asked()["upload_instead_of"] = selection.current().dataset if is_shown else None


def _asked() -> dict[str, str | None]:
    return drafts.kept_dict("train", str | None)


def _choose(name: str) -> None:
    if name != UPLOAD:
        selection.choose_dataset(name)
    show_uploader(name == UPLOAD)


def _uploaded() -> Dataset | None:
    opened = upload("Your file", "train")
    if opened is None:
        return None
    reading = read_with_form(opened)
    show_problems(reading, narrow=True)
    show_notes(reading, narrow=True)
    if reading.found.problems:
        return None
    show_reading(reading)
    data = reading.found.checked()
    st.caption(markdown(f"Read {data.describe()}."))
    return Dataset(opened.tables[0].name, data)
