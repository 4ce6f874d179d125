"""Keeping or dropping rows by their values: one, several, or a range such as 18..65."""

import re
from dataclasses import dataclass

import numpy as np
import pandas as pd

from sda_core.choices.recipes.recipe import Recipe
from sda_core.choices.values import cells
from sda_core.choices.values.cells import Flags
from sda_core.choices.values.spelling import as_numbers
from sda_core.errors import DataError, caution, collecting_cautions
from sda_core.wording import counted, quoted

_NUMBER = r"[-+]?\d+(?:\.\d+)?"
_RANGE = re.compile(rf"(?=.*\d)({_NUMBER})? ?\.\. ?({_NUMBER})?")


@dataclass(frozen=True)
class Filter:
    """It `keeps` the rows where `column` has one of `values`, or else drops them."""

    column: str
    values: tuple[str, ...]
    keeps: bool

    @property
    def leaves_one_value(self) -> bool:
        return self.keeps and len(self.values) == 1 and not _RANGE.fullmatch(self.values[0])

    def __str__(self) -> str:
        return " or ".join(map(_in_words, self.values))


def filters_of(recipe: Recipe) -> list[Filter]:
    return [
        Filter(column, (values,) if isinstance(values, str) else values, keeps)
        for wanted, keeps in ((recipe.only, True), (recipe.exclude, False))
        for column, values in wanted.items()
    ]


def filtered(
    table: pd.DataFrame, filters: list[Filter], decimal: str | None, set_id: tuple[str, ...] = ()
) -> tuple[pd.DataFrame, list[Filter]]:
    """The rows that pass, and the filters whose column the table lacks.

    Give `set_id` for a table that has been reshaped, since its rows are not those of the file.
    """
    later = [each for each in filters if each.column not in table]
    for each in filters:
        if each not in later:
            passed = table[_passing(table[each.column], each, decimal)]
            if len(passed) < len(table):
                verb = "is not" if each.keeps else "is"
                lost = _lost(table, passed, list(set_id))
                caution(f'Left out {lost} where "{each.column}" {verb} {each}.')
            table = passed
    return table, later


def _passing(column: pd.Series, rule: Filter, decimal: str | None) -> Flags:
    by_value = {value: _matching(column, value, decimal) for value in rule.values}
    matching = np.any([np.zeros(len(column), dtype=bool), *by_value.values()], axis=0)
    passing: Flags = matching if rule.keeps else ~matching
    found = quoted(cells.levels(column)[1])
    if not passing.any():
        which = "Only rows where" if rule.keeps else "No rows where"
        raise DataError(f'{which} "{rule.column}" is {rule} are kept, and it holds {found}.')
    if absent := [_in_words(value) for value, rows in by_value.items() if not rows.any()]:
        caution(f'"{rule.column}" is never {" or ".join(absent)}. It holds {found}.')
    return passing


def _matching(column: pd.Series, value: str, decimal: str | None) -> Flags:
    matching = cells.is_label(column, value)
    if value and not np.isnan(mark := cells.marks(pd.Series([value]))[0]):
        matching |= (cells.marks(column) == mark) & column.notna().to_numpy()
    if ends := _RANGE.fullmatch(value):
        name = str(column.name)
        with collecting_cautions():
            numbers = cells.numbers(as_numbers({name: column}, decimal).get(name, column))
        matching |= (numbers >= float(ends[1] or "-inf")) & (numbers <= float(ends[2] or "inf"))
    return matching


def _in_words(value: str) -> str:
    if not (ends := _RANGE.fullmatch(value)):
        return value or "blank"
    low, high = ends.groups()
    if low and high:
        return f"from {low} to {high}"
    return f"at least {low}" if low else f"at most {high}"


def _lost(table: pd.DataFrame, passed: pd.DataFrame, set_id: list[str]) -> str:
    rows = len(table) - len(passed)
    if not set_id:
        return counted(rows, "row")
    sets = len(table[set_id].drop_duplicates()) - len(passed[set_id].drop_duplicates())
    options = counted(rows, "option")
    return f"{counted(sets, 'set')} ({options} in all)" if sets else options
