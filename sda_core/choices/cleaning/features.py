"""Which columns are a model's inputs, and which of those are numbers."""

import re
from collections.abc import Collection
from dataclasses import replace

import pandas as pd

from sda_core.choices.data import ChoiceData
from sda_core.choices.recipes.roles import Roles
from sda_core.choices.values import cells, transforms
from sda_core.choices.values.spelling import as_numbers, looks_numeric
from sda_core.errors import DataError, caution
from sda_core.wording import quoted

_ROW_NUMBER = re.compile(r"Unnamed: \d+|rownames|index|", re.I)
_DATE = re.compile(r"\d{4}-\d\d-\d\d\b.*")
_SAMPLED_ROWS = 20_000


def sensible(table: pd.DataFrame, roles: Roles) -> tuple[list[str], list[str]]:
    """The columns without a role that could describe an option, and the others."""
    taken = {*roles.columns, *roles.recipe.only, roles.recipe.available}
    spare = [name for name in table.columns if name not in taken]
    skipped = [
        name
        for name in spare
        if name not in roles.categories and _is_bookkeeping(table[name].iloc[:_SAMPLED_ROWS])
    ]
    return [name for name in spare if name not in skipped], skipped


def settle(data: ChoiceData, decimal: str | None) -> ChoiceData:
    """On a first reading: choose the features, and tell amounts from categories."""
    roles = data.roles
    given, skipped = (roles.features, []) if roles.features else sensible(data.table, roles)
    codes = [*roles.categories, *roles.ids]
    codes += [each.name for each in roles.recipe.transforms if each.kind in transforms.OF_DATES]
    roles = with_derived(replace(roles, features=tuple(given)))
    if not roles.features:
        raise DataError(
            "No column is left to describe the options. Add attributes such as a price, or name"
            f' "{roles.item}" as a feature.'
        )
    if not data.roles.features:
        others = (
            f" Left out as row numbers, dates or free text: {quoted(skipped)}." if skipped else ""
        )
        caution(f"The features are {quoted(roles.features, 30)}.{others}")
    parsed = with_values(data.with_roles(replace(roles, categories=tuple(codes))), decimal)
    table, wordy = parsed.table, []
    for name in roles.features:
        if name not in codes and not cells.holds_amounts(table[name]):
            wordy.append(name)
            if looks_numeric(written := data.table[name]):
                words = cells.levels(written[cells.words(table[name])])[1]
                caution(f'"{name}" is read as categories, because it holds {quoted(words, 3)}.')
    categories = tuple(name for name in roles.features if name in codes or name in wordy)
    parsed = parsed.with_roles(replace(roles, categories=categories))
    return parsed.with_columns({name: data.table[name] for name in wordy})


def with_values(data: ChoiceData, decimal: str | None) -> ChoiceData:
    """Numbers in place of their text, and the features that transforms make."""
    roles = data.roles
    names = [name for name in roles.features if name not in roles.categories and name in data.table]
    names += [name for name in roles.recipe.transformed_amounts if name in data.table]
    columns = {name: data.table[name] for name in names}
    if data.is_none.any():
        # Whatever fills the cells of "none of these" is not a value.
        columns = {
            name: column if column.dtype.kind in "biuf" else column.mask(data.is_none)
            for name, column in columns.items()
        }
    if roles.weight:
        columns[roles.weight] = data.table[roles.weight]
    return data.with_columns(as_numbers(columns, decimal)).with_transforms()


def with_derived(roles: Roles) -> Roles:
    """A transform's result takes the place of its source, unless the features name both."""
    swaps: dict[str, list[str]] = {}
    for each in roles.recipe.transforms:
        if each.kind != "popularity" and each.name not in roles.features:
            swaps.setdefault(each.column, []).append(each.name)

    def swapped(names: tuple[str, ...]) -> tuple[str, ...]:
        return tuple(new for name in names for new in swaps.get(name, [name]))

    return replace(
        roles,
        features=tuple(dict.fromkeys([*swapped(roles.features), *roles.recipe.derived])),
        less_is_better=swapped(roles.less_is_better),
        more_is_better=swapped(roles.more_is_better),
    )


def without(roles: Roles, names: Collection[str]) -> Roles:
    """The roles less some features, and less the transforms that would make them."""
    roles = with_derived(roles)
    kept = {
        part: tuple(name for name in getattr(roles, part) if name not in names)
        for part in ("features", "categories", "less_is_better", "more_is_better")
    }
    if not kept["features"]:
        raise DataError("Every feature is left out. Keep at least one.")
    steps = tuple(each for each in roles.recipe.transforms if each.name not in names)
    return replace(roles, **kept, recipe=replace(roles.recipe, transforms=steps))  # type: ignore[arg-type]


def _is_bookkeeping(column: pd.Series) -> bool:
    if _ROW_NUMBER.fullmatch(str(column.name)) or column.dtype.kind in "mM":
        return True
    first = column.dropna().head(20)
    if any(isinstance(cell, tuple) for cell in first):
        return True
    if len(first) and all(_DATE.fullmatch(str(cell)) for cell in first):
        return True
    return not looks_numeric(column) and column.nunique() > max(50, len(column) / 2)
