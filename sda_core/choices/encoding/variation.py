"""Features that a model leaves out: they tell it nothing, or are not for it to keep."""

from collections.abc import Mapping

import numpy as np

from sda_core.choices.data import ChoiceData
from sda_core.choices.values import cells, identifiers
from sda_core.choices.values.cells import Floats


def comparable(data: ChoiceData) -> dict[str, Floats]:
    """Each feature as numbers, with a category's levels numbered in order of appearance."""
    return {
        name: cells.levels(data.table[name])[0].astype(float)
        if name in data.roles.categories
        else cells.numbers(data.table[name])
        for name in data.roles.features
    }


def identifying(data: ChoiceData) -> list[str]:
    """The features that say who somebody is. A model file would hold their values."""
    person = data.person_of_set[data.set_of_row]
    names = [name for name in data.roles.features if name != data.roles.item]
    return [name for name in names if identifiers.identifies(data.table[name], person)]


def idle_features(data: ChoiceData, values: Mapping[str, Floats]) -> dict[str, str]:
    """The identifying, the constant and the copied ones, each with its reason."""
    idle = {name: f'"{name}" identifies people, so it is left out.' for name in identifying(data)}
    first_with: dict[bytes, str] = {}
    for name, column in values.items():
        if name in idle:
            continue
        column = column[~data.is_none]
        original = first_with.setdefault(column.tobytes(), name)
        if np.isnan(column).all() or (column == column[0]).all():
            idle[name] = f'"{name}" never varies, so it is left out.'
        elif original != name:
            idle[name] = f'"{name}" is a copy of "{original}", so it is left out.'
    return idle
