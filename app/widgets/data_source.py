"""Choosing what to train on: a bundled example, or an uploaded long table."""

from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory

import streamlit as st
from streamlit.runtime.uploaded_file_manager import UploadedFile

from app.text import markdown
from app.widgets.layout import cautions
from sda_core.choices.data import ChoiceData
from sda_core.choices.examples import EXAMPLES, load_example
from sda_core.choices.files import read_table
from sda_core.choices.read import read_new
from sda_core.choices.roles import Roles
from sda_core.errors import SdaError

UPLOAD = "Upload a table"


@dataclass(frozen=True)
class Dataset:
    title: str
    data: ChoiceData
    example: str | None = None


def choose_dataset() -> Dataset | None:
    choice = st.selectbox(
        "Data",
        [*EXAMPLES, UPLOAD],
        format_func=lambda name: EXAMPLES[name].title if name in EXAMPLES else name,
    )
    if choice in EXAMPLES:
        example = EXAMPLES[choice]
        st.caption(markdown(f"{example.summary} {example.credit}."))
        return Dataset(example.title, _example(choice), choice)
    file = st.file_uploader("A long table: one row per option shown")
    try:
        return None if file is None else _uploaded(file)
    except SdaError as error:
        st.error(markdown(error))
        return None


@st.cache_resource(show_spinner=False)
def _example(name: str) -> ChoiceData:
    return load_example(name)


def _uploaded(file: UploadedFile) -> Dataset | None:
    with TemporaryDirectory() as folder:
        path = Path(folder) / Path(file.name).name
        path.write_bytes(file.getvalue())
        columns = list(read_table(path, rows=5).columns)
        set_id = st.multiselect("Set column", columns)
        item = st.selectbox("Item column", columns, index=None)
        chosen = st.selectbox("Chosen column", columns, index=None)
        person = st.selectbox("Person column (optional)", columns, index=None)
        if not (set_id and item and chosen):
            return None
        data = read_new(path, Roles(tuple(set_id), item, chosen, person))
    cautions(data.notes)
    return Dataset(file.name, data)
