"""Columns that say too much of the picks to have been known before them."""

import numpy as np
import pandas as pd

from sda_core.choices.cleaning.usual_names import sounds_like
from sda_core.choices.data import ChoiceData
from sda_core.choices.values import cells
from sda_core.choices.values.cells import Floats, Ints
from sda_core.wording import counted

# With fewer picks than this, a column can match them by luck.
FEWEST_PICKS = 20
# Records have errors, so a few options that were passed over may look like picks.
MOST_ERRORS = 0.05
MOST_COMPARED = 30
_BLANK = -np.finfo(float).max / 4


def gives_away(data: ChoiceData, name: str, values: Floats) -> str | None:
    """How a feature shows the pick, if it does. A category's `values` number its levels."""
    if data.is_counted or name == data.roles.item:
        return None
    values = np.where(np.isnan(values), _BLANK, values)
    picked, passed = (rows[~data.is_none[rows]] for rows in data.contested_rows)
    of_picks, of_others = values[picked], values[passed]
    if min(len(picked), len(passed)) < FEWEST_PICKS:
        return None
    if not data.mixed(name).any():
        return _repeats_the_pick(data, name, picked, passed)
    always = "singles out the chosen option in every set"
    if name in data.roles.categories:
        # Labels that hardly recur, such as ids, would differ between picks and others by luck.
        if values.max() + 1 < len(data) and not np.isin(of_picks, of_others).any():
            return always
    elif of_picks.min() > of_others.max() or of_picks.max() < of_others.min():
        return always
    # That everyone takes the cheapest is a finding.
    elif not sounds_like("price", name):
        pick_of_set = np.full(len(data), np.nan)
        pick_of_set[data.set_of_row[picked]] = of_picks
        gaps = pd.Series(pick_of_set[data.set_of_row[passed]] - of_others).dropna()
        if len(gaps) >= FEWEST_PICKS and ((gaps > 0).all() or (gaps < 0).all()):
            return always
    # A booking follows only some clicks, but never anything else.
    usual = pd.Series(of_others).mode()[0]
    telling, errors = int((of_picks != usual).sum()), int((of_others != usual).sum())
    if telling >= FEWEST_PICKS and errors <= MOST_ERRORS * min(telling, len(passed)):
        return f"marks the pick in {counted(telling, 'set')}, and hardly ever another option"
    return None


def _repeats_the_pick(data: ChoiceData, name: str, picked: Ints, passed: Ints) -> str | None:
    """As the price paid does, or the chosen option's number, on every row of a set."""
    roles = data.roles
    read = cells.texts if name in roles.categories else cells.numbers
    own = np.asarray(read(data.table[name]))
    if len(pd.unique(own)) < 2:
        return None
    for other in [roles.item, *roles.features[:MOST_COMPARED]]:
        same = np.asarray(read(data.table[other])) == own
        if same[picked].mean() >= 1 - MOST_ERRORS and same[passed].mean() < 0.5:
            return f'repeats the chosen option\'s "{other}"'
    return None


def never_chosen(data: ChoiceData, name: str, values: Floats) -> bool:
    """Whether a feature is yes or no, and a no is never picked."""
    if name in data.roles.categories or not np.isin(values[~data.is_none], (0, 1)).all():
        return False
    absent = (cells.numbers(data.table[name]) == 0) & ~data.is_none
    by_chance = (1 / data.sizes[data.set_of_row][absent]).sum()
    return bool(by_chance >= FEWEST_PICKS and not data.picks[absent].any())
