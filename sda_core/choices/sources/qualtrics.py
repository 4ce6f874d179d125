"""The rows that Qualtrics writes under the column names: question texts, then import ids."""

import re
from collections import Counter
from collections.abc import Iterable

import pandas as pd

from sda_core.choices.values import cells
from sda_core.errors import caution
from sda_core.wording import quoted

_IMPORT_ID = re.compile(r"""\{\s*["']ImportId["']""", re.I)
# Columns whose question text is their own name, give or take spaces.
_OWN_FIELD = re.compile(r"responseid|startdate|enddate|recordeddate|[a-z]+-\d+-\d+")
# Older exports call their first columns V1 to V10, and put the real names among the questions.
_UNNAMED = re.compile(r"V([1-9]|10)")


def is_export(names: Iterable[str]) -> bool:
    return any(_squeezed(name) == "responseid" or name == "V10" for name in names)


def told_apart(names: list[str]) -> list[str]:
    """Qualtrics lets two questions have one name. The second becomes "Q1 (2)"."""
    uses: Counter[str] = Counter()
    distinct = []
    for name in names:
        uses[name] += 1
        distinct.append(name if uses[name] == 1 else f"{name} ({uses[name]})")
    if renamed := [new for old, new in zip(names, distinct, strict=True) if new != old]:
        caution(f"Some columns share a name, so the later ones are called {quoted(renamed)}.")
    return distinct


def extra_rows(frame: pd.DataFrame) -> int:
    """How many of the first rows are no data."""
    top = [_texts(row) for row in frame.head(2).to_numpy()]
    for count, row in reversed(list(enumerate(top, 1))):
        if any(map(_IMPORT_ID.match, row)):
            return count
    for name, text in zip(frame.columns, top[0] if top else [], strict=False):
        own = "responseid" if name == "V1" else _squeezed(name)
        if own == _squeezed(text) and _OWN_FIELD.fullmatch(own):
            return 1
    return 0


def without_extra_rows(frame: pd.DataFrame, rows: int) -> tuple[pd.DataFrame, dict[str, str]]:
    """The data, and each column's question."""
    questions = dict(zip(frame.columns, _texts(frame.head(1).to_numpy()[0]), strict=True))
    data = frame.iloc[rows:].reset_index(drop=True).infer_objects().copy()
    if _squeezed(questions.get("V1", "")) == "responseid":
        real = {name: text for name, text in questions.items() if _UNNAMED.fullmatch(name)}
        data = data.rename(columns={old: new for old, new in real.items() if new not in data})
    return data, questions


def _texts(row: Iterable[object]) -> list[str]:
    return [cells.label(cell) if isinstance(cell, str) else "" for cell in row]


def _squeezed(text: str) -> str:
    return cells.fold(text).replace(" ", "")
