"""This visitor's edits to each run, kept while they move between pages."""

import random
from collections.abc import Callable
from dataclasses import dataclass, replace

import streamlit as st

from app import state
from sda_core.analysis.people.audience import Audience
from sda_core.analysis.what_if.what_if import WhatIf
from sda_core.errors import SdaError


@dataclass
class Session:
    """`redraws` changes the editor's key, to make it forget cells that the draft does not hold.

    `audience` is the segment or person for whom it is seen, and None for everyone.
    """

    opened: state.Opened
    draft: WhatIf
    audience: Audience | None = None
    problem: str = ""
    redraws: int = 0

    @property
    def set_id(self) -> str | None:
        return self.draft.origin.set_id if self.draft.origin else None

    @property
    def has_other_chooser(self) -> bool:
        """Whether the set's chooser, whose attributes count too, is none of the audience."""
        if self.audience is None or not self.opened.model.columns.context:
            return False
        return self.set_id not in self.audience.set_names

    def start_at_random(self) -> None:
        sets = self.audience.data if self.audience else self.opened.dimensions.sample
        self.start(random.choice(sets.set_names()))

    def key(self, name: str) -> str:
        return f"{name}_{self.opened.run.id}_{self.redraws}"

    @property
    def colours(self) -> dict[str, str]:
        return self.opened.colours([*self.draft.before.index, *self.draft.after.index])

    def edit(self, action: Callable[[WhatIf], WhatIf], redraw: bool = True) -> None:
        """Apply an edit. One that is refused leaves a message, and every other edit in place."""
        try:
            self.draft = action(self.draft)
        except SdaError as error:
            self.problem, redraw = str(error), True
        self.redraws += redraw

    def start(self, set_id: str | None) -> None:
        """Begin again from a real set, or from an empty one. Undo comes back to this one."""
        sets = self.opened.dimensions.sets
        self.edit(lambda draft: draft.restart(None if set_id is None else sets.find(set_id)))


def current_session(opened: state.Opened, audience: Audience) -> Session:
    sessions: dict[str, Session] = st.session_state.setdefault("what_if", {})
    run_id, sent = st.session_state.pop("what_if_set", (None, None))
    if opened.run.id not in sessions:
        first = Session(opened, WhatIf.start(opened.model))
        first.start(opened.dimensions.sets.telling_example())
        sessions[opened.run.id] = replace(first, draft=replace(first.draft, previous=None))
    session = sessions[opened.run.id]
    before = session.audience
    session.opened, session.audience = opened, None if audience.is_everyone else audience
    if run_id == opened.run.id:
        session.start(sent)
    elif session.audience is not before and session.has_other_chooser and not session.draft.edited:
        session.start(audience.set_names[0])
    # Undo may have brought back a draft that was seen for someone else.
    if session.draft.model is not audience.model:
        session.draft = replace(session.draft, model=audience.model)
    return session
