"""Keeping a transform's column, such as "log price", in step with the user's own.

A program may edit either one. To tell which, a table carries a digest of both in its `attrs`.
"""

from collections.abc import Iterable

import numpy as np
import pandas as pd

from sda_core.choices.recipes.recipe import Transform
from sda_core.choices.values import cells, transforms
from sda_core.choices.values.cells import Flags
from sda_core.errors import caution

_AS_READ = "sda_core.as_read"


def in_step(table: pd.DataFrame, steps: Iterable[Transform], is_none: Flags) -> pd.DataFrame:
    """Make whichever column is missing, or was not edited, from the other."""
    table = table.copy(deep=False)
    steps = [each for each in steps if each.kind != "popularity"]
    leading = [
        each
        for each in steps
        if each.name in table and (each.column not in table or _only_edited(table, each, each.name))
    ]
    for each in leading:
        if each.kind in transforms.OF_NUMBERS:
            table[each.column] = transforms.undo(cells.numbers(table[each.name]), each.kind)
        else:
            # A date cannot be had back from its month.
            table = table.drop(columns=each.column, errors="ignore")
    for each in steps:
        if each not in leading and each.column in table:
            _derive(table, each, is_none)
    return stamped(table, steps)


def stamped(table: pd.DataFrame, steps: Iterable[Transform]) -> pd.DataFrame:
    pairs = [each for each in steps if each.column in table and each.name in table]
    if not pairs:
        return table
    table = table.copy(deep=False)
    names = [name for each in pairs for name in (each.column, each.name)]
    table.attrs[_AS_READ] = {name: _digest(table[name]) for name in names}
    return table


def _derive(table: pd.DataFrame, step: Transform, is_none: Flags) -> None:
    derived = transforms.derive(table[step.column].mask(is_none), step.kind)
    if step.name in table:
        held = cells.numbers(table[step.name])
        both_missing = np.isnan(held) & ~np.isfinite(derived)
        if (np.isclose(held, derived, rtol=1e-9, atol=1e-11) | both_missing | is_none).all():
            return
        if not _only_edited(table, step, step.column):
            caution(
                f'"{step.name}" does not match "{step.column}", so it is worked out again. To set'
                f' it yourself, leave "{step.column}" out of the table.'
            )
    table[step.name] = derived


def _only_edited(table: pd.DataFrame, step: Transform, name: str) -> bool:
    as_read = table.attrs.get(_AS_READ, {})
    pair = (step.column, step.name)
    return [own for own in pair if as_read.get(own) != _digest(table[own])] == [name]


def _digest(column: pd.Series) -> str:
    """The same in any order of the rows, and for whole numbers as for floats."""
    values = column.astype(float) if pd.api.types.is_numeric_dtype(column) else column
    return f"{pd.util.hash_pandas_object(values, index=False).sum():x}"
