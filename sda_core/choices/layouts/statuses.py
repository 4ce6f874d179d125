"""Rows of a survey tool's export that are nobody's finished answers."""

import re
from collections import Counter
from collections.abc import Collection, Iterable

import numpy as np
import pandas as pd

from sda_core.choices.recipes.recipe import Wanted
from sda_core.choices.sources import qualtrics
from sda_core.choices.values import cells
from sda_core.errors import DataError, caution
from sda_core.wording import counted, joined

# What is left out, by the tool's code for it. Qualtrics adds 16 offline, and 4 if imported.
_QUALTRICS = {"1": "preview", "17": "preview", "2": "test"} | dict.fromkeys(
    ("8", "9", "12", "40"), "spam"
)
_SAWTOOTH_NAME = re.compile(r"sys.?resp.?status", re.I)
_SAWTOOTH = {"2": "incomplete", "4": "disqualified"}
# The same, where an export has labels: "Survey Preview", "Imported Spam", "Disqualified".
_IN_WORDS = re.compile(r"spam|preview|(?<=survey )test|incomplete|disqualified")
_QUALTRICS_OWN = ("StartDate", "EndDate", "RecordedDate", "IPAddress", "Finished", "Progress")


def respondents_only(table: pd.DataFrame, kept_by: Collection[str]) -> pd.DataFrame:
    """`kept_by` are the columns whose values to keep the user has named. That outranks this."""
    name, codes = _status_column(table)
    if name is None or name in kept_by:
        return table
    place, statuses = cells.levels(table[name])
    kinds = np.array([_kind(status, codes) for status in statuses])[place]
    if not (left_out := kinds != "").any():
        return table
    each = joined(f"{kind} ({rows:,})" for kind, rows in Counter(kinds[left_out]).most_common())
    found = f'{counted(int(left_out.sum()), "row")} that "{name}" marks as {each}'
    remedy = f'To keep any, set the filter "only" to the values of "{name}" that you want.'
    if left_out.all():
        raise DataError(f"The file has no respondents, only {found}. {remedy}")
    caution(f"Left out {found}. {remedy}")
    return table.iloc[np.flatnonzero(~left_out)]


def everyone(tables: Iterable[pd.DataFrame]) -> Wanted:
    """The filter that keeps every status."""
    named = [(table, _status_column(table)[0]) for table in tables]
    return {name: tuple(cells.levels(table[name])[1]) for table, name in named if name}


def _status_column(table: pd.DataFrame) -> tuple[str | None, dict[str, str]]:
    names = list(table.columns)
    if sawtooth := next(filter(_SAWTOOTH_NAME.fullmatch, names), None):
        return sawtooth, _SAWTOOTH
    # Any table can have a column called Status.
    if qualtrics.is_export(names) and any(cells.match(own, names) for own in _QUALTRICS_OWN):
        return cells.match("Status", names), _QUALTRICS
    return None, {}


def _kind(status: str, codes: dict[str, str]) -> str:
    in_words = _IN_WORDS.search(status.lower())
    return in_words[0] if in_words else codes.get(status.removesuffix(".0"), "")
