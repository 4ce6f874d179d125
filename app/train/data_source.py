"""Choosing what to train on: a kept dataset, a bundled example, or an upload."""

import streamlit as st

from app.importing import library
from app.importing.flow import read_with_form, show_notes, show_problems
from app.importing.library import Dataset as Dataset
from app.importing.upload import upload
from app.text import markdown
from sda_core.errors import SdaError

UPLOAD = "Upload a table"


def choose_dataset() -> Dataset | None:
    choice = library.pick_dataset("Data", others=(UPLOAD,))
    library.credit(choice)
    try:
        return _uploaded() if choice == UPLOAD else library.load(choice)
    except SdaError as error:
        st.error(markdown(error))
        return None


def _uploaded() -> Dataset | None:
    opened = upload("Your file", "train_upload")
    if opened is None:
        return None
    reading = read_with_form(opened)
    show_problems(reading, narrow=True)
    show_notes(reading, narrow=True)
    if reading.found.problems:
        return None
    data = reading.found.checked()
    st.caption(markdown(f"Read {data.describe()}."))
    return Dataset(opened.tables[0].name, data)
