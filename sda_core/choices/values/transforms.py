"""Features that are a function of one column: of a number, or of a date."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
import pandas as pd

from sda_core.choices.values import cells
from sda_core.choices.values.cells import Floats
from sda_core.errors import DataError
from sda_core.wording import quoted


@dataclass(frozen=True)
class Scale:
    """An increasing function, with its inverse and the least value that a file may hold."""

    forward: Callable[[Floats], Floats]
    inverse: Callable[[Floats], Floats]
    least: float = 0.0
    allowed: str = "from zero up"
    remedy: str = "Correct them, or leave it out."


_LOG = Scale(
    np.log,
    np.exp,
    least=1e-300,
    allowed="above zero",
    remedy='Correct them, or for amounts that can be zero use "log1p", which is log(1 + x).',
)
# The root is mirrored below zero, so that any edit of it can be traced back to the user's column.
OF_NUMBERS = {
    "log": _LOG,
    "ln": _LOG,
    "log1p": Scale(np.log1p, np.expm1),
    "sqrt": Scale(lambda x: np.sign(x) * np.sqrt(np.abs(x)), lambda root: root * np.abs(root)),
    "hours": Scale(
        lambda seconds: seconds / 3600, lambda hours: hours * 3600, least=-np.inf, allowed="alone"
    ),
}
OF_DATES = ("week", "month")


def derive(column: pd.Series, kind: str) -> Floats:
    """The transform of a column as it was read, or an error that names the cells it cannot take."""
    if kind in OF_DATES:
        return _of_dates(column, kind)
    scale, values = OF_NUMBERS[kind], cells.numbers(column)
    if (bad := cells.words(column) | (values < scale.least)).any():
        raise DataError(
            f'"{column.name}" holds {quoted(cells.levels(column[bad])[1], 3)}, and the transform'
            f' "{kind}" needs numbers {scale.allowed}. {scale.remedy}'
        )
    return scale.forward(values)


def undo(values: Floats, kind: str) -> Floats:
    """The user's own numbers, to twelve figures so that 100 does not come back as 99.99999."""
    own = OF_NUMBERS[kind].inverse(np.asarray(values, dtype=float))
    distinct, place = np.unique(own, return_inverse=True)
    rounded: Floats = np.array([float(f"{number:.12g}") for number in distinct])[place]
    return rounded


def _of_dates(column: pd.Series, kind: str) -> Floats:
    codes, texts = cells.levels(column)
    # The day as it was written, whatever the time zone.
    days = pd.Series(texts, dtype="str").str[:10]
    dates = pd.to_datetime(days.str.replace("/", "-"), format="%Y-%m-%d", errors="coerce")
    if (unclear := dates.isna() & ~days.isin(cells.MISSING)).any():
        raise DataError(
            f'"{column.name}" holds {quoted(np.array(texts)[unclear], 3)}. Write dates year first,'
            " as 2024-02-01, so that day and month cannot be confused."
        )
    parts = dates.dt.isocalendar().week if kind == "week" else dates.dt.month
    return cells.numbers(parts)[codes]
