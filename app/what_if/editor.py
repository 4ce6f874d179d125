"""Finding a set, editing it with buttons, and editing its chooser."""

from functools import partial

import pandas as pd
import streamlit as st

from app.actions import action
from app.notices import acting
from app.text import field_label, markdown
from app.typed import take_changes, tie, tie_choice
from app.what_if.session import Session
from app.what_if.steps import Step
from app.widgets.downloads import downloads
from app.widgets.option_table import as_text, copy_or_remove, levels_of
from sda_core.analysis.scenarios import references
from sda_core.analysis.scenarios.scenario import Change
from sda_core.choices.encoding.attributes import Attribute
from sda_core.model.choice_model import ChoiceModel

ORDERS = {
    "closeness": "Closest contest",
    "surprise": "Most surprising choice",
    "context": "Most context-dependent",
    "extreme_weight": "Most extreme weight",
}
LISTED = 200


def toolbar(session: Session) -> None:
    draft, run_id = session.draft, session.opened.run.id
    with st.container(horizontal=True, vertical_alignment="center"):
        st.text("Set")
        shown = tie(
            f"set_{run_id}", session.set_id or "", lambda new: session.start(new.strip() or None)
        )
        st.text_input("Set id", label_visibility="collapsed", width=130, **shown)
        _finder(session)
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


def _finder(session: Session) -> None:
    def start(set_id: str | None) -> None:
        if set_id is not None:
            session.start(set_id)

    opened = session.opened
    # Ranking scores every set, so it waits until the box is opened.
    box = st.popover("Find a set", key="finder", on_change="rerun")
    if not box.open:
        return
    with box:
        orders = [
            key for key in ORDERS if opened.model.offers.set_weights or key != "extreme_weight"
        ]
        order = st.radio("Sort by", orders, format_func=ORDERS.__getitem__)
        ranked = opened.dimensions.sets.ranked(order)
        ids = ranked["set"].head(LISTED)
        tied = tie_choice(f"found_{opened.run.id}", ids, session.set_id, start)
        st.selectbox("Open", placeholder="The highest are first", **tied)
        downloads(ranked, "sets")


def _undo(session: Session) -> None:
    take_changes()
    with acting():
        session.undo()


def option_buttons(session: Session) -> None:
    draft = session.draft
    with st.container(horizontal=True, gap="xsmall"):
        if draft.options:
            copy_or_remove(session, "option", draft.after.index.tolist(), draft.names)
        action("Add an option", session.opened.run.id, partial(session.edit, Step("add")))
        _chooser_editor(session)


def _chooser_editor(session: Session) -> None:
    model = session.draft.model
    traits = [each for each in model.columns.context if each not in _framing(model)]
    if traits and session.draft.options:
        with st.popover("The chooser"):
            for trait in traits:
                _per_set_field(session, trait)


def framing_editor(session: Session) -> None:
    model = session.draft.model
    if not session.draft.options:
        return
    if said := references.sentence(model):
        st.caption(markdown(said))
    if columns := _framing(model):
        with st.container(horizontal=True):
            for column in columns:
                _per_set_field(session, column)


def _framing(model: ChoiceModel) -> list[Attribute]:
    """The named references and the condition, which are too telling to fold away."""
    encoding = model.encoding
    condition = [each for each in model.columns.context if each.name == encoding.condition]
    return [*encoding.reference_columns, *condition]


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
