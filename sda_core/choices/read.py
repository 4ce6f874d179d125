"""`read_choices`: a long table, checked and indexed."""

import re
from collections.abc import Iterable, Mapping
from dataclasses import replace
from os import PathLike
from pathlib import Path

import pandas as pd

from sda_core.choices import cells, checks
from sda_core.choices.cautions import cautions
from sda_core.choices.data import ChoiceData
from sda_core.choices.files import read_table
from sda_core.choices.roles import Roles
from sda_core.errors import DataError, caution
from sda_core.wording import no_such, quoted

Source = str | PathLike[str] | pd.DataFrame
Names = str | Iterable[str]

_ROW_NUMBER = re.compile(r"Unnamed: \d+|rownames|index|")


def read_choices(
    source: Source,
    *,
    set_id: Names,
    item: str,
    chosen: str | None = None,
    person: str | None = None,
    features: Names | None = None,
    categories: Names = (),
    weight: str | None = None,
    none: str | int | None = None,
    less_is_better: Names = (),
    more_is_better: Names = (),
    units: Mapping[str, str] | None = None,
) -> ChoiceData:
    """Read a table with one row per option shown, in any order.

    Args:
        source: A DataFrame, or the path of a CSV or TSV file (plain or .gz) or a Parquet file.
        set_id: The column, or columns, whose values say which set a row belongs to.
        item: The column that names each option within its set.
        chosen: The column that marks the pick. Leave it out for data that is only to be scored.
        person: The column that names the chooser. Splits keep a person's sets together.
        features: The model's inputs. By default, every column without another role, except row
            numbers, dates and free text. `data.roles.features` has the result.
        categories: Features whose numbers are codes, not amounts. Text always is.
        weight: The column that says how many times each set counts.
        none: The label, in the item column, of the "none of these" option.
        less_is_better: Features of which more is never better, such as a price.
        more_is_better: Features of which more is never worse.
        units: A unit for each feature that has one, for charts and sentences.

    Raises:
        DataError: With every problem that the table has.
    """
    roles = Roles(
        set_id=names(set_id),
        item=item,
        chosen=chosen,
        person=person,
        weight=weight,
        none=None if none is None else cells.label(none),
        features=names(features or ()),
        categories=names(categories),
        less_is_better=names(less_is_better),
        more_is_better=names(more_is_better),
        units=dict(units or {}),
    )
    if features is not None and not roles.features:
        raise DataError("Name at least one feature, or leave the list out to use every column.")
    data = read_new(source, roles)
    for note in data.notes:
        caution(note)
    return data


def names(given: Names) -> tuple[str, ...]:
    return (given,) if isinstance(given, str) else tuple(dict.fromkeys(given))


def read_new(source: Source, roles: Roles) -> ChoiceData:
    """Read a table for the first time, settling its features and their kinds."""
    table = _table(source, roles)
    _refuse(checks.role_problems(table, roles))
    data = ChoiceData.group(table, roles)
    if roles.none is not None and not data.is_none.any():
        raise DataError(no_such("option", roles.none, cells.levels(table[roles.item])[1]))
    options = table[~data.is_none]
    features, notes = (roles.features, []) if roles.features else _sensible_features(options, roles)
    categories = tuple(
        name
        for name in features
        if name in roles.categories or not cells.holds_amounts(options[name])
    )
    data = replace(data, roles=replace(roles, features=features, categories=categories))
    _refuse([*checks.direction_problems(data.roles), *checks.row_problems(data)])
    return replace(data, notes=(*notes, *(cautions(data) if roles.chosen else ())))


def read_like(source: Source, roles: Roles) -> ChoiceData:
    """Read more data in settled roles. It need not have picks, people or weights."""
    table = _table(source, roles)
    roles = replace(
        roles,
        chosen=roles.chosen if roles.chosen in table else None,
        person=roles.person if roles.person in table else None,
        weight=roles.weight if roles.weight in table else None,
    )
    _refuse(checks.role_problems(table, roles))
    data = ChoiceData.group(table, roles)
    _refuse(checks.row_problems(data))
    return data


def declare(data: ChoiceData, less: Names | None, more: Names | None) -> ChoiceData:
    """The same choices with other declared directions. None keeps a list as it is."""
    roles = replace(
        data.roles,
        less_is_better=data.roles.less_is_better if less is None else names(less),
        more_is_better=data.roles.more_is_better if more is None else names(more),
    )
    _refuse(checks.direction_problems(roles))
    return replace(data, roles=roles)


def _table(source: Source, roles: Roles) -> pd.DataFrame:
    if isinstance(source, pd.DataFrame):
        return source.rename(columns=str)
    return read_table(Path(source), labels=[*roles.ids, *roles.categories])


def _refuse(problems: Iterable[str]) -> None:
    if found := list(problems):
        raise DataError(*found)


def _sensible_features(options: pd.DataFrame, roles: Roles) -> tuple[tuple[str, ...], list[str]]:
    """The columns without a role that could describe an option, and a note on the others."""
    spare = [name for name in options.columns if name not in roles.columns]
    skipped = [name for name in spare if _is_bookkeeping(options[name])]
    features = tuple(name for name in spare if name not in skipped)
    if not features:
        raise DataError(
            "No column is left to describe the options. Add attributes such as a price, or name"
            f' "{roles.item}" as a feature.'
        )
    note = (
        f"Using {quoted(features, 30)} as features. Left out as row numbers, dates or free text:"
        f" {quoted(skipped)}. Name the features to choose for yourself."
    )
    return features, [note] if skipped else []


def _is_bookkeeping(column: pd.Series) -> bool:
    if _ROW_NUMBER.fullmatch(str(column.name)) or column.dtype.kind in "mM":
        return True
    return not cells.holds_amounts(column) and column.nunique() > max(50, len(column) / 2)
