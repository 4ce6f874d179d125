"""The settings that allow for a trap in the data. A button beside its warning sets them too."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial

import pandas as pd
import streamlit as st

from app.importing import fields
from app.text import markdown
from app.typed import tie_choice
from sda_core.choices.cleaning.checks import MOST_KEPT_LEVELS
from sda_core.choices.recipes.roles import Roles
from sda_core.choices.values import cells
from sda_core.errors import DataError

NO_POSITION = "(none)"


def name_is_a_feature(item: str, usual: bool, key: str) -> bool:
    meaning = "Lets an option be liked for what it is, as a train or a brand is."
    tied = fields.kept(f"{key}named{item}", usual)
    return st.checkbox("The option's name is an attribute", help=meaning, **tied)


def allow_for_traps(roles: Roles, columns: Sequence[str], key: str) -> Roles:
    """`columns` are those that could be the position, or hold a code for a missing value."""
    recipe, named = roles.recipe, fields.get(f"{key}position", roles.position)
    places = dict.fromkeys([NO_POSITION, *filter(None, [*columns, named])])
    position = st.selectbox(
        "Position column",
        help="Where each option stood on the screen. Each place gets an effect of its own.",
        **tie_choice(
            f"{key}position", places, named or NO_POSITION, partial(name_the_position, key)
        ),
    )
    levels = st.number_input(
        "Levels to keep in a category",
        2,
        MOST_KEPT_LEVELS,
        placeholder="The usual",
        help="Rarer levels are pooled, and share one effect.",
        **fields.kept_number(f"{key}levels", recipe.max_levels),
    )
    # The form for ranks asks about their codes itself.
    of_ranks = {name: codes for name, codes in recipe.missing.items() if name == roles.chosen}
    given = [name for name in recipe.missing if name not in of_ranks]
    coded = st.multiselect(
        "Columns with codes for missing",
        dict.fromkeys([*columns, *given, *fields.get(f"{key}coded", [])]),
        placeholder="None",
        **fields.kept(f"{key}coded", given, "default"),
    )
    missing = {name: codes for name in coded if (codes := _codes(name, roles, key))}
    recipe = replace(recipe, missing=of_ranks | missing, max_levels=levels)
    return replace(roles, position=None if position == NO_POSITION else position, recipe=recipe)


def name_the_options(key: str, item: str) -> None:
    fields.put(f"{key}named{item}", True)


def name_the_position(key: str, column: str) -> None:
    fields.put(f"{key}position", column)


def keep_levels(key: str, levels: int) -> None:
    fields.put(f"{key}levels", levels)


def treat_as_missing(key: str, roles: Roles, column: str, codes: tuple[float, ...]) -> None:
    known = roles.recipe.missing
    fields.put(
        f"{key}coded", [name for name in dict.fromkeys([*known, column]) if name != roles.chosen]
    )
    all_codes = dict.fromkeys([*known.get(column, ()), *codes])
    fields.put(f"{key}missing{column}", [cells.label(code) for code in all_codes])


def _codes(column: str, roles: Roles, key: str) -> tuple[float, ...]:
    usual = [cells.label(code) for code in roles.recipe.missing.get(column, ())]
    written = st.multiselect(
        f"{markdown(column)} is missing where it is",
        fields.get(f"{key}missing{column}", usual),
        placeholder="Type a number",
        accept_new_options=True,
        **fields.kept(f"{key}missing{column}", usual, "default"),
    )
    codes = pd.to_numeric(pd.Series(written, dtype=object), errors="coerce")
    if codes.isna().any():
        raise DataError(f'A code for a missing "{column}" must be a number, such as 999.')
    return tuple(codes.astype(float))
