"""Features that tell a model nothing."""

from collections.abc import Mapping

import numpy as np

from sda_core.choices.data import ChoiceData
from sda_core.choices.values import cells
from sda_core.choices.values.cells import Floats

_COMPARED_FIRST = 1000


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
    seen: dict[bytes, dict[str, Floats]] = {}
    for name, column in values.items():
        column = column[~data.is_none] if data.is_none.any() else column
        alike = seen.setdefault(column[:_COMPARED_FIRST].tobytes(), {})
        copied = (other for other in alike if np.array_equal(alike[other], column, equal_nan=True))
        if not len(column) or (column == column[0]).all() or np.isnan(column).all():
            idle[name] = f'"{name}" never varies, so it is left out.'
        elif original := next(copied, None):
            idle[name] = f'"{name}" is a copy of "{original}", so it is left out.'
        else:
            alike[name] = column
    return idle
