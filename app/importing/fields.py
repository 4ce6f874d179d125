"""The widgets that the forms share. Every answer is kept under a key, as a part of the draft.

A button beside a finding may set one by that key.
"""

from collections.abc import Callable, Collection, Iterable, Sequence
from functools import partial
from typing import Any, Protocol

import streamlit as st

from app import drafts
from app.typed import GivenAs, tie, tie_choice, tie_optional
from sda_core.choices.sources.tables import Table

OPTIONAL = "None"
QUESTION_LETTERS = 60


class HasTables(Protocol):
    @property
    def tables(self) -> list[Table]: ...


def one(
    label: str,
    names: Iterable[str],
    guess: str | None,
    key: str,
    format_func: Callable[[str], str] = str,
    **style: Any,
) -> str | None:
    """Starts empty and is then given the guess, which is what lets the user clear it."""
    names, name = list(names), get(key, guess)
    tied = tie_choice(key, names, name, partial(put, key), format_func)
    st.session_state.setdefault(tied["key"], name if name in names else None)
    tied |= {"index": None, "placeholder": OPTIONAL, **style}
    chosen: str | None = st.selectbox(label, **tied)
    return chosen


def required(
    label: str, names: Iterable[str], usual: str, key: str, format_func: Callable[[str], str] = str
) -> str:
    """Like `one`, but it cannot be cleared."""
    names, name = list(names), get(key, usual)
    tied = tie_choice(key, names, name if name in names else usual, partial(put, key), format_func)
    return str(st.selectbox(label, **tied))


def kept_number(key: str, usual: float | None) -> dict[str, Any]:
    """`kept` for a number that may be left blank."""
    return tie_optional(key, get(key, usual), partial(put, key))


def weighting(
    names: list[str], weight: str | None, key: str, frequency: str | None = None
) -> tuple[str | None, str | None]:
    """The columns of survey weights and of frequencies."""
    survey = "A survey weight. Only its proportions count, so it adds no evidence."
    times = "How many times each set was observed: 2 is the same as a repeated set."
    return (
        one("Weight column", names, weight, f"{key}weight", help=survey),
        one("Frequency column", names, frequency, f"{key}frequency", help=times),
    )


def several(
    label: str, names: Collection[str], usual: Sequence[str], key: str, **style: Any
) -> list[str]:
    """The list is kept under `key`, even while some of it is not on offer.

    Each `usual` name joins it once, so one that the user takes out stays out.
    """
    joined = _answers().setdefault(f"{key}/usual", [])
    for name in usual:
        if joined is not None and name not in joined:
            joined.append(name)
            add(key, name)
    picked = [name for name in get(key, []) if name in names]
    tied = tie(key, picked, partial(put, key), "default")
    return st.multiselect(label, names, wrap=True, **{"placeholder": OPTIONAL, **style}, **tied)


def typed_values(
    label: str, values: Sequence[str], usual: Sequence[str], key: str, **style: Any
) -> list[str]:
    """Like `several`, and others may be typed."""
    offered = dict.fromkeys([*values, *usual, *get(key, [])])
    return several(label, offered, usual, key, accept_new_options=True, **style)


def none_label(guess: str | None, key: str) -> str | None:
    typed = st.text_input(
        '"None of these" option',
        help="Its name in your file. It gets a utility of its own, and no attributes.",
        placeholder=OPTIONAL,
        **kept(f"{key}none", guess or ""),
    )
    return (typed or "").strip() or None


def kept(key: str, usual: object, given_as: GivenAs = "value") -> dict[str, Any]:
    """Arguments for any other widget whose value is kept under `key`."""
    return tie(key, get(key, usual), partial(put, key), given_as)


def put_several(key: str, names: Iterable[str]) -> None:
    """For a `several`, in place of its usual names too."""
    put(key, list(names))
    put(f"{key}/usual", None)


def get(key: str, usual: Any = None) -> Any:
    return _answers().get(key, usual)


def put(key: str, value: object) -> None:
    _answers()[key] = value


def forget(start: str, but: str | None = None) -> None:
    """Every answer whose key has that `start`, `but` for those whose key starts so."""
    answers = _answers()
    for key in [key for key in answers if key.startswith(start)]:
        if not (but and key.startswith(but)):
            del answers[key]


def add(key: str, name: str) -> None:
    """To the list of a `several`."""
    put(key, list(dict.fromkeys([*get(key, []), name])))


def with_question(opened: HasTables) -> Callable[[str], str]:
    """A name such as Q2.1 says little without the question that Qualtrics wrote under it."""
    questions = {name: text for own in opened.tables for name, text in own.questions.items()}

    def label(name: str) -> str:
        text = " ".join(questions.get(name, "").split())
        return f"{name}: {text[:QUESTION_LETTERS]}" if text and text != name else name

    return label


def _answers() -> dict[str, Any]:
    return drafts.kept_dict("import", Any)
