"""The uploader, with the options that settle how a file is opened."""

from dataclasses import dataclass
from functools import partial

import streamlit as st

from app.importing.memory import remembered
from sda_core.choices.recipes.recipe import FileOptions
from sda_core.choices.recipes.recipe_file import parse_recipe
from sda_core.choices.recipes.roles import Roles
from sda_core.choices.sources.tables import Table, Upload, open_tables, sheets_of
from sda_core.errors import SdaError

LARGEST_UPLOAD_MB = 1024
SEPARATORS = {",": "Comma", ";": "Semicolon", "\t": "Tab", "|": "Bar", " ": "Space"}
DECIMALS = {".": "Point: 1,234.5", ",": "Comma: 1.234,5"}
FOUND = "From the file"
HELP = (
    "CSV, TSV, Excel, Parquet, Stata or SPSS, plain or compressed. For a survey, give the design"
    " and the answers together. Add a saved recipe (.json) to read a file as you did before."
)


@dataclass(frozen=True)
class Files:
    """`key` starts the key of every widget about these files, so that new files start afresh."""

    key: str
    tables: list[Table]
    options: FileOptions
    recipe: Roles | None


def upload(label: str, key: str, usual: FileOptions | None = None) -> Files | None:
    files = st.file_uploader(
        label, accept_multiple_files=True, key=key, help=HELP, max_upload_size=LARGEST_UPLOAD_MB
    )
    if not files:
        st.session_state.pop(f"tables_{label}", None)
        return None
    key = "".join(file.file_id for file in files)
    uploads = [Upload(file.name, file.getvalue()) for file in files]
    recipes = [file for file in uploads if file.name.lower().endswith(".json")]
    uploads = [file for file in uploads if file not in recipes]
    recipe = parse_recipe(recipes[-1].name, recipes[-1].content) if recipes else None
    if not uploads:
        raise SdaError("That is a recipe. Add the file that it should read.")
    sheets = remembered(f"sheets_{label}", key, partial(sheets_of, uploads[0]))
    options = _file_options(key, sheets, recipe.recipe.file if recipe else usual or FileOptions())
    tables = remembered(f"tables_{label}", (key, options), lambda: open_tables(uploads, options))
    columns = hash(tuple(name for table in tables for name in table.frame.columns))
    return Files(f"{key}{columns}", tables, options, recipe)


def _file_options(key: str, sheets: list[str], usual: FileOptions) -> FileOptions:
    sheet = None
    if len(sheets) > 1:
        first = sheets.index(usual.sheet) if usual.sheet in sheets else None
        sheet = st.selectbox("Sheet", sheets, first, key=f"{key}sheet")
    with st.expander("File options"):
        left, right = st.columns(2)
        decimal = left.selectbox(
            "Decimal mark", DECIMALS, None, DECIMALS.__getitem__, f"{key}decimal", placeholder=FOUND
        )
        separator = right.selectbox(
            "Separator", SEPARATORS, None, SEPARATORS.__getitem__, f"{key}sep", placeholder=FOUND
        )
        row = left.number_input("Header row", 1, 10_000, None, key=f"{key}row", placeholder=FOUND)
        encoding = right.text_input("Encoding", key=f"{key}encoding", placeholder=FOUND).strip()
    return FileOptions(
        sheet,
        row or usual.header_row,
        separator or usual.separator,
        encoding or usual.encoding,
        decimal or usual.decimal,
    )
