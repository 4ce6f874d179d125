"""Which columns are a model's inputs, and which of those are numbers."""

from collections.abc import Collection
from dataclasses import replace
from itertools import product

import numpy as np
import pandas as pd

from sda_core.choices.cleaning import evident, spare_columns
from sda_core.choices.data import ChoiceData
from sda_core.choices.recipes.roles import Roles
from sda_core.choices.values import cells, transforms
from sda_core.choices.values.spelling import as_numbers, looks_numeric, stray_words, unit_in
from sda_core.errors import DataError, caution
from sda_core.wording import quoted


def settle(data: ChoiceData, decimal: str | None) -> ChoiceData:
    """On a first reading: choose the features, and tell amounts from categories."""
    roles = data.roles
    given, others = (list(roles.features), "") if roles.features else spare_columns.by_default(data)
    given += [*roles.recipe.chooser, *_parts_of_interactions(roles), *_framed(roles)]
    position = [roles.position] if roles.position else []
    codes = [*roles.categories, *roles.ids, *roles.recipe.base, *position]
    codes += [roles.condition] if roles.condition else []
    codes += [each.name for each in roles.recipe.transforms if each.kind in transforms.OF_DATES]
    roles = with_derived(replace(roles, features=(*given, *position)))
    if roles.features and roles.recipe.leave_out:
        left_out = roles.recipe.leave_out
        made = [each.name for each in roles.recipe.transforms if each.column in left_out]
        roles = without(roles, [*left_out, *made])
    if not roles.features:
        raise DataError(
            "No column is left to describe the options. Add attributes such as a price, or name"
            f' "{roles.item}" as an attribute.'
        )
    if not data.roles.features:
        caution(f"The attributes are {quoted(roles.features, 30)}.{others}")
    parsed = with_values(data.with_roles(replace(roles, categories=tuple(codes))), decimal)
    wordy = [
        name
        for name in roles.features
        if name not in (*codes, *roles.recipe.amounts)
        and not cells.holds_amounts(parsed.table[name])
        and not _to_be_repaired(data.table[name][~data.is_none], roles)
    ]
    amounts = [name for name in roles.features if name in data.table and name not in codes + wordy]
    units = {name: unit for name in amounts if (unit := unit_in(data.table[name][~data.is_none]))}
    roles = replace(roles, units={**units, **roles.units})
    if not roles.recipe.settled:
        unsaid = [name for name in amounts if not roles.is_declared_amount(name)]
        codes += evident.codes_among(parsed, unsaid)
    categories = tuple(name for name in roles.features if name in codes + wordy)
    parsed = parsed.with_roles(replace(roles, categories=categories).with_sides_directed())
    return parsed.with_columns({name: data.table[name] for name in wordy})


def _parts_of_interactions(roles: Roles) -> list[str]:
    """Each is a feature by itself too, unless a transform of it already is."""
    recipe = roles.recipe
    sources = [each.column for each in recipe.transforms if each.name in roles.features]
    return [name for name in recipe.interacting if name not in (*sources, *recipe.derived)]


def _framed(roles: Roles) -> list[str]:
    """Gains, losses and the condition are features, whether or not they are listed."""
    return [*roles.sides, *filter(None, [roles.condition])]


def _to_be_repaired(column: pd.Series, roles: Roles) -> bool:
    """With the repair accepted, any words among mostly numbers are missing. "5+" is no word."""
    if "not-numbers" not in roles.recipe.repairs or not looks_numeric(column):
        return False
    return not any(map(str.isdigit, "".join(stray_words(column))))


def with_values(data: ChoiceData, decimal: str | None) -> ChoiceData:
    """Numbers in place of their text, and the features that transforms make."""
    roles = data.roles
    names = [name for name in roles.features if name not in roles.categories and name in data.table]
    names += [name for name in roles.recipe.transformed_amounts if name in data.table]
    names += [name for name in roles.reference_columns.values() if name in data.table]
    columns = {name: data.table[name] for name in names}
    if data.is_none.any():
        # Whatever fills the cells of "none of these" is not a value.
        columns = {
            name: column if column.dtype.kind in "biuf" else column.mask(data.is_none)
            for name, column in columns.items()
        }
    columns |= {name: data.table[name] for name in roles.weighting}
    data = data.with_columns(as_numbers(columns, decimal))
    return _without_missing_codes(data).with_transforms()


def _without_missing_codes(data: ChoiceData) -> ChoiceData:
    blanked = {}
    for name, codes in data.roles.recipe.missing.items():
        # The codes among ranks have been read already, and the column now holds marks.
        if name == data.roles.chosen:
            continue
        if name in data.table and (coded := np.isin(cells.numbers(data.table[name]), codes)).any():
            blanked[name] = data.table[name].mask(coded)
    return data.with_columns(blanked)


def with_derived(roles: Roles) -> Roles:
    """A transform's result takes the place of its source, unless the features name both."""
    swaps: dict[str, list[str]] = {}
    for each in roles.recipe.transforms:
        if each.kind != "popularity" and each.name not in roles.features:
            swaps.setdefault(each.column, []).append(each.name)

    def swapped(names: tuple[str, ...]) -> tuple[str, ...]:
        return tuple(new for name in names for new in swaps.get(name, [name]))

    pairs = [
        pair
        for first, second in roles.recipe.interactions
        for pair in product(swapped((first,)), swapped((second,)))
    ]
    return replace(
        roles,
        recipe=replace(roles.recipe, interactions=tuple(pairs)),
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
        raise DataError("Every attribute is left out. Keep at least one.")
    steps = tuple(each for each in roles.recipe.transforms if each.name not in names)
    position = None if roles.position in names else roles.position
    recipe = replace(
        roles.recipe,
        transforms=steps,
        chooser=tuple(name for name in roles.recipe.chooser if name not in names),
        base={name: level for name, level in roles.recipe.base.items() if name not in names},
        interactions=tuple(filter(set(names).isdisjoint, roles.recipe.interactions)),
    )
    gone = {*names, *(each.column for each in roles.recipe.transforms if each.name in names)}
    return replace(
        roles,
        **kept,  # type: ignore[arg-type]
        position=position,
        recipe=recipe,
        references={name: to for name, to in roles.references.items() if name not in gone},
        gain_loss={name: pair for name, pair in roles.gain_loss.items() if gone.isdisjoint(pair)},
        condition=None if roles.condition in gone else roles.condition,
    )
