"""Editing the set: in a table, by dragging, and with buttons."""

from functools import partial
from typing import Any

import pandas as pd
import streamlit as st

from app.actions import action
from app.components.plane import Axis, Move, Point, plane
from app.notices import acting
from app.text import markdown
from app.typed import take_changes, tie, tie_choice
from app.what_if.session import Session
from app.what_if.steps import Edit, Step
from app.widgets.cells import as_text, as_texts, column_for, levels_of
from sda_core.analysis.edits import checked, price_first
from sda_core.analysis.what_if.what_if import WhatIf
from sda_core.choices.encoding.attributes import Attribute
from sda_core.errors import SdaError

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
        # Not an action, since two quick clicks mean two steps.
        st.button("Undo", on_click=_undo, args=(session,), disabled=not session.can_undo)
        for label, step, meaning in (
            ("Reset", Step("reset"), "Go back to the starting set."),
            ("Keep as start", Step("keep"), "Compare later edits with this set."),
        ):
            edit = partial(session.edit, step)
            action(label, (run_id, session.set_id), edit, disabled=not draft.edited, help=meaning)


def _undo(session: Session) -> None:
    take_changes()
    with acting():
        session.undo()


def table_editor(session: Session) -> None:
    draft, key = session.draft, session.table_key
    attributes = draft.model.columns.attributes
    names = price_first(draft.model, [attribute.name for attribute in attributes])
    table = as_texts(draft.model, draft.after.loc[draft.options, names])
    columns = {attribute.name: _column(session, attribute, table) for attribute in attributes}
    st.data_editor(
        table.reset_index(names=OPTION),
        key=key,
        on_change=partial(_fold_in, session, key),
        column_config={OPTION: st.column_config.TextColumn("option", pinned=True), **columns},
        hide_index=True,
        height=TALLEST if len(table) > 7 else "auto",
    )


def option_buttons(session: Session) -> None:
    run_id, names = session.opened.run.id, session.draft.after.index.tolist()
    key = f"option_{run_id}"

    def with_chosen(edit: Edit) -> None:
        # Read at the click: the box may have been changed since the button was drawn.
        session.edit(Step(edit, st.session_state[key]))

    with st.container(horizontal=True, vertical_alignment="center"):
        action("Add an option", run_id, partial(session.edit, Step("add")))
        if names:
            st.space("stretch")
            st.selectbox(
                "Option to copy or remove", names, key=key, label_visibility="collapsed", width=170
            )
            action("Copy", run_id, partial(with_chosen, "add"))
            action("Remove", (run_id, names), partial(with_chosen, "remove"))


def chooser_editor(session: Session) -> None:
    draft = session.draft
    if not (draft.model.columns.context and draft.options):
        return

    def change(name: str, value: float | str | None) -> None:
        session.edit(Step("change", session.draft.options[0], {name: value}), redraw=False)

    with st.popover("The chooser"):
        for trait in draft.model.columns.context:
            label = markdown(draft.model.roles.label(trait.name))
            name = f"trait_{session.opened.run.id}_{trait.name}"
            now, on_change = draft.after[trait.name][draft.options[0]], partial(change, trait.name)
            if (levels := levels_of(trait)) is None:
                tied = tie(name, None if pd.isna(now) else float(now), on_change)
                st.number_input(label, step=1.0, format="%g", **tied)
            else:
                text = as_text(trait, now)
                st.selectbox(
                    label, **tie_choice(name, dict.fromkeys([*levels, text]), text, on_change)
                )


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
        session.move(Step("change", to.label, {x: to.x, y: to.y}), to.drag)

    def about() -> object:
        return [step for step in session.steps if step.edit == "start"]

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
    key = f"plane_{session.opened.run.id}"
    plane(points, *axes, key=key, about=about, on_move=move, height=TALLEST)


def _column(session: Session, attribute: Attribute, table: pd.DataFrame) -> Any:
    label = session.draft.model.roles.label(attribute.name)
    return column_for(attribute, "counts as" if label == "option" else label, table[attribute.name])


def _is_new(draft: WhatIf, option: str, column: str, cell: str | None) -> bool:
    attribute, held = draft.model.columns.attribute(column), draft.after[column][option]
    return bool((cell or "") != as_text(attribute, held) and checked(attribute, cell) != held)


def _fold_in(session: Session, key: str) -> None:
    """The editor reports every cell edited since it was drawn. Apply those that are new."""
    if key != session.table_key:
        with acting():
            # Its rows may no longer be the draft's options.
            raise SdaError("The set changed while you were typing. Type that cell again.")
        return
    for row, edited in st.session_state[key]["edited_rows"].items():
        for column, cell in edited.items():
            with acting():
                _take_cell(session, session.draft.options[int(row)], column, cell)


def _take_cell(session: Session, option: str, column: str, cell: str | None) -> None:
    try:
        if column == OPTION and (cell or "").strip() != option:
            session.edit(Step("rename", option, name=cell), redraw=False)
        elif column != OPTION and _is_new(session.draft, option, column, cell):
            session.edit(Step("change", option, {column: cell}), redraw=False)
    except SdaError:
        session.redraw()
        raise
