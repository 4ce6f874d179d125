"""Everything that stops a table from being read as choices, found in one pass."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from sda_core.choices import cells
from sda_core.choices.cells import Flags
from sda_core.choices.data import ChoiceData
from sda_core.choices.roles import Roles
from sda_core.wording import counted, listed, no_such, quoted

LARGEST = 1e100  # Squares of anything larger overflow.


def role_problems(table: pd.DataFrame, roles: Roles) -> Iterator[str]:
    """Problems with the columns, which must be settled before rows can be checked."""
    if table.empty:
        yield "The table has no rows. It needs one row per option shown."
        return
    if not table.columns.is_unique:
        repeated = table.columns[table.columns.duplicated()].unique()
        yield f"Two columns share a name: {quoted(repeated)}. Rename one."
    if not roles.set_id:
        yield "Name the column that says which set a row belongs to."
    declared = [*roles.categories, *roles.less_is_better, *roles.more_is_better]
    for name in dict.fromkeys([*roles.columns, *declared]):
        if name not in table:
            yield no_such("column", name, table.columns)
    if roles.item in roles.set_id:
        yield f'"{roles.item}" cannot identify both the set and the item.'
    if roles.chosen in [*roles.ids, *roles.features]:
        yield f'"{roles.chosen}" says what was chosen, so it cannot be an id or a feature too.'


def direction_problems(roles: Roles) -> Iterator[str]:
    for name in dict.fromkeys([*roles.less_is_better, *roles.more_is_better]):
        if name not in roles.features:
            yield no_such("feature", name, roles.features)
        elif name in roles.categories:
            yield f'"{name}" holds categories, so it has no "more" or "less" to declare.'
        elif not roles.direction(name):
            yield f'"{name}" is declared as both less is better and more is better. Keep one.'


def row_problems(data: ChoiceData) -> Iterator[str]:
    yield from _id_problems(data)
    yield from _pick_problems(data)
    yield from _weight_problems(data)
    yield from _attribute_problems(data)


def some_sets(data: ChoiceData, affected: Flags, fault: str) -> str:
    """`3 of 1,200 sets have no chosen item (search 17, 42, 96).`"""
    found = np.flatnonzero(affected)
    names = ", ".join(data.set_names(found[:5]))
    more = f" and {len(found) - 5:,} more" if len(found) > 5 else ""
    verb = "has" if len(found) == 1 else "have"
    where = f"{'/'.join(data.roles.set_id)} {names}{more}"
    return f"{len(found):,} of {counted(len(data), 'set')} {verb} {fault} ({where})."


def _mixed(data: ChoiceData, column: str) -> Flags:
    """The sets in which a column takes more than one value."""
    codes = pd.factorize(data.table[column])[0]
    return data.per_set(codes != codes[data.first_rows][data.set_of_row]) > 0


def _id_problems(data: ChoiceData) -> Iterator[str]:
    roles = data.roles
    for name in roles.ids:
        if len(blank := np.flatnonzero(data.table[name].isna())):
            where = f"{counted(len(blank), 'row')} (data row {listed(blank + 1)})"
            yield f'"{name}" is blank in {where}. Fill it in, or drop those rows.'
    if roles.person and (shared := _mixed(data, roles.person)).any():
        yield (
            f"{some_sets(data, shared, 'rows from several people')} If set ids restart for each"
            f" person, identify sets by both columns: {quoted([roles.person, *roles.set_id])}."
        )
    item_codes, items = pd.factorize(data.table[roles.item], use_na_sentinel=False)
    repeated = pd.Index(data.set_of_row * len(items) + item_codes).duplicated()
    if repeated.any():
        yield (
            f"{some_sets(data, data.per_set(repeated) > 0, 'the same item twice')} Give each"
            f' option in a set its own "{roles.item}", or identify sets by more columns.'
        )


def _pick_problems(data: ChoiceData) -> Iterator[str]:
    chosen = data.roles.chosen
    if chosen is None:
        return
    if (unclear := np.isnan(data.picks)).any():
        found = quoted(cells.levels(data.table[chosen][unclear])[1])
        yield (
            f"{some_sets(data, data.per_set(unclear) > 0, 'an unclear mark')} "
            f'"{chosen}" holds {found}; use 1 and 0, yes and no, or true and false.'
        )
    picked = data.per_set(data.picks)
    remedy = f'Mark one row per set in "{chosen}", or drop those sets.'
    if (picked == 0).any():
        yield f"{some_sets(data, picked == 0, 'no chosen item')} {remedy}"
    if (picked > 1).any():
        yield f"{some_sets(data, picked > 1, 'more than one chosen item')} {remedy}"


def _weight_problems(data: ChoiceData) -> Iterator[str]:
    weight = data.roles.weight
    if weight is None:
        return
    invalid = ~(np.isfinite(data.weights) & (data.weights > 0)) | _mixed(data, weight)
    if invalid.any():
        yield (
            f"{some_sets(data, invalid, 'an unusable weight')} "
            f'"{weight}" must be one positive number, the same on every row of a set.'
        )


def _attribute_problems(data: ChoiceData) -> Iterator[str]:
    for name in data.roles.features:
        if name in data.roles.categories:
            continue
        column = data.table[name]
        bad = (cells.words(column) | (np.abs(cells.numbers(column)) > LARGEST)) & ~data.is_none
        if bad.any():
            fault = f'{quoted(cells.levels(column[bad])[1], 3)} in "{name}"'
            yield (
                f"{some_sets(data, data.per_set(bad) > 0, fault)} Write a finite number, leave"
                " the cell blank, or declare the column as categories."
            )
