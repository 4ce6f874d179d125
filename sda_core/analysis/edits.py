"""What What if and Market share: checking an edited value, and scoring edited tables."""

import math
import re
from collections.abc import Iterator
from dataclasses import replace

import numpy as np
import pandas as pd

from sda_core.choices.data import ChoiceData
from sda_core.choices.encoding.attributes import OTHER, Amount, Attribute
from sda_core.choices.recipes.roles import Roles
from sda_core.choices.values import cells
from sda_core.choices.values.cells import Floats, Ints
from sda_core.errors import SdaError
from sda_core.model.choice_model import ChoiceModel
from sda_core.wording import amount, counted, no_such

Cell = float | str
# An option's name has a column of its own, because the item column may also be an attribute.
OPTION = "\N{ZERO WIDTH SPACE}option"
NOT_CAUSE = (
    "A fit to observed choices is not proof of cause: these are predictions, and hold only if"
    " whatever set the attributes in the data had no other hand in the choices."
)
LARGEST = 1e15
TAIL_DEVIATIONS = 3


def checked(attribute: Attribute, cell: object) -> Cell:
    """A cell as a number or a known level, or an error that says what is wrong with it."""
    if cell is None or cell is pd.NA or cells.label(cell).lower() in ("", "nan"):
        if not isinstance(attribute, Amount) and "" in attribute.levels:
            return ""
        needed = "a number" if isinstance(attribute, Amount) else "a level from its list"
        raise SdaError(f'"{attribute.name}" cannot be blank. It needs {needed}.')
    if not isinstance(attribute, Amount):
        if cells.label(cell) not in (*attribute.levels, *attribute.pooled):
            raise SdaError(no_such(f'level of "{attribute.name}" called', cell, attribute.levels))
        return cells.label(cell)
    number = float(cells.numbers(pd.Series([cell]))[0])
    if not math.isfinite(number) or abs(number) > LARGEST:
        raise SdaError(f'"{attribute.name}" needs a number, not "{cell}".')
    return number


def typical(attribute: Attribute) -> Cell:
    """The median amount, or the commonest level."""
    if isinstance(attribute, Amount):
        return attribute.knots[(len(attribute.knots) - 1) // 2]
    return next((level for level in attribute.levels if level != OTHER), OTHER)


def usual_range(attribute: Amount) -> tuple[float, float]:
    """The training range without any long tail, which would squash a chart."""
    reach = TAIL_DEVIATIONS * attribute.scale
    return max(attribute.low, attribute.mean - reach), min(attribute.high, attribute.mean + reach)


def amount_named(model: ChoiceModel, name: str) -> Amount:
    """An attribute that is a number and differs between options."""
    amounts = {attribute.name: attribute for attribute in model.encoding.amounts}
    if name not in amounts:
        raise SdaError(no_such("numeric attribute", name, amounts))
    return amounts[name]


def likely_price(model: ChoiceModel) -> str | None:
    """The attribute that is most likely a price, going by its name."""
    names = [attribute.name for attribute in model.encoding.amounts]
    guesses = (n for word in ("price", "fare", "cost") for n in names if re.search(word, n, re.I))
    return next(guesses, None)


def editable(data: ChoiceData, roles: Roles) -> pd.DataFrame:
    """The features as plain floats and labels, with each row's `OPTION`."""
    columns = {
        name: labels(data.table[name])
        if name in roles.categories
        else cells.numbers(data.table[name])
        for name in roles.features
    }
    return pd.DataFrame({OPTION: labels(data.table[data.roles.item]), **columns})


def labels(column: pd.Series) -> pd.Series:
    codes, names = cells.levels(column)
    return pd.Series(pd.array(names, dtype="str").take(codes))


def as_choices(model: ChoiceModel, table: pd.DataFrame, set_of_row: Ints) -> ChoiceData:
    """An editable table, ready to score. Its cells were checked as they were edited."""
    roles = replace(model.roles, set_id=(), item=OPTION, chosen=None, person=None, weight=None)
    return ChoiceData(table, roles, set_of_row)


def shares(model: ChoiceModel, table: pd.DataFrame, set_of_row: Ints) -> Floats:
    return np.exp(model.log_probability(as_choices(model, table, set_of_row)))


def takings(model: ChoiceModel, table: pd.DataFrame, price: str) -> Floats:
    """What each row brings in when chosen. A missing price counts as the mean, and none as zero."""
    mean = amount_named(model, price).mean
    return np.where(table[OPTION] == model.roles.none, 0.0, table[price].fillna(mean))


def beyond_training(model: ChoiceModel, table: pd.DataFrame, set_of_row: Ints) -> Iterator[str]:
    """Where an edited table leaves the amounts, or the set sizes, that the model learned from."""
    real = (table[OPTION] != model.roles.none).to_numpy()
    for attribute in (*model.encoding.attributes, *model.encoding.context):
        if isinstance(attribute, Amount):
            values = table[attribute.name][real]
            outside = values[(values < attribute.low) | (values > attribute.high)]
            if len(outside):
                furthest = outside.iloc[(outside - attribute.mean).abs().argmax()]
                yield (
                    f'The model only saw "{attribute.name}" from {amount(attribute.low)} to'
                    f" {amount(attribute.high)}, so it guesses for {len(outside):,} of"
                    f" {counted(len(values), 'option')}, as far out as {amount(furthest)}."
                )
    low, high = model.encoding.set_sizes
    sizes = np.bincount(set_of_row, real).astype(int)
    if len(odd := sizes[(sizes < low) | (sizes > high)]):
        seen = f"{low}" if low == high else f"{low} to {high}"
        yield f"The model only saw sets of {seen} options, so for a set of {odd[0]} it guesses."
