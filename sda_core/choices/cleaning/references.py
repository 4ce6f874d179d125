"""Reading what options are judged against: named references, gains and losses, and conditions."""

import math
from collections.abc import Iterator
from dataclasses import replace

import numpy as np
import pandas as pd

from sda_core.choices.cleaning.marks import with_marks
from sda_core.choices.data import ChoiceData, some_sets
from sda_core.choices.recipes.recipe import NUMERIC_TRANSFORMS
from sda_core.choices.recipes.roles import LAST_PICKED, Roles
from sda_core.choices.values import cells, transforms
from sda_core.choices.values.cells import Flags, Ints
from sda_core.errors import DataError, caution
from sda_core.wording import counted, no_such, quoted

MOST_CONDITIONS = 12


def declaration_problems(roles: Roles) -> Iterator[str]:
    """Problems that show before any file is opened."""
    if roles.status_quo is not None and roles.last_pick:
        yield "The status quo and the last pick would both be the reference. Keep one."
    if roles.last_pick and roles.recipe.layout.kind in ("counts", "ranks"):
        yield f"The {roles.recipe.layout.kind} layout has no single last pick. Name a reference."
    for name, reference in roles.references.items():
        if reference == name or not (isinstance(reference, str) or math.isfinite(reference)):
            yield f'The reference of "{name}" must be another column, or a finite number.'
    if len(set(roles.sides)) < len(roles.sides):
        yield "Each gain and each loss needs a column of its own."
    transformed = [each.column for each in roles.recipe.transforms]
    for name in roles.sides:
        if name in roles.references or name in transformed:
            yield f'"{name}" is a gain or a loss, so it takes no reference and no transform.'


def with_references(data: ChoiceData, settled: bool, marks: str | None) -> ChoiceData:
    """Checked, and with a column for each number and last pick. `marks` shows the picks.

    A table in `settled` roles may bring those columns with it.
    """
    roles = data.roles
    first_reading = () if settled else (*_amount_problems(data), *_role_problems(data))
    if problems := [*_value_problems(data), *first_reading]:
        raise DataError(*problems)
    if roles.status_quo is not None:
        label = cells.match(roles.status_quo, cells.levels(data.table[roles.item])[1])
        data = data.with_roles(replace(roles, status_quo=label or roles.status_quo))
    made = {
        roles.reference_columns[name]: pd.Series(np.full(len(data.table), number))
        for name, number in roles.references.items()
        if not isinstance(number, str)
    }
    if roles.last_pick and not (settled and set(roles.last_picked) <= set(data.table)):
        made |= _last_picks(data, marks)
    data = data.with_columns(
        {name: made[name] for name in made if not (settled and name in data.table)}
    )
    if not settled:
        _say_where_unknown(data)
    return data


def _amount_problems(data: ChoiceData) -> Iterator[str]:
    roles = data.roles
    for name in roles.references:
        if name not in roles.amounts:
            yield no_such("numeric attribute", name, roles.amounts)
        elif not data.has_one_option_each and not _differs(data, data.table[name]).any():
            yield f'"{name}" is the same for all the options of a set, so it has no reference.'
    for name in roles.sides:
        if name not in roles.amounts:
            yield f'"{name}" is a gain or a loss, so it must be an attribute that holds numbers.'


def _role_problems(data: ChoiceData) -> Iterator[str]:
    roles = data.roles
    if roles.status_quo is not None:
        labels = cells.levels(data.table[roles.item][~data.is_none])[1]
        if cells.match(roles.status_quo, labels) is None:
            yield no_such("option with attributes called", roles.status_quo, labels)
    if roles.last_pick and not roles.person:
        yield "To know each person's last pick, name the person column."
    if roles.condition:
        levels = _folded(data.table[roles.condition][~data.is_none]).nunique()
        if levels > MOST_CONDITIONS:
            yield (
                f'"{roles.condition}" has {levels:,} levels, and at most {MOST_CONDITIONS}'
                " conditions can be compared. Group them, or keep some with a filter."
            )


def _value_problems(data: ChoiceData) -> Iterator[str]:
    roles, real = data.roles, ~data.is_none
    for name, column in roles.reference_columns.items():
        if column in data.table:
            yield from _reference_problems(data, name, column)
        yield from _untransformable(data, name, column)
    for name in roles.sides:
        if (negative := (cells.numbers(data.table[name]) < 0) & real).any():
            fault = some_sets(data, data.per_set(negative) > 0, f'a negative "{name}"')
            yield f"{fault} Gains and losses are both sizes: write a loss of 5 as 5, not as -5."
    if roles.condition and (sets := _differs(data, _folded(data.table[roles.condition]))).any():
        fault = some_sets(data, sets, f'more than one "{roles.condition}"')
        yield f"{fault} A condition is the same for every option of a set."


def _reference_problems(data: ChoiceData, name: str, column: str) -> Iterator[str]:
    values = data.table[column]
    if (bad := (cells.words(values) | np.isinf(cells.numbers(values))) & ~data.is_none).any():
        held = f'{quoted(cells.levels(values[bad])[1], 3)} in "{column}"'
        yield (
            f'{some_sets(data, data.per_set(bad) > 0, held)} It is the reference of "{name}", so'
            " write a number there, or leave it blank."
        )
    elif (sets := _differs(data, values)).any():
        fault = some_sets(data, sets, f'more than one "{column}"')
        yield f'{fault} It is the reference of "{name}", so a set\'s options must share it.'


def _untransformable(data: ChoiceData, name: str, column: str) -> Iterator[str]:
    given = data.roles.references.get(name)
    if column in data.table:
        values = data.table[column][~data.is_none]
    else:
        values = pd.Series([given], name=column, dtype=float)
    for each in data.roles.recipe.transforms:
        if each.column == name and each.kind in NUMERIC_TRANSFORMS:
            try:
                transforms.derive(values, each.kind)
            except DataError as error:
                yield from error.problems


def _differs(data: ChoiceData, values: pd.Series) -> Flags:
    """The sets whose options disagree. Missing values take no side."""
    return np.asarray(values.mask(data.is_none).groupby(data.set_of_row).nunique() > 1)


def _folded(column: pd.Series) -> pd.Series:
    """Numbered as a category reads it: blank is a level, and case and spacing do not count."""
    codes, names = cells.levels(column)
    return pd.Series(pd.factorize(pd.Series(map(cells.fold, names)))[0][codes])


def _last_picks(data: ChoiceData, marks: str | None) -> dict[str, pd.Series]:
    roles, table = data.roles, data.table
    if all(name in table for name in (marks, roles.person, roles.last_pick)):
        marked = with_marks(data.with_roles(replace(roles, chosen=marks)), settled=True)
        rows = _rows_last_picked(marked)[data.set_of_row]
    else:
        caution(
            "Without the person, the order and the picks, no last pick is known, so no option is a"
            f" gain or a loss. To supply it, add {quoted(roles.last_picked)}."
        )
        rows = np.full(len(table), -1)
    sources = {name: cells.numbers(table[name]) for name in roles.amounts}
    columns = {LAST_PICKED.format(name): pd.Series(sources[name][rows]) for name in sources}
    columns[LAST_PICKED.format(roles.item)] = cells.texts(table[roles.item]).iloc[rows]
    return {name: columns[name].mask(rows < 0) for name in roles.last_picked}


def _rows_last_picked(data: ChoiceData) -> Ints:
    """By set: the row of the person's latest pick before it, or -1. Declining changes nothing."""
    picked, rows = np.flatnonzero((data.picks == 1) & ~data.is_none), np.full(len(data), np.nan)
    rows[data.set_of_row[picked]] = picked
    sets = pd.DataFrame({"person": data.person_of_set, "order": _order(data), "row": rows})
    unplaced = sets.duplicated(["person", "order"], keep=False) | sets["order"].isna()
    if (unclear := unplaced.to_numpy() | _differs(data, data.table[data.roles.last_pick])).any():
        raise DataError(
            f"{some_sets(data, unclear, 'no clear place in the order')} Give each of a person's"
            f' sets its own number, or date with the year first, in "{data.roles.last_pick}".'
        )
    sets = sets.sort_values("order")
    latest = sets.groupby("person")["row"].ffill().groupby(sets["person"]).shift()
    return latest.sort_index().fillna(-1).to_numpy(dtype=np.intp)


def _order(data: ChoiceData) -> pd.Series:
    column = data.table[str(data.roles.last_pick)].iloc[data.first_rows].reset_index(drop=True)
    if column.dtype.kind == "M" or cells.words(column).any():
        return pd.to_datetime(column, format="ISO8601", errors="coerce", utc=True)
    return pd.Series(cells.numbers(column))


def _say_where_unknown(data: ChoiceData) -> None:
    roles = data.roles
    for name, column in roles.references.items():
        if isinstance(column, str):
            known = ~np.isnan(cells.numbers(data.table[column])) & ~data.is_none
            if not known.any():
                raise DataError(f'"{column}" is blank throughout, so it is no reference.')
            if sets := int((data.per_set(known) == 0).sum()):
                caution(
                    f'"{column}" is blank in {counted(sets, "set")}. There, no "{name}" counts as a'
                    " gain or a loss."
                )
    if roles.status_quo is not None:
        offered = data.per_set(cells.is_label(data.table[roles.item], roles.status_quo))
        if sets := int((offered == 0).sum()):
            caution(
                f'The status quo "{roles.status_quo}" is not on offer in {counted(sets, "set")}.'
                " There, no option counts as a gain or a loss against it."
            )
