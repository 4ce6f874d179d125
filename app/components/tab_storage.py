"""One text that the browser keeps for this tab, whatever becomes of the server."""

import secrets
from dataclasses import dataclass, field
from typing import Annotated

import streamlit as st
from pydantic import StringConstraints, TypeAdapter

from app.components.assets import register

_mount = register("tab_storage")

TabId = Annotated[str, StringConstraints(pattern=r"^[0-9a-f]{24}$")]


@dataclass(frozen=True)
class Tab:
    """A tab keeps its `id` through a reload. A duplicate starts as a `copy_of` another."""

    id: TabId
    text: str = "{}"
    copy_of: TabId | None = None


@dataclass
class TabStorage:
    """Each `place` has a text of its own. A closed tab's is kept for so many `days`."""

    place: str
    days: int
    session: str = field(default_factory=lambda: secrets.token_hex(12))
    text: str | None = None
    version: int = 0

    def read(self) -> Tab | None:
        """None until the browser has answered, which runs the page again."""
        if st.context.url is None:
            # There is no browser to ask, as in a test.
            return Tab(self.session)
        key = f"tab_{self.session}"
        if answer := st.session_state.get(key, {}).get("tab"):
            return TypeAdapter(Tab).validate_python(answer)
        data = {"place": self.place, "days": self.days, "session": self.session}
        _mount(key=key, data=data, on_tab_change=lambda: None)
        return None

    def write(self, text: str, key: str) -> None:
        self.version += text != self.text
        self.text = text
        data = {"place": self.place, "session": self.session, "version": self.version, "text": text}
        _mount(key=key, data=data)
