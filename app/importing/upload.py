"""The uploader, with the options that settle how a file is opened."""

from dataclasses import dataclass
from functools import partial

import streamlit as st

from app.actions import key_for
from app.importing import fields
from app.importing.memory import remembered
from app.importing.tray import show_tray
from sda_core.choices.recipes.recipe import FileOptions
from sda_core.choices.recipes.recipe_file import parse_recipe
from sda_core.choices.recipes.roles import Roles
from sda_core.choices.sources.tables import Table, open_tables, sheets_of
from sda_core.errors import SdaError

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


def upload(label: str, use: str, usual: FileOptions | None = None) -> Files | None:
    """Each `use`, such as "data", has its own files."""
    tray = show_tray(label, use, HELP)
    key, uploads = tray.key, tray.uploads
    if not uploads:
        st.session_state.pop(f"tables_{label}", None)
        return None
    recipes = [file for file in uploads if file.name.lower().endswith(".json")]
    uploads = [file for file in uploads if file not in recipes]
    recipe = parse_recipe(recipes[-1].name, recipes[-1].content) if recipes else None
    if not uploads:
        raise SdaError("That is a recipe. Add the file that it should read.")
    sheets = remembered(f"sheets_{label}", key, partial(sheets_of, uploads[0]))
    options = _file_options(key, sheets, recipe.recipe.file if recipe else usual or FileOptions())
    tables = remembered(f"tables_{label}", (key, options), lambda: open_tables(uploads, options))
    columns = key_for("columns", [name for table in tables for name in table.frame.columns])
    return Files(f"{key}{columns}", tables, options, recipe)


def _file_options(key: str, sheets: list[str], usual: FileOptions) -> FileOptions:
    sheet = None
    if len(sheets) > 1:
        sheet = fields.one("Sheet", sheets, usual.sheet, f"{key}sheet", placeholder="Choose")
    with st.expander("File options"):
        left, right = st.columns(2)
        with left:
            decimal = _named("Decimal mark", DECIMALS, f"{key}decimal")
            kept = fields.kept_number(f"{key}row", None)
            row = st.number_input("Header row", 1, 10_000, placeholder=FOUND, **kept)
        with right:
            separator = _named("Separator", SEPARATORS, f"{key}sep")
            typed = st.text_input(
                "Encoding", placeholder=FOUND, **fields.kept(f"{key}encoding", "")
            )
            encoding = (typed or "").strip()
    return FileOptions(
        sheet,
        row or usual.header_row,
        separator or usual.separator,
        encoding or usual.encoding,
        decimal or usual.decimal,
    )


def _named(label: str, names: dict[str, str], key: str) -> str | None:
    return fields.one(label, names, None, key, names.__getitem__, placeholder=FOUND)
