"""What a table to be scored holds that is nothing like the data that a model learned from."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from sda_core.choices.data import ChoiceData
from sda_core.choices.encoding.attributes import OTHER, Amount, Category
from sda_core.choices.encoding.encoding import Attributes
from sda_core.choices.values import cells
from sda_core.choices.values.cells import Flags, Floats
from sda_core.choices.values.placeholders import are_placeholders
from sda_core.errors import DataError, caution
from sda_core.wording import amount, counted, listed, quoted

# A value is far out if it lies beyond the training range by this many of its widths.
FAR = 3
_NINES = [10**digits - 1 for digits in range(2, 10)]
# Cents, thousands and minutes. So large a share of the values must fit before a unit is blamed.
UNIT_FACTORS, NEARLY_ALL, FEWEST_VALUES = (100, 1000, 60), 0.9, 3
# Where this share of the training rows had rare levels, new levels are to be expected.
OPEN_ENDED = 0.25


def check_familiar(columns: Attributes, data: ChoiceData) -> None:
    """Refuse a column that as a whole means something else, and name values that are far out."""
    options = data.table[~data.is_none]
    problems: list[str] = []
    for name, attribute in columns.by_name.items():
        if isinstance(attribute, Amount):
            problems += _of_an_amount(attribute, cells.numbers(options[name]))
        elif name == data.roles.item and are_placeholders(set(attribute.levels) - {OTHER}):
            # Its constants are for places in a list, so named products take the average one.
            continue
        elif attribute in columns.attributes:
            problems += _of_a_category(attribute, options[name], len(data))
    if problems:
        raise DataError(*problems)


def _of_an_amount(seen: Amount, values: Floats) -> Iterator[str]:
    values = values[np.isfinite(values)]
    known = f'The model learned from "{seen.name}" of {amount(seen.low)} to {amount(seen.high)}'
    if change := _change_of_unit(seen, values[values != 0]):
        yield (
            f"{known}, and here it is {amount(values.min())} to {amount(values.max())}. That looks"
            f" like another unit: {change}, or fit the model again in this one."
        )
    elif (far := _beyond(seen, values, FAR) | _are_codes(seen, values)).any():
        furthest = sorted(set(values[far]), key=lambda value: -abs(value - seen.mean))
        caution(
            f"{known}, but here it is {listed((f'{own:,.7g}' for own in furthest), 3)} in"
            f" {counted(int(far.sum()), 'row')}, whose sets cannot be trusted. If that is a code"
            " for a missing value, leave those cells blank."
        )


def _are_codes(seen: Amount, values: Floats) -> Flags:
    """As -1 is among positive amounts, and 999 among amounts up to 300."""
    beyond = _beyond(seen, values, 1)
    nines = beyond & np.isin(values[beyond], _NINES).all()
    return nines | ((values <= -1) & (seen.low >= 0))


def _change_of_unit(seen: Amount, values: Floats) -> str | None:
    if len(np.unique(values)) < FEWEST_VALUES or _beyond(seen, values, 0).mean() < NEARLY_ALL:
        return None
    for factor in UNIT_FACTORS:
        for verb, converted in (("divide", values / factor), ("multiply", values * factor)):
            # A range that starts near zero would hold anything that is divided enough.
            is_spread = np.ptp(converted) > (seen.high - seen.low) / 20
            if is_spread and (~_beyond(seen, converted, 0.1)).mean() >= NEARLY_ALL:
                return f"{verb} it by {factor:,}"
    return None


def _beyond(seen: Amount, values: Floats, widths: float) -> Flags:
    slack = widths * (seen.high - seen.low)
    return (values < seen.low - slack) | (values > seen.high + slack)


def _of_a_category(seen: Category, column: pd.Series, sets: int) -> Iterator[str]:
    if dict(zip(seen.levels, seen.shares, strict=True)).get(OTHER, 0) >= OPEN_ENDED:
        return
    codes, names = cells.levels(column)
    new = seen.unseen(names)
    is_a_trial = sets == len(new) == 1
    if not is_a_trial and 2 * (rows := int(np.isin(names, new)[codes].sum())) > len(column):
        yield (
            f'In {rows:,} of {counted(len(column), "row")}, "{seen.name}" is something that the'
            f" model never saw: {quoted(name or '(blank)' for name in new)}. It knows"
            f" {quoted(seen.levels)}. Use those names, or fit a model without this attribute."
        )
