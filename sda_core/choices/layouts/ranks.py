"""A row per option with its rank, read as a series of choices (the "exploded" logit).

The favourite is chosen from all the options, the second from the rest, and so on.
"""

from dataclasses import replace

import numpy as np
import pandas as pd

from sda_core.choices import limits
from sda_core.choices.data import ChoiceData, some_sets
from sda_core.choices.recipes.recipe import STAGE, Ranks
from sda_core.choices.recipes.roles import Roles
from sda_core.choices.values import cells, tidy
from sda_core.choices.values.cells import Flags, Floats, Ints
from sda_core.choices.values.spelling import as_numbers
from sda_core.errors import DataError, caution
from sda_core.wording import counted, listed, no_such, quoted


def unranked(roles: Roles) -> Roles:
    """The roles of the table as it came."""
    return replace(roles, set_id=tuple(name for name in roles.set_id if name != STAGE))


def look_like_ranks(data: ChoiceData, values: Floats) -> bool:
    """Whether most sets number some of their options 1, 2, 3 and so on, without a repeat."""
    given = np.nan_to_num(values)
    count = data.per_set(given > 0)
    sums = data.per_set(given) == count * (count + 1) / 2
    squares = data.per_set(given**2) == count * (count + 1) * (2 * count + 1) / 6
    return bool((sums & squares & (count > 1)).mean() > 0.7)


def to_long(
    table: pd.DataFrame, roles: Roles, layout: Ranks, decimal: str | None
) -> tuple[pd.DataFrame, Roles]:
    """The chosen column holds the ranks. Without it, the table is scored as it stands."""
    roles = unranked(roles)
    if roles.chosen not in table or not roles.set_id:
        return table, roles
    if absent := [name for name in [*roles.set_id, roles.item] if name not in table]:
        raise DataError(*(no_such("column", name, table.columns) for name in absent))
    table = _with_ids(table, roles)
    if (available := roles.recipe.available) in table:
        offered = (cells.marks(table[available]) != 0) | ~cells.missing(table[roles.chosen])
        table = table[offered]
    data = ChoiceData.group(table, roles)
    place, stages = _places(data, _ranks(data, decimal))
    if not stages.any():
        raise DataError(
            f'No set has a single favourite in "{roles.chosen}". If a set\'s rows are not one'
            " person's ranking, identify sets by more columns."
        )
    copies = np.minimum(place + 1, stages[data.set_of_row])
    _check_copies(int(copies.sum()), table.shape[1])
    rows = np.arange(len(table)).repeat(copies)
    stage = np.arange(len(rows)) - (np.cumsum(copies) - copies).repeat(copies)
    order = np.lexsort((stage, data.set_of_row[rows]))
    rows, stage = rows[order], stage[order]
    added = {str(roles.chosen): (place[rows] == stage).astype(int), STAGE: stage + 1}
    # The choices that one ranking gives are related, as one person's are.
    numbered = layout.numbered or (roles.person is None and len(roles.set_id) > 1)
    person = roles.person or roles.set_id[0]
    if numbered:
        person = roles.person or tidy.unused_name("ranking", table.columns)
        added[person] = data.set_of_row[rows] + 1
    long = table.iloc[rows].reset_index(drop=True).copy().assign(**added)
    roles = replace(roles, set_id=(*roles.set_id, STAGE), person=person)
    return long, roles.with_layout(replace(layout, numbered=numbered))


def _with_ids(table: pd.DataFrame, roles: Roles) -> pd.DataFrame:
    """Checked here, since a row that belongs to no ranking gives no choice to check later."""
    blank = np.asarray(table[list(roles.set_id)].isna().any(axis=1))
    if not blank.any():
        return table
    fault = f"{quoted(roles.set_id)} is blank in data row {listed(np.flatnonzero(blank) + 1)}."
    if "blank-ids" not in roles.recipe.repairs:
        raise DataError(f"{fault} Fill it in, or delete the row if it holds units or totals.")
    caution(f"{fault} Left out {counted(int(blank.sum()), 'row')}.")
    return table[~blank]


def _ranks(data: ChoiceData, decimal: str | None) -> Floats:
    """With 1 for the favourite, and NaN for an option that was not ranked."""
    name, recipe = str(data.roles.chosen), data.roles.recipe
    column = as_numbers({name: data.table[name]}, decimal).get(name, data.table[name])
    column = column.mask(cells.missing(column))
    if (words := cells.words(column)).any():
        fault = f'{quoted(cells.levels(column[words])[1], 3)} in "{name}"'
        raise DataError(
            f"{some_sets(data, data.per_set(words) > 0, fault)} A rank is a number, or a blank for"
            " an option that was not ranked."
        )
    ranks = cells.numbers(column)
    ranks = np.where(np.isin(ranks, recipe.missing.get(name, ())), np.nan, ranks)
    if np.isnan(ranks).all():
        raise DataError(f'"{name}" holds no ranks.')
    lowest, highest = cells.label(np.nanmin(ranks)), cells.label(np.nanmax(ranks))
    favourite = recipe.pick or "1"
    if favourite == lowest:
        caution(f'The option with the lowest "{name}" in each set is taken as the favourite.')
        return ranks - float(lowest) + 1
    if favourite == highest and recipe.pick:
        caution(f'The option with the highest "{name}" in each set is taken as the favourite.')
        return float(highest) - ranks + 1
    raise DataError(
        f'"{name}" runs from {lowest} to {highest}, and the favourite is taken to have {favourite}.'
        f" Name the favourite's rank, {lowest} or {highest} (`pick`). Or, if {lowest} means not"
        " ranked, name it as a code for missing."
    )


def _places(data: ChoiceData, ranks: Floats) -> tuple[Ints, Ints]:
    """Each option's place in its set from 0, and how many choices each set's ranking shows."""
    by_set = pd.Series(ranks).groupby(data.set_of_row)
    place = by_set.rank(method="min", na_option="bottom").to_numpy().astype(np.intp) - 1
    last = by_set.rank(method="max", na_option="bottom").to_numpy(dtype=int) - 1
    blank = np.isnan(ranks)
    # With ranks 1 and 4 alone, the options without a rank lie above the fourth, and not below.
    partial = (data.per_set(blank) > 0)[data.set_of_row]
    unclear = (place != last) | blank | (partial & (ranks > place + 1))
    stages = data.sizes - 1
    np.minimum.at(stages, data.set_of_row[unclear], place[unclear])
    cut_short = (
        ~blank & (place == stages[data.set_of_row]) & (last < data.sizes[data.set_of_row] - 1)
    )
    _report(data, stages, (data.per_set(cut_short) > 0) & (stages > 0))
    return place, stages


def _report(data: ChoiceData, stages: Ints, cut_short: Flags) -> None:
    if cut_short.any():
        fault = some_sets(data, cut_short, "a tie or a gap among the ranks")
        caution(f"{fault} Only the ranks above it are used.")
    if (unused := stages == 0).any():
        caution(f"{some_sets(data, unused, 'no single favourite')} They are left out.")


def _check_copies(rows: int, columns: int) -> None:
    most = min(limits.ROWS, limits.FILE_BYTES // (8 * (columns + 2)))
    if rows > most:
        raise DataError(
            f"The rankings come to {counted(rows, 'row')}, and the limit is {most:,}. Each rank"
            " needs a copy of the options below it. Blank all but the top few ranks."
        )
