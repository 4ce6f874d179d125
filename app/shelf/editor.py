"""The table of products: typed, pasted, uploaded or taken from a set."""

from dataclasses import replace
from functools import partial
from typing import Any

import streamlit as st

from app.actions import action, key_for, submit
from app.notices import acting
from app.shelf.session import ShelfSession
from app.text import markdown
from app.what_if.session import current_session
from app.widgets.cells import as_texts, column_for
from app.widgets.downloads import download
from sda_core.analysis.edits import price_first, worded_table
from sda_core.analysis.export import to_csv
from sda_core.analysis.shelf.products import (
    attributes_of,
    checked_name,
    products_in,
    products_of,
    read_products,
)
from sda_core.analysis.shelf.saved import unused
from sda_core.choices.sources.tables import Upload
from sda_core.errors import SdaError

TALLEST = 290
# The key of the table's first column, which must differ from every attribute's name.
NAME = "\N{ZERO WIDTH SPACE}product"


def product_table(session: ShelfSession) -> None:
    model, key = session.opened.model, session.table_key
    table = as_texts(model, session.draft.table)
    columns: dict[str, Any] = {NAME: st.column_config.TextColumn("product", pinned=True)}
    for name, attribute in attributes_of(model).items():
        columns[name] = column_for(attribute, model.roles.label(name), table[name])
    st.data_editor(
        table.reset_index(names=NAME),
        key=key,
        on_change=partial(_fold_in, session, key),
        column_order=[NAME, *price_first(model, table.columns)],
        column_config=columns,
        hide_index=True,
        height=TALLEST if len(table) > 7 else "auto",
    )


def product_buttons(session: ShelfSession) -> None:
    run_id, names = session.opened.run.id, list(session.draft.products)
    key = f"product_{run_id}"
    with st.container(horizontal=True, vertical_alignment="center"):
        st.selectbox(
            "Product to copy or remove", names, key=key, label_visibility="collapsed", width=170
        )
        # The box is read at the click, since it may have been changed after the button was drawn.
        action("Copy", (run_id, "product"), lambda: _copy(session, st.session_state[key]))
        action("Remove", (run_id, names), lambda: _remove(session, st.session_state[key]))
        with st.popover("Load products", key=key_for("Load", (run_id, session.table_key))):
            _load(session)


def _fold_in(session: ShelfSession, key: str) -> None:
    """The editor reports every cell edited since it was drawn, and keeps them unless one is bad."""
    with acting():
        if key != session.table_key:
            raise SdaError("The shelf changed while you were typing. Type that cell again.")
        # A refusal leaves the new key in place, which clears the bad cell from the table.
        session.redraw()
        model, draft = session.opened.model, session.draft
        for row, edited in st.session_state[key]["edited_rows"].items():
            name = list(draft.products)[int(row)]
            values = draft.products[name] | {own: edited[own] for own in edited if own != NAME}
            draft = replace(draft, products=draft.products | {name: values})
            if (new := checked_name(model, edited.get(NAME, name))) != name:
                if new in (*draft.products, *draft.brief.vary):
                    raise SdaError(f'There is a product called "{new}" already.')
                draft = draft.renamed({name: new})
        session.draft = draft.with_products(model, draft.table)
        session.table_key = key


def _copy(session: ShelfSession, name: str) -> None:
    draft = session.draft
    copied = {unused(f"{name} copy", [*draft.products, *draft.brief.vary]): draft.products[name]}
    session.set_products(replace(draft, products=draft.products | copied).table)


def _remove(session: ShelfSession, name: str) -> None:
    if len(session.draft.products) == 1:
        raise SdaError(f'"{name}" is the last product. Add another before you remove it.')
    session.set_products(session.draft.table.drop(name), f'"{name}" is off the shelf.')


def _load(session: ShelfSession) -> None:
    opened, run_id = session.opened, session.opened.run.id
    model, said = opened.model, "These products have taken the place of those on the shelf."
    ways = ["Paste", "Upload", "From a set"]
    way = st.segmented_control(
        "Load by", ways, default="Paste", required=True, label_visibility="collapsed"
    )
    if way == "From a set":
        set_id = st.text_input("Set id", placeholder="The set that is open in What if").strip()

        def load() -> None:
            if set_id:
                products = products_in(model, opened.dimensions.sets.find(set_id))
            else:
                products = products_of(
                    model, current_session(opened, session.audience).draft.current
                )
            session.set_products(products, said)

        submit("Put them on the shelf", (run_id, way), load, type="primary")
        return
    st.caption(
        markdown(f"A header, then a row for each product: name, {', '.join(attributes_of(model))}.")
    )
    if way == "Upload":
        file = st.file_uploader("A table of products")
        given = file and Upload(file.name, file.getvalue())
    else:
        text = st.text_area("Rows from a spreadsheet", width=420)
        given = Upload("pasted.txt", text.encode()) if text.strip() else None

    def read() -> None:
        if not isinstance(given, Upload):
            raise SdaError("There is no table yet. Paste or upload one first.")
        session.set_products(read_products(model, given), said)

    with st.container(horizontal=True, vertical_alignment="center"):
        submit("Put them on the shelf", (run_id, way), read, type="primary")
        table = worded_table(model, session.draft.table).rename_axis("product")
        download("Today's table", partial(to_csv, table), "products.csv")
