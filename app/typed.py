"""Widgets that show a value kept elsewhere, without a slow reply overwriting what is typed."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import Any, Literal

import streamlit as st

from app import notices, replaced

# What a widget calls the argument that it starts from.
GivenAs = Literal["value", "default"]


@dataclass
class _Tie:
    """`value` is what the widget was last given, or last reported. `labels` are its entries."""

    key: str
    value: object
    on_change: Callable[[Any], object]
    labels: tuple[str, ...] = ()


def tie(
    name: str, value: object, on_change: Callable[[Any], object], given_as: GivenAs = "value"
) -> dict[str, Any]:
    """Arguments that make a widget show `value`, and pass the user's changes to `on_change`.

        st.number_input("Hands", **tie("hands", scene.hands, remember))

    `value` is only where the widget starts, so no reply can overwrite it. If something else changes
    the value, a new widget takes its place, and a late report from the old one is not heard.
    """
    return {"key": _key(name, value, on_change), "on_change": take_changes, given_as: value}


def tie_optional(
    name: str, value: float | None, on_change: Callable[[Any], object]
) -> dict[str, Any]:
    """`tie` for a number that may be left blank. Only a box that starts blank can be cleared."""
    key = _key(name, value, on_change)
    st.session_state.setdefault(key, value)
    return {"key": key, "on_change": take_changes, "value": None}


def tie_choice(
    name: str,
    options: Iterable[object],
    value: object,
    on_change: Callable[[Any], object],
    label: Callable[[Any], str] = str,
) -> dict[str, Any]:
    """`tie` for a select box or radio buttons. They start empty if `value` is not an option.

    The browser reports an option by its `label`, so new labels get a new widget too.
    """
    listed = list(options)
    index = listed.index(value) if value in listed else None
    key = _key(name, None if index is None else value, on_change, tuple(map(label, listed)))
    shown = {"options": listed, "index": index, "format_func": label}
    return shown | {"key": key, "on_change": take_changes}


def listen(key: str, on_change: Callable[[Any], object]) -> None:
    """For a component that has just been drawn. Its callback must call `take_changes`."""
    _ties()[key] = _Tie(key, st.session_state[key], on_change)


def take_changes() -> None:
    """Also called before every page, since a newer request can cut a callback short."""
    ties = _ties()
    for name, known in list(ties.items()):
        if known.key not in st.session_state:
            ties.pop(name, None)
        elif (reported := st.session_state[known.key]) != known.value:
            with notices.acting():
                known.on_change(reported)
            known.value = reported


def _key(
    name: str, value: object, on_change: Callable[[Any], object], labels: tuple[str, ...] = ()
) -> str:
    ties = _ties()
    known = ties.get(name)
    if known and known.key in st.session_state and (known.value, known.labels) == (value, labels):
        known.on_change = on_change
    else:
        if known:
            replaced.hide(known.key)
        ties[name] = _Tie(f"tie-{replaced.new_key()}", value, on_change, labels)
    return ties[name].key


def _ties() -> dict[str, _Tie]:
    ties: dict[str, _Tie] = st.session_state.setdefault("ties", {})
    return ties
