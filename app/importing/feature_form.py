"""Which columns a model sees, and the steps that prepare them."""

from collections.abc import Collection, Sequence
from dataclasses import replace
from functools import partial

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from app.importing.memory import remembered
from app.importing.steps_form import choose_steps
from app.importing.trap_form import allow_for_traps, name_is_a_feature
from app.importing.upload import Files
from app.typed import tie
from sda_core.choices.cleaning import features
from sda_core.choices.cleaning.guess import guess_features
from sda_core.choices.recipes.recipe import REPAIRS
from sda_core.choices.recipes.roles import Roles
from sda_core.errors import DataError

MORE = "Transforms, filters and repairs"


def choose_features(opened: Files, roles: Roles, key: str) -> Roles:
    """A recipe comes with its features. Otherwise every spare column starts as one."""
    if roles.features:
        if roles.item and roles.item not in roles.features:
            roles = _with_names(roles, key)
        left_out, more = st.container(), st.expander(MORE)
        own_columns = [name for name in roles.features if name not in roles.recipe.derived]
        with more:
            roles = choose_steps(opened, roles, [*own_columns, *filter(None, [roles.item])], key)
        with left_out:
            roles = _less_left_out(roles, (), key)
        return _with_limits(roles, [*own_columns, roles.item], key, more)
    try:
        found = remembered(
            "candidates", (key, roles), partial(guess_features, opened.tables, roles)
        )
    except DataError:
        return roles  # The findings say what must be settled first.
    columns = list(found.columns)
    own = f"{key}{hash(found.columns)}"
    if name_is_a_feature(found.item, found.named, key):
        columns.insert(0, found.item)
    left_out = st.container()
    undecided = [name for name in found.columns if name not in found.coded_by_layout]
    codes = st.multiselect(
        "Codes, not amounts", undecided, found.codes, key=f"{own}codes", placeholder="None"
    )
    more = st.expander(MORE)
    with more:
        roles = choose_steps(opened, roles, [*columns, found.item], own)
    roles = replace(roles, features=tuple(columns), categories=tuple(codes))
    with left_out:
        roles = _less_left_out(roles, found.bookkeeping, key) if columns else roles
    return _with_limits(roles, [*columns, found.item], key, more)


def accept_repair(key: str, repair: str) -> None:
    _add(f"{key}repairs", repair)


def leave_out(key: str, feature: str) -> None:
    _add(f"{key}out", feature)


def _add(key: str, name: str) -> None:
    st.session_state[key] = list(dict.fromkeys([*st.session_state.get(key, []), name]))


def _with_names(roles: Roles, key: str) -> Roles:
    if not name_is_a_feature(roles.item, False, key):
        return roles
    item = roles.item
    return replace(roles, features=(item, *roles.features), categories=(item, *roles.categories))


def _less_left_out(roles: Roles, usual: tuple[str, ...], key: str) -> Roles:
    names = features.with_derived(roles).features
    return features.without(roles, _several("Leave out", names, usual, f"{key}out", "Nothing"))


def _several(
    label: str, names: Collection[str], usual: Sequence[str], key: str, placeholder: str
) -> list[str]:
    """A list that the buttons beside the findings add to as well. It is kept under `key`."""
    picked = [name for name in st.session_state.setdefault(key, list(usual)) if name in names]
    tied = tie(key, picked, partial(st.session_state.__setitem__, key), "default")
    return st.multiselect(label, names, placeholder=placeholder, **tied)


def _with_limits(roles: Roles, columns: Sequence[str], key: str, place: DeltaGenerator) -> Roles:
    with place:
        roles = allow_for_traps(roles, columns, key)
    recipe = roles.recipe
    most = place.number_input(
        "Largest set to keep", 2, None, recipe.max_set_size, key=f"{key}most", placeholder="Any"
    )
    with place:
        repairs = _several("Repairs accepted", REPAIRS, recipe.repairs, f"{key}repairs", "None")
    return replace(roles, recipe=replace(recipe, max_set_size=most, repairs=tuple(repairs)))
