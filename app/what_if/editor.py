"""Editing the set: in a table, by dragging, and with buttons."""

import math
from collections.abc import Callable
from functools import partial
from typing import Any

import pandas as pd
import streamlit as st

from app.actions import action
from app.components.plane import Axis, Move, Point, plane
from app.text import markdown
from app.typed import tie, tie_choice
from app.what_if.session import Session
from sda_core.analysis.edits import price_first
from sda_core.analysis.what_if.what_if import WhatIf
from sda_core.choices.encoding.attributes import Amount, Attribute

TALLEST = 290
# The key of the editor's first column, which must differ from every attribute's name.
OPTION = "\N{ZERO WIDTH SPACE}option"


def toolbar(session: Session) -> None:
    draft, run_id = session.draft, session.opened.run.id
    with st.container(horizontal=True, vertical_alignment="center"):
        st.text("Set")
        shown = tie(
            f"set_{run_id}", session.set_id or "", lambda new: session.start(new.strip() or None)
        )
        st.text_input("Set id", label_visibility="collapsed", width=130, **shown)
        action("Random set", run_id, session.start_at_random)
        action("Empty set", run_id, partial(session.start, None))
        st.space("stretch")
        for label, edit, possible, meaning in (
            ("Undo", WhatIf.undo, draft.previous is not None, None),
            ("Reset", WhatIf.reset, draft.edited, "Go back to the starting set."),
            ("Keep as start", WhatIf.keep, draft.edited, "Compare later edits with this set."),
        ):
            st.button(
                label, on_click=session.edit, args=(edit,), disabled=not possible, help=meaning
            )


def table_editor(session: Session) -> None:
    draft, key = session.draft, session.key("options")
    attributes = draft.model.columns.attributes
    names = price_first(draft.model, [attribute.name for attribute in attributes])
    table = draft.after.loc[draft.options, names]
    columns = {attribute.name: _column(session, attribute, table) for attribute in attributes}
    st.data_editor(
        table.map(_as_typed).reset_index(names=OPTION),
        key=key,
        on_change=partial(_fold_in, session, key),
        column_config={OPTION: st.column_config.TextColumn("option", pinned=True), **columns},
        hide_index=True,
        height=TALLEST if len(table) > 7 else "auto",
    )


def option_buttons(session: Session) -> None:
    run_id, names = session.opened.run.id, session.draft.after.index.tolist()
    key = f"option_{run_id}"

    def with_chosen(edit: Callable[[WhatIf, str], WhatIf]) -> None:
        # Read at the click: the box may have been changed since the button was drawn.
        name = st.session_state[key]
        session.edit(lambda draft: edit(draft, name))

    with st.container(horizontal=True, vertical_alignment="center"):
        action("Add an option", run_id, partial(session.edit, WhatIf.add))
        if names:
            st.space("stretch")
            st.selectbox(
                "Option to copy or remove", names, key=key, label_visibility="collapsed", width=170
            )
            action("Copy", run_id, partial(with_chosen, lambda draft, name: draft.add(like=name)))
            action("Remove", (run_id, names), partial(with_chosen, WhatIf.remove))


def chooser_editor(session: Session) -> None:
    draft = session.draft
    if not (draft.model.columns.context and draft.options):
        return

    def change(name: str, value: object) -> None:
        session.edit(lambda draft: draft.change(draft.options[0], {name: value}), redraw=False)

    with st.popover("The chooser"):
        for trait in draft.model.columns.context:
            label = markdown(draft.model.roles.label(trait.name))
            name = f"trait_{session.opened.run.id}_{trait.name}"
            now, on_change = draft.after[trait.name][draft.options[0]], partial(change, trait.name)
            if isinstance(trait, Amount):
                tied = tie(name, None if pd.isna(now) else float(now), on_change)
                st.number_input(label, step=1.0, format="%g", **tied)
            else:
                levels = list(dict.fromkeys([*trait.levels, now]))
                st.selectbox(label, **tie_choice(name, levels, now, on_change))


def two_attributes(session: Session, key: str) -> tuple[str, str] | None:
    names = [amount.name for amount in session.draft.model.columns.quantities]
    if len(names) < 2:
        st.info(
            "This needs two numeric attributes that are not yes or no, and the model has fewer."
        )
        return None
    across, up = st.columns(2)
    x = across.selectbox("Across", names, key=f"{key}_x_{session.opened.run.id}")
    return x, up.selectbox(
        "Up", [n for n in names if n != x], key=f"{key}_y_{session.opened.run.id}"
    )


def drag_editor(session: Session) -> None:
    if session.draft.options and (axes := two_attributes(session, "drag")):
        _plane(session, *axes)


@st.fragment
def _plane(session: Session, x: str, y: str) -> None:
    draft = session.draft

    def move(to: Move) -> None:
        # A whole drag is one step to undo: each move replaces the one before it.
        if st.session_state.get("dragged_to") is session.draft:
            session.draft = session.draft.undo()
        session.edit(lambda draft: draft.change(to.label, {x: to.x, y: to.y}))
        st.session_state["dragged_to"] = None if to.done else session.draft

    shares, colours = draft.shares()["after"], session.colours
    placed = draft.after.loc[draft.options, [x, y]].dropna()
    points = [
        Point(name, placed[x][name], placed[y][name], colours[name], f"{shares[name]:.0%}")
        for name in placed.index
    ]
    axes = (
        Axis.spanning(draft.model.roles.label(name), *draft.view_range(name, close=True))
        for name in (x, y)
    )
    plane(points, *axes, key=f"plane_{session.opened.run.id}", on_move=move, height=TALLEST)


def _column(session: Session, attribute: Attribute, table: pd.DataFrame) -> Any:
    label = session.draft.model.roles.label(attribute.name)
    if label == "option":
        label = "counts as"
    if isinstance(attribute, Amount):
        # A number column would swallow a mistyped word without saying why.
        return st.column_config.TextColumn(label, alignment="right")
    levels = dict.fromkeys([*attribute.levels, *table[attribute.name]])
    return st.column_config.SelectboxColumn(label, options=list(levels))


def _as_typed(cell: object) -> str:
    if isinstance(cell, float):
        return "" if math.isnan(cell) else f"{cell:.10g}"
    return str(cell)


def _is_new(typed: str | None, held: object) -> bool:
    try:
        return float(typed or "") != held if isinstance(held, float) else typed != held
    except ValueError:
        return True


def _fold_in(session: Session, key: str) -> None:
    """The editor reports every cell edited since it was drawn. Apply those that are new."""
    if key != session.key("options"):
        # Its rows may no longer be the draft's options.
        session.problem = "The set changed while you were typing. Type that cell again."
        return
    for row, edited in st.session_state[key]["edited_rows"].items():
        for column, cell in edited.items():
            option = session.draft.options[int(row)]
            if column == OPTION and (cell or "").strip() != option:
                session.edit(partial(WhatIf.rename, option=option, name=cell), redraw=False)
            elif column != OPTION and _is_new(cell, session.draft.after[column][option]):
                session.edit(
                    partial(WhatIf.change, option=option, values={column: cell}), redraw=False
                )
