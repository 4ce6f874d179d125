"""The widgets that the forms share. A button beside a finding may set one, by its key."""

from collections.abc import Callable, Collection, Iterable, Sequence
from functools import partial
from typing import Any

import streamlit as st

from app.importing.upload import Files
from app.typed import GivenAs, tie

OPTIONAL = "None"
QUESTION_LETTERS = 60


def one(label: str, names: Iterable[str], guess: str | None, key: str, **style: Any) -> str | None:
    """Starts empty and is then given the guess, which is what lets the user clear it."""
    names = list(names)
    st.session_state.setdefault(key, guess if guess in names else None)
    return st.selectbox(label, names, None, key=key, **{"placeholder": OPTIONAL, **style})


def weighting(names: list[str], weight: str | None, key: str) -> tuple[str | None, str | None]:
    """The columns of survey weights and of frequencies."""
    survey = "A survey weight. Only its proportions count, so it adds no evidence."
    times = "How many times each set was observed: 2 is the same as a repeated set."
    return (
        one("Weight column", names, weight, f"{key}weight", help=survey),
        one("Frequency column", names, None, f"{key}frequency", help=times),
    )


def several(
    label: str, names: Collection[str], usual: Sequence[str], key: str, **style: Any
) -> list[str]:
    """The list is kept under `key`, even while some of it is not on offer.

    Each `usual` name joins it once, so one that the user takes out stays out.
    """
    joined = st.session_state.setdefault(f"{key}/usual", set())
    for name in usual:
        if joined is not None and name not in joined:
            joined.add(name)
            add(key, name)
    picked = [name for name in st.session_state.get(key, []) if name in names]
    tied = tie(key, picked, partial(put, key), "default")
    return st.multiselect(label, names, wrap=True, **{"placeholder": OPTIONAL, **style}, **tied)


def typed_values(
    label: str, values: Sequence[str], usual: Sequence[str], key: str, **style: Any
) -> list[str]:
    """Like `several`, and others may be typed."""
    offered = dict.fromkeys([*values, *usual, *st.session_state.get(key, [])])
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
    return tie(key, st.session_state.get(key, usual), partial(put, key), given_as)


def put_several(key: str, names: Iterable[str]) -> None:
    """For a `several`, in place of its usual names too."""
    put(key, list(names))
    put(f"{key}/usual", None)


def put(key: str, value: object) -> None:
    st.session_state[key] = value


def add(key: str, name: str) -> None:
    """To the list of a `several`."""
    put(key, list(dict.fromkeys([*st.session_state.get(key, []), name])))


def with_question(opened: Files) -> Callable[[str], str]:
    """A name such as Q2.1 says little without the question that Qualtrics wrote under it."""
    questions = {name: text for own in opened.tables for name, text in own.questions.items()}

    def label(name: str) -> str:
        text = " ".join(questions.get(name, "").split())
        return f"{name}: {text[:QUESTION_LETTERS]}" if text and text != name else name

    return label
