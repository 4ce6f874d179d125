"""This tab's edits to each run."""

import random
from dataclasses import dataclass, replace

import pandas as pd
import streamlit as st

from app import drafts, state
from app.what_if.steps import Step
from app.widgets.layout import contained
from app.widgets.option_table import Editable
from sda_core.analysis.inference.uncertainty import Uncertainty
from sda_core.analysis.people.audience import Audience
from sda_core.analysis.scenarios.scenario import Change, Rule
from sda_core.analysis.what_if.what_if import WhatIf
from sda_core.model.choice_model import ChoiceModel
from sda_core.specs.catalog import is_plain_logit


@dataclass
class Session(Editable):
    """
    Attributes:
        steps: What led to the `draft`. The first one opens a set, and cannot be undone.
        audience: The segment or person for whom it is seen, and None for everyone.
        drag: The drag that made the last step, if one did.
        focus: The option whose arithmetic is shown: the last that was edited, added or picked.
    """

    draft: WhatIf
    steps: tuple[Step, ...] = ()
    audience: Audience | None = None
    drag: int | None = None
    focus: str | None = None

    @property
    def set_id(self) -> str | None:
        return self.draft.set_id

    @property
    def table(self) -> pd.DataFrame:
        names = [attribute.name for attribute in self.draft.model.columns.attributes]
        return self.draft.after.loc[self.draft.options, names]

    @property
    def has_other_chooser(self) -> bool:
        """Whether the set's chooser, whose attributes count too, is none of the audience."""
        if self.audience is None or not self.opened.model.encoding.traits:
            return False
        return self.set_id not in self.audience.set_names

    def start_at_random(self) -> None:
        sets = self.audience.data if self.audience else self.opened.dimensions.sample
        self.start(random.choice(sets.set_names()))

    @property
    def colours(self) -> dict[str, str]:
        return self.opened.colours(self.draft.names)

    @property
    def logit(self) -> ChoiceModel | None:
        """To set beside the model. Like any refits, it describes everyone."""
        is_due = self.audience is None and not is_plain_logit(self.opened.model.spec)
        return self.opened.baseline if is_due else None

    @property
    def refits(self) -> tuple[ChoiceModel, ...]:
        return () if self.audience else self.opened.refits

    @property
    def bands(self) -> pd.DataFrame:
        """The shares, with intervals if there are any."""
        has_any = Uncertainty.of(self.draft.model, self.refits).source is not None
        return self.draft.bands(self.refits) if has_any else self.draft.shares()

    @property
    def in_focus(self) -> str:
        return self.focus if self.focus in self.draft.options else self.draft.options[0]

    @property
    def can_undo(self) -> bool:
        return len(self.steps) > 1

    def edit(self, step: Step, redraw: bool = True) -> None:
        known, self.draft = self.draft.options, step.applied(self.draft, self.opened)
        touched = [name for rule in step.rules if isinstance(rule, Change) for name in rule.options]
        touched += [name for name in self.draft.options if name not in known]
        self.focus = next(iter(touched), self.focus)
        self.steps, self.drag = (*self.steps, step), None
        if redraw:
            self.redraw()

    def apply(self, *rules: Rule) -> None:
        self.edit(Step("apply", rules=rules))

    def rename(self, name: str, new: str) -> None:
        self.edit(Step("rename", name, new))

    def undo(self) -> None:
        if self.can_undo:
            self.draft, self.steps, self.drag = self.draft.undo(), self.steps[:-1], None
            self.redraw()

    def move(self, step: Step, drag: int) -> None:
        """A whole drag is one step to undo: each move replaces the one before it."""
        if drag == self.drag:
            self.undo()
        self.edit(step)
        self.drag = drag

    def start(self, set_id: str | None) -> None:
        """Begin again from a real set, or from an empty one. Undo comes back to this one."""
        self.edit(Step("start", set_id))

    def resume(self, steps: tuple[Step, ...]) -> None:
        self.steps = ()
        try:
            for step in steps:
                self.edit(step)
        finally:
            self.steps = self.steps or (Step("start", self.set_id),)


def current_session(opened: state.Opened, audience: Audience) -> Session:
    sessions: dict[str, Session] = st.session_state.setdefault("what_if", {})
    if opened.run.id not in sessions:
        first = Session(WhatIf.start(opened.model), opened=opened)
        with contained():
            first.resume((Step("start", opened.dimensions.sets.telling_example()),))
        sessions[opened.run.id] = first
    session = sessions[opened.run.id]
    drafts.keep(f"what_if/{opened.run.id}", tuple[Step, ...], lambda: session.steps, session.resume)
    before = session.audience
    session.opened, session.audience = opened, None if audience.is_everyone else audience
    is_turned = session.audience is not before and session.has_other_chooser
    if is_turned and not session.draft.edited:
        with contained():
            session.start(audience.set_names[0])
    # Undo may have brought back a draft that was seen for someone else.
    if session.draft.model is not audience.model:
        session.draft = replace(session.draft, model=audience.model)
    return session
