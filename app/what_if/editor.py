"""Editing the set by dragging and with buttons, and editing its chooser."""

from functools import partial

import pandas as pd
import streamlit as st

from app.actions import action
from app.components.plane import Axis, Move, Point, plane
from app.notices import acting
from app.text import field_label, markdown
from app.typed import take_changes, tie, tie_choice
from app.what_if.session import Session
from app.what_if.steps import Step
from app.widgets.option_table import TALLEST, as_text, copy_or_remove, levels_of
from sda_core.analysis.scenarios import references
from sda_core.analysis.scenarios.scenario import Change
from sda_core.choices.encoding.attributes import Attribute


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


def option_buttons(session: Session) -> None:
    draft = session.draft
    with st.container(horizontal=True, vertical_alignment="center"):
        action("Add an option", session.opened.run.id, partial(session.edit, Step("add")))
        if draft.options:
            st.space("stretch")
            copy_or_remove(session, "option", draft.after.index.tolist(), draft.names)


def chooser_editor(session: Session) -> None:
    model = session.draft.model
    traits = [
        each for each in model.columns.context if each not in model.encoding.reference_columns
    ]
    if traits and session.draft.options:
        with st.popover("The chooser"):
            for trait in traits:
                _per_set_field(session, trait)


def reference_editor(session: Session) -> None:
    model = session.draft.model
    if not session.draft.options:
        return
    if said := references.sentence(model):
        st.caption(markdown(said))
    if model.encoding.reference_columns:
        with st.container(horizontal=True):
            for column in model.encoding.reference_columns:
                _per_set_field(session, column)


def _per_set_field(session: Session, attribute: Attribute) -> None:
    def change(value: float | str | None) -> None:
        rule = Change(attribute.name, "to", "" if value is None else value)
        session.edit(Step("apply", rules=(rule,)), redraw=False)

    draft = session.draft
    label = field_label(draft.model.roles.label(attribute.name))
    name = f"trait_{session.opened.run.id}_{attribute.name}"
    now = draft.after.loc[draft.options, attribute.name].bfill().iloc[0]
    if (levels := levels_of(attribute)) is None:
        tied = tie(name, None if pd.isna(now) else float(now), change)
        st.number_input(label, step=1.0, format="%g", **tied)
    else:
        text = as_text(attribute, now)
        st.selectbox(label, **tie_choice(name, dict.fromkeys([*levels, text]), text, change))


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
        rules = Change(x, "to", to.x, (to.label,)), Change(y, "to", to.y, (to.label,))
        session.move(Step("apply", rules=rules), to.drag)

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
