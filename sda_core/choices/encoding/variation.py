"""Features that tell a model nothing."""

from collections.abc import Mapping

import numpy as np

from sda_core.choices.data import ChoiceData
from sda_core.choices.values import cells
from sda_core.choices.values.cells import Floats


def comparable(data: ChoiceData) -> dict[str, Floats]:
    """Each feature as numbers, with a category's levels numbered in order of appearance."""
    return {
        name: cells.levels(data.table[name])[0].astype(float)
        if name in data.roles.categories
        else cells.numbers(data.table[name])
        for name in data.roles.features
    }


def idle_features(data: ChoiceData, values: Mapping[str, Floats]) -> dict[str, str]:
    """The constant and the copied ones, each with its reason."""
    idle: dict[str, str] = {}
    first_with: dict[bytes, str] = {}
    for name, column in values.items():
        column = column[~data.is_none]
        original = first_with.setdefault(column.tobytes(), name)
        if np.isnan(column).all() or (column == column[0]).all():
            idle[name] = f'"{name}" never varies, so it is left out.'
        elif original != name:
            idle[name] = f'"{name}" is a copy of "{original}", so it is left out.'
    return idle
