"""Columns that could tell a reader who somebody is."""

import re

import numpy as np
import pandas as pd

from sda_core.choices.values import cells
from sda_core.choices.values.cells import Ints

_CONTACT = re.compile(
    r".*[\w+-]@[\w-]+\.[a-z]{2,}.*"  # An e-mail address, also within other text.
    r"|(\d{1,3}\.){3}\d{1,3}|([0-9a-f]{1,4}:){7}[0-9a-f]{1,4}|[0-9a-f:]{4,}::[0-9a-f:]*"
    r"|\+\d{1,3}([ .()-]{0,2}\d){7,12}|\(?\d{3}\)?[ .-]?\d{3}[.-]\d{4}",
    re.I | re.S,
)
_WHO = re.compile(
    r"(.*[ ._]|recipient|contact|respondent|user)?"
    r"(e.?mail|(tele|cell|mobile)?phone|tel|mobile|ip|ssn|passport)(.?(addr|address|number|no))?"
    r"|(.*(first|last|full|given|family|sur|user|nick|your|respondent|participant|customer).?)?name"
    r"|(response|worker|assignment|prolific|panel(l?ist)?).?p?id|external.?(data.?)?reference",
    re.I,
)
_ID_OR_PLACE = re.compile(
    r"(?i:(.*[ ._])?([a-z]{0,2}id|uuid|address|street|post.?code|zip(.?code)?)"
    r"|.*(latitude|longitude))|.*[a-z]I[dD]"
)
# Longer than any income, as phone and account numbers are.
_SERIAL = r"\d{10,}"
# Of a column's distinct values, the share that must each belong to one person.
MOSTLY_OWN = 0.8
# With fewer values than this, ordinary answers can all differ by chance.
FEWEST_OWN = 13
_SAMPLED_VALUES, _LONGEST = 200, 300


def holds_contacts(column: pd.Series) -> bool:
    """Whether it holds e-mail addresses, IP addresses or phone numbers, whatever it is called."""
    if pd.api.types.is_numeric_dtype(column):
        return False
    texts = [str(cell).strip()[:_LONGEST] for cell in column.dropna().unique()[:_SAMPLED_VALUES]]
    found = [text for text in texts if _CONTACT.fullmatch(text)]
    # 1.234.567.890 may be an amount, but nothing else looks like an e-mail address.
    return len(found) > len(texts) / 2 or any("@" in text for text in found)


def names_people(column: pd.Series) -> bool:
    """As `identifies`, for where it is not known whose each row is."""
    named = _WHO.fullmatch(str(column.name)) and column.nunique() >= FEWEST_OWN
    return bool(named) or holds_contacts(column)


def lists_people(column: pd.Series) -> bool:
    """Whether each row is somebody else's."""
    return column.is_unique and names_people(column)


def identifies(column: pd.Series, person: Ints) -> bool:
    """Whether it holds contact details, names or response ids. `person` is by row."""
    # "phone" may as well be the make of somebody's phone, which many share.
    return holds_contacts(column) or bool(
        _WHO.fullmatch(str(column.name)) and _own_values(column, person) > 1
    )


def may_identify(column: pd.Series, person: Ints) -> bool:
    """Also other ids and addresses, and any text of which each person has their own."""
    if identifies(column, person) or lists_people(column):
        return True
    is_serial = cells.texts(column.dropna().head(_SAMPLED_VALUES)).str.fullmatch(_SERIAL).all()
    if is_serial or _ID_OR_PLACE.fullmatch(str(column.name)):
        return _own_values(column, person) >= FEWEST_OWN
    if pd.api.types.is_numeric_dtype(column) or not (own := _own_values(column, person)):
        return False
    # Few people fill in "Other, please say".
    seldom_filled = cells.missing(column).mean() > MOSTLY_OWN
    wordy = cells.texts(column).dropna().str.contains(r"[^\W\d]{2}").mean() > 0.5
    return bool(wordy and (own >= FEWEST_OWN or seldom_filled))


def _own_values(column: pd.Series, person: Ints) -> int:
    """How many values belong to one person each. Zero unless most do, and people have one each."""
    filled = ~cells.missing(column)
    pairs = pd.DataFrame({"value": pd.factorize(column)[0], "person": person})[filled]
    pairs = pairs.drop_duplicates()
    if pairs.empty or pairs["person"].duplicated().mean() > 1 - MOSTLY_OWN:
        return 0
    own = pairs["value"].value_counts().to_numpy() == 1
    return int(np.sum(own)) if own.mean() >= MOSTLY_OWN else 0
