"""The table in which a set's options, or a shelf's products, are edited."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from functools import partial
from typing import Any

import pandas as pd
import streamlit as st

from app import replaced, state
from app.actions import action
from app.notices import acting
from sda_core.analysis import edits
from sda_core.analysis.scenarios.scenario import Change, Launch, Rule, Withdraw
from sda_core.choices.encoding.attributes import Amount, Attribute
from sda_core.errors import SdaError

TALLEST = 290


@dataclass(kw_only=True)
class Editable(ABC):
    """An edit that is refused raises, and leaves every other in place.

    Attributes:
        table_key: A new one makes the table forget cells that were typed into it.
    """

    opened: state.Opened
    table_key: str = field(default_factory=replaced.new_key)

    @property
    @abstractmethod
    def table(self) -> pd.DataFrame:
        """Indexed by name, with a column for each attribute that may be edited."""

    @abstractmethod
    def apply(self, *rules: Rule) -> None: ...

    @abstractmethod
    def rename(self, name: str, new: str) -> None: ...

    def redraw(self) -> None:
        self.table_key = replaced.new_key()


def option_table(session: Editable, noun: str) -> None:
    model, key = session.opened.model, session.table_key
    texts = _texts(session)
    names = edits.unused(noun, texts.columns)
    columns = {names: st.column_config.TextColumn(noun, pinned=True)}
    for name in texts.columns:
        label = "counts as" if name == noun else model.roles.label(name)
        columns[name] = _column(model.columns.attribute(name), label, texts[name])
    st.data_editor(
        texts[edits.price_first(model, texts.columns)].reset_index(names=names),
        key=key,
        on_change=partial(_take_cells, session, key, names),
        column_config=columns,
        hide_index=True,
        height=TALLEST if len(texts) > 7 else "auto",
    )


def copy_or_remove(session: Editable, noun: str, names: list[str], taken: Sequence[str]) -> None:
    """A copy gets a name that is not `taken`."""
    run_id = session.opened.run.id
    key, label = f"{noun}_{run_id}", f"{noun.capitalize()} to copy or remove"

    # The box is read at the click, since it may have been changed after the button was drawn.
    def copy() -> None:
        like = st.session_state[key]
        session.apply(Launch(edits.unused(f"{like} copy", [*taken, *session.table.index]), like))

    st.selectbox(label, names, key=key, label_visibility="collapsed", width=170)
    action("Copy", (run_id, noun), copy)
    action("Remove", (run_id, names), lambda: session.apply(Withdraw((st.session_state[key],))))


def levels_of(attribute: Attribute) -> tuple[str, ...] | None:
    """What is chosen from a list. None if a number is typed."""
    if isinstance(attribute, Amount):
        return edits.YES_OR_NO if attribute.is_yes_or_no else None
    return attribute.levels


def as_text(attribute: Attribute, cell: Any) -> str:
    return "" if pd.isna(cell) or cell == "" else edits.shown(edits.worded(attribute, cell))


def _texts(session: Editable) -> pd.DataFrame:
    known, table = session.opened.model.columns.by_name, session.table
    texts = {name: table[name].map(partial(as_text, known[name])) for name in table.columns}
    return pd.DataFrame(texts)


def _column(attribute: Attribute, label: str, texts: Iterable[str]) -> Any:
    if (levels := levels_of(attribute)) is None:
        # A number column would swallow a mistyped word without saying why.
        return st.column_config.TextColumn(label, alignment="right")
    return st.column_config.SelectboxColumn(label, options=list(dict.fromkeys([*levels, *texts])))


def _take_cells(session: Editable, key: str, names: str) -> None:
    """The table reports every cell that was edited since it was drawn. Apply those that are new."""
    with acting():
        if key != session.table_key:
            raise SdaError("The table changed while you were typing. Type that cell again.")
        # A refusal leaves the new key in place, which clears the bad cell from the table.
        session.redraw()
        for row, edited in st.session_state[key]["edited_rows"].items():
            for column, cell in edited.items():
                name, text = session.table.index[int(row)], (cell or "").strip()
                if column == names and text != name:
                    session.rename(name, text)
                elif column != names and _is_new(session, name, column, text):
                    session.apply(Change(column, "to", text, (name,)))
        session.table_key = key


def _is_new(session: Editable, name: str, column: str, text: str) -> bool:
    model, held = session.opened.model, session.table[column][name]
    attribute = model.columns.attribute(column)
    if text == as_text(attribute, held):
        return False
    value = edits.value_for(model, attribute, text)
    return bool(value != held) and not (pd.isna(value) and pd.isna(held))
