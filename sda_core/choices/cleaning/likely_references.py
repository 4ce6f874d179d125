"""Columns that look like an amount's reference. They are offered, and never taken unasked."""

import numpy as np

from sda_core.choices.cleaning.evident import SAMPLE_ROWS
from sda_core.choices.cleaning.spare_columns import about_the_chooser
from sda_core.choices.data import ChoiceData
from sda_core.choices.values import cells
from sda_core.choices.values.spelling import as_numbers, looks_numeric
from sda_core.errors import DataError, collecting_cautions
from sda_core.wording import joined

# An amount called "t" is in too many other names.
SHORTEST_NAME = 2


def likely_references(data: ChoiceData) -> dict[str, str]:
    """By amount: a column that is named after it, is on its scale, and is constant within sets."""
    roles, likely = data.roles, {}
    if roles.status_quo is not None or roles.last_pick:
        return {}
    sample = data.sample_rows(SAMPLE_ROWS)
    free = [name for name in roles.amounts if name not in (*roles.references, *roles.sides)]
    for name in (name for name in free if len(name) >= SHORTEST_NAME):
        alike = [
            column
            for column in map(str, data.table.columns)
            if cells.fold(name) in cells.fold(column) and column not in (name, *roles.ids)
        ]
        per_set = about_the_chooser(sample.table, roles, [name, *alike]) if alike else []
        fitting = [column for column in per_set if _is_on_its_scale(sample, column, name)]
        if fitting and name not in per_set:
            likely[name] = fitting[0]
    return likely


def sentence(likely: dict[str, str]) -> str:
    pairs = joined(f'"{name}" against "{column}"' for name, column in likely.items())
    return f"Do people judge {pairs}? Unless told so, a model looks for references within each set."


def _is_on_its_scale(data: ChoiceData, column: str, amount: str) -> bool:
    """Whether most of it lies within the amount's range."""
    given = data.table[column][~data.is_none]
    if not looks_numeric(given):
        return False
    try:
        with collecting_cautions():
            values = cells.numbers(as_numbers({column: given}, None).get(column, given))
    except DataError:
        return False
    amounts = data.table[amount][~data.is_none].dropna()
    values = values[~np.isnan(values)]
    inside = (values >= amounts.min()) & (values <= amounts.max())
    return amounts.nunique() > 2 and 2 * int(inside.sum()) > len(values)
