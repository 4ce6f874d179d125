"""Unsaved work, which outlives a reload, a sleeping laptop and a restart of the server.

The browser keeps it as JSON, for each tab apart. Only uploads are too large for that: a draft names
them, and they wait in the workspace.
"""

import os
from collections.abc import Callable, Hashable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from datetime import date
from functools import cache
from typing import Any, TypeVar, cast

import streamlit as st
from pydantic import JsonValue, TypeAdapter, ValidationError
from streamlit.delta_generator import DeltaGenerator

from app import notices, state
from app.components.tab_storage import TabStorage
from app.text import message
from sda_core.bundle import TEACHING
from sda_core.errors import SdaError
from sda_core.runs.uploads import DAYS_KEPT, Uploads
from sda_core.storage import checksum_of

Work = TypeVar("Work")


@dataclass(frozen=True)
class _Draft:
    used: date
    work: JsonValue


@dataclass
class _Drafts:
    """`stored` is what the browser had. Those that a page has taken up since are `live`.

    `sent` has the texts that this run of the page has put in its `unseen` container.
    """

    storage: TabStorage
    tab: str | None = None
    stored: dict[str, _Draft] = field(default_factory=dict)
    live: dict[str, Callable[[], _Draft]] = field(default_factory=dict)
    unseen: DeltaGenerator | None = None
    sent: list[str] = field(default_factory=list)

    def text(self) -> str:
        drafts = self.stored | {name: read() for name, read in self.live.items()}
        return _adapter(dict[str, _Draft]).dump_json(drafts).decode()


def keep(
    name: str, kind: type[Work], read: Callable[[], Work], resume: Callable[[Work], object]
) -> None:
    """From now on, whatever `read` gives is this tab's draft of that name.

        drafts.keep(f"market/{run.id}", MarketDraft, lambda: session, session.resume)

    The first time in a session, `resume` is given any draft that the tab had. It raises `SdaError`
    if that no longer fits. Only the fields that `kind` declares are kept.
    """
    drafts, adapter, today = _drafts(), _adapter(cast(Hashable, kind)), date.today()
    if name not in drafts.live and name in drafts.stored:
        try:
            resume(adapter.validate_python(drafts.stored[name].work))
        except (SdaError, ValidationError) as error:
            reason = error if isinstance(error, SdaError) else "It is from another release."
            st.warning(message(f"Your earlier work here could not all be brought back. {reason}"))
    drafts.live[name] = lambda: _Draft(today, adapter.dump_python(read(), mode="json"))


def has(name: str) -> bool:
    """Whether the tab had such a draft when this session began."""
    return name in _drafts().stored


def kept_dict(name: str, kind: Any) -> dict[str, Any]:
    """For settings that need no checking. Whatever is put in it, of that `kind`, is kept."""
    values: dict[str, Any] = st.session_state.setdefault(name, {})
    keep(name, dict[str, kind], lambda: values, values.update)
    return values


def uploads() -> Uploads:
    """This tab's."""
    return Uploads(state.workspace().root, str(_drafts().tab))


@contextmanager
def kept() -> Iterator[None]:
    """Around a page. A new session waits here until the browser has sent its drafts."""
    drafts = _drafts()
    drafts.unseen, drafts.sent = st.container(key="unseen"), []
    if drafts.tab is None:
        with drafts.unseen:
            _fetch(drafts)
    # Most edits are made before the page is drawn, which may be slow, or fail.
    send()
    yield
    send()


def send() -> None:
    """Have the browser keep the drafts as they now are."""
    drafts = _drafts()
    if drafts.unseen and [text := drafts.text()] != drafts.sent[-1:]:
        with drafts.unseen:
            drafts.storage.write(text, f"drafts_{len(drafts.sent)}")
        drafts.sent.append(text)


def _fetch(drafts: _Drafts) -> None:
    tab = drafts.storage.read()
    if tab is None:
        st.stop()
    with suppress(ValidationError):
        found = _adapter(dict[str, _Draft]).validate_json(tab.text)
        today = date.today()
        drafts.stored = {n: own for n, own in found.items() if (today - own.used).days <= DAYS_KEPT}
    if not _is_teaching():
        files = Uploads(state.workspace().root, tab.id)
        files.clear_old()
        if tab.copy_of:
            with notices.refusals():
                files.copy_from(tab.copy_of)
    drafts.tab = tab.id


def _drafts() -> _Drafts:
    if "drafts" not in st.session_state:
        # Another workspace may be served at the same address tomorrow.
        owner = "lessons" if _is_teaching() else str(state.workspace().root)
        place = f"sda-{checksum_of(os.fsencode(owner))[:12]}"
        st.session_state["drafts"] = _Drafts(TabStorage(place, DAYS_KEPT))
    drafts: _Drafts = st.session_state["drafts"]
    return drafts


def _is_teaching() -> bool:
    return os.environ.get(TEACHING) == "1"


@cache
def _adapter(kind: Any) -> TypeAdapter[Any]:
    return TypeAdapter(kind)
