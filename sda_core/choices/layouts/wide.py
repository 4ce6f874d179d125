"""A row per set, with a column for each attribute of each option."""

from dataclasses import replace

import numpy as np
import pandas as pd

from sda_core.choices import limits
from sda_core.choices.layouts import wide_names
from sda_core.choices.recipes.recipe import Wide
from sda_core.choices.recipes.roles import Roles
from sda_core.choices.values import cells, tidy
from sda_core.choices.values.cells import Flags
from sda_core.choices.values.spelling import looks_numeric
from sda_core.errors import DataError, caution
from sda_core.wording import counted, no_such, quoted

_NO_PICK, _NO_ANSWER = -1, -2


def is_long(table: pd.DataFrame, roles: Roles, layout: Wide) -> bool:
    return roles.item in table and not any(name in table for name in _file_columns(layout))


def picks_in(table: pd.DataFrame, chosen: str | None) -> list[str]:
    """The distinct values of the column that says what was picked."""
    if chosen not in table:
        return []
    return sorted(filter(None, cells.levels(_picks(table[chosen]))[1]))


def to_long(
    table: pd.DataFrame, roles: Roles, layout: Wide, with_picks: bool
) -> tuple[pd.DataFrame, Roles]:
    """Without `with_picks`, rows with no answer stay, with no option marked."""
    table = tidy.with_names(table, _file_columns(layout)).reset_index(drop=True)
    if not layout.columns:
        layout = _settle(table, roles, layout)
    available = roles.recipe.available or next(
        (name for name in layout.columns if _is_availability(table, name, roles, layout)), None
    )
    roles = replace(
        roles,
        set_id=roles.set_id or (tidy.unused_name("row", [*table, *layout.columns]),),
        item=roles.item or tidy.unused_name("option", [*table, *layout.columns]),
        recipe=replace(roles.recipe, layout=layout, available=available),
    )
    if layout.numbered:
        table[roles.set_id[0]] = np.arange(1, len(table) + 1)
    options = [*layout.options]
    if roles.none is not None and cells.match(roles.none, options) is None:
        options.append(roles.none)
    limits.check_shape("the table", rows=len(table) * len(options))
    marks = {}
    if roles.chosen in table:
        picked = _picked(table[roles.chosen], options, layout)
        if with_picks and (unanswered := picked == _NO_ANSWER).any():
            rows = counted(int(unanswered.sum()), "row")
            caution(f'Left out {rows} whose "{roles.chosen}" means no answer.')
            table, picked = table[~unanswered], picked[~unanswered]
        marks[str(roles.chosen)] = (picked[:, None] == np.arange(len(options))).ravel().astype(int)
    _check_columns(table, roles, layout)
    shared = table.drop(columns=_file_columns(layout), errors="ignore")
    long = shared.iloc[np.arange(len(table)).repeat(len(options))].reset_index(drop=True)
    stacked = {
        attribute: _stack(table, attribute, by_option, options, roles)
        for attribute, by_option in layout.columns.items()
        if all(name in table for name in by_option.values())
    }
    items = tidy.as_labels(pd.Series(options)).iloc[np.tile(np.arange(len(options)), len(table))]
    own = pd.DataFrame({roles.item: items.reset_index(drop=True), **stacked, **marks})
    long = pd.concat([own, long.drop(columns=list(marks))], axis=1)
    return _without_blank_options(long, _blank(table, options, roles, layout), roles), roles


def _picks(column: pd.Series) -> pd.Series:
    """A program that found a blank among whole numbers wrote 1 as 1.0."""
    return cells.texts(column).str.replace(r"^(\d+)\.0$", r"\1", regex=True)


def _file_columns(layout: Wide) -> list[str]:
    return [name for by_option in layout.columns.values() for name in by_option.values()]


def _settle(table: pd.DataFrame, roles: Roles, layout: Wide) -> Wide:
    own = {*roles.ids, roles.chosen, roles.weight}
    names = [name for name in table.columns if name not in own]
    meant = [option for option in layout.codes.values() if option is not None]
    picks = meant or picks_in(table, roles.chosen)[: limits.COLUMNS]
    options = list(layout.options) or wide_names.find_options(names, picks)
    columns = wide_names.find_columns(names, options)
    if not columns:
        raise DataError(
            "The column names do not show which are the options and which their attributes. Name"
            ' the options, such as "car" and "bus" for time_car and time_bus.'
        )
    described = {option for by_option in columns.values() for option in by_option}
    if lacking := [name for name in options if name not in described and name != roles.none]:
        raise DataError(f"No column describes the option {quoted(lacking)}. Check its spelling.")
    return replace(layout, options=tuple(options), columns=columns, numbered=not roles.set_id)


def _is_availability(table: pd.DataFrame, attribute: str, roles: Roles, layout: Wide) -> bool:
    if attribute in roles.features or not wide_names.AVAILABILITY.fullmatch(attribute):
        return False
    names = [name for name in layout.columns[attribute].values() if name in table]
    return not any(np.isnan(cells.marks(table[name])).any() for name in names)


def _check_columns(table: pd.DataFrame, roles: Roles, layout: Wide) -> None:
    problems = [
        no_such("column", name, table.columns)
        for attribute, by_option in layout.columns.items()
        for name in by_option.values()
        if name not in table
        and (attribute in roles.features or any(other in table for other in by_option.values()))
    ]
    taken = set(table.columns) - set(_file_columns(layout))
    problems += [
        f'"{name}" would name two columns once there is a row per option. Rename one.'
        for name in [roles.item, *layout.columns]
        if name in taken
    ]
    if problems:
        raise DataError(*problems)


def _picked(column: pd.Series, options: list[str], layout: Wide) -> cells.Ints:
    """Each row's pick, as a place among the options."""
    codes, picks = cells.levels(_picks(column))
    places, unknown = [], []
    for pick in picks:
        code = cells.match(pick, layout.codes)
        meant = pick if code is None else layout.codes[code]
        option = wide_names.option_for(meant or "", options)
        if code is not None and meant and option is None:
            raise DataError(no_such("option", meant, options))
        if pick and code is None and option is None:
            unknown.append(pick)
        places.append(options.index(option) if option else _NO_PICK if meant == "" else _NO_ANSWER)
    if unknown:
        raise DataError(
            f'"{column.name}" holds {quoted(sorted(unknown), 12)}, which the file does not explain.'
            f" Give the codes: for each, one of the options {quoted(options, 12)}, or no answer."
        )
    return np.array(places, dtype=np.intp)[codes]


def _stack(
    table: pd.DataFrame, attribute: str, by_option: dict[str, str], options: list[str], roles: Roles
) -> pd.Series:
    """An attribute's columns as one, a set at a time."""
    model = table[next(iter(by_option.values()))]
    is_mark = attribute in (roles.recipe.available, roles.chosen)
    amount = is_mark or (attribute not in roles.categories and looks_numeric(model))
    value = int(attribute == roles.recipe.available)
    absent = value if pd.api.types.is_numeric_dtype(model) else str(value) if amount else None
    filler = pd.Series(absent, table.index, dtype=None if absent == value else "str")
    lacking = [name for name in options if name not in by_option and name != roles.none]
    if lacking and not is_mark and attribute in (roles.features or [attribute]):
        caution(
            f'"{attribute}" has no column for {quoted(lacking)}, where it is taken as'
            f" {'blank' if absent is None else 0}."
        )
    parts = [table[by_option[name]] if name in by_option else filler for name in options]
    places = np.arange(len(options) * len(table)).reshape(len(options), -1).T.ravel()
    return pd.concat(parts, ignore_index=True).iloc[places].reset_index(drop=True)


def _blank(table: pd.DataFrame, options: list[str], roles: Roles, layout: Wide) -> Flags:
    """The options of which nothing is said, as in a set with fewer than the most."""
    blank = np.ones((len(table), len(options)), dtype=bool)
    for attribute, by_option in layout.columns.items():
        for option, name in by_option.items():
            if name in table and attribute not in (roles.recipe.available, roles.chosen):
                blank[:, options.index(option)] &= cells.missing(table[name])
    blank[:, [option == cells.match(roles.none or "", options) for option in options]] = False
    return blank.ravel()


def _without_blank_options(long: pd.DataFrame, blank: Flags, roles: Roles) -> pd.DataFrame:
    if roles.chosen in long:
        blank &= cells.marks(long[roles.chosen]) == 0
    if blank.any():
        caution(f"Left out {counted(int(blank.sum()), 'option')} with every attribute blank.")
    return long[~blank].reset_index(drop=True)
