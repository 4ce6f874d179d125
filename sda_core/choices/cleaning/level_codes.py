"""Amounts that hold 1, 2, 3 and so on, and may be the codes of brands or other levels."""

from collections.abc import Iterable, Iterator

import numpy as np

from sda_core.choices.cleaning.cautions import Caution
from sda_core.choices.cleaning.usual_names import sounds_like
from sda_core.choices.data import ChoiceData
from sda_core.choices.recipes.recipe import Qualtrics, Survey
from sda_core.choices.values import cells
from sda_core.wording import quoted

FEWEST_CODES, MOST_CODES = 3, 12
CLEAR_STEP = 3  # In standard errors.


def level_codes(data: ChoiceData) -> Iterator[Caution]:
    """A warning for each that shows some sign of being codes."""
    for name, levels in _may_be_codes(data).items():
        if sounds_like("nominal", name):
            sign = "its name suggests codes"
        elif _rises_and_falls(data, name):
            sign = "the picks rise and fall along it"
        else:
            continue
        yield Caution(
            f'"{name}" holds the numbers 1 to {levels} and is read as an amount, but {sign}. If'
            " they are codes, declare it as categories.",
            category=name,
        )


def question(data: ChoiceData, warned: Iterable[Caution]) -> str | None:
    """About those that show no such sign, for whoever is checking a file."""
    known = {caution.category for caution in warned}
    if names := [name for name in _may_be_codes(data) if name not in known]:
        return (
            f"The numbers 1, 2, 3 and so on in {quoted(names, 12)} are read as amounts. If they"
            " are codes for levels, declare them as categories."
        )
    return None


def _may_be_codes(data: ChoiceData) -> dict[str, int]:
    """Each with its highest number. A unit or a declared direction says that it is an amount."""
    roles, layout, found = data.roles, data.roles.recipe.layout, {}
    if isinstance(layout, Survey | Qualtrics):
        return {}
    settled = (*roles.categories, *roles.units, *roles.recipe.derived)
    for name in roles.features:
        if name not in settled and not roles.direction(name):
            values = cells.numbers(data.table[name])
            known = ~data.is_none & ~np.isnan(values)
            levels = np.unique(values[known])
            counts_up = np.array_equal(levels, np.arange(len(levels)) + 1)
            varies = (values != values[data.first_rows][data.set_of_row])[known].any()
            if counts_up and varies and FEWEST_CODES <= len(levels) <= MOST_CODES:
                found[name] = len(levels)
    return found


def _rises_and_falls(data: ChoiceData, name: str) -> bool:
    """Whether one step up clearly gains picks, and another clearly loses them."""
    values = np.where(data.is_none, np.nan, cells.numbers(data.table[name]))
    levels = np.nan_to_num(values).astype(int)
    rows = np.bincount(levels)[1:]
    beyond_chance = data.picks - 1 / data.sizes[data.set_of_row]
    steps = np.diff(np.bincount(levels, beyond_chance)[1:] / rows)
    clear = CLEAR_STEP * beyond_chance.std() * np.sqrt(1 / rows[1:] + 1 / rows[:-1])
    return bool((steps > clear).any() and (steps < -clear).any())
