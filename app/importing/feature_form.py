"""Which columns a model sees, and the steps that prepare them."""

from dataclasses import replace
from functools import partial

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from app.importing.memory import remembered
from app.importing.upload import Files
from sda_core.choices.cleaning import features
from sda_core.choices.cleaning.guess import guess_features
from sda_core.choices.recipes.recipe import REPAIRS, Transform
from sda_core.choices.recipes.roles import Roles
from sda_core.choices.values import cells
from sda_core.errors import DataError

TRANSFORMS = {
    "log": "Logarithm of",
    "sqrt": "Square root of",
    "hours": "Seconds as hours in",
    "week": "Week of",
    "month": "Month of",
    "popularity": "Popularity of",
}


def choose_features(opened: Files, roles: Roles, key: str) -> Roles:
    """A recipe comes with its features. Otherwise every spare column starts as one."""
    if roles.features:
        return _with_limits(
            _less_left_out(roles, (), key), key, st.expander("Set size and repairs")
        )
    try:
        found = remembered(
            "candidates", (key, roles), partial(guess_features, opened.tables, roles)
        )
    except DataError:
        return roles  # The findings say what must be settled first.
    columns = list(found.columns)
    own = f"{key}{hash(found.columns)}"
    meaning = "Lets an option be liked for what it is, as a train or a brand is."
    if st.checkbox("The option's name is a feature", found.named, f"{own}{found.item}", meaning):
        columns.insert(0, found.item)
    left_out = st.container()
    undecided = [name for name in found.columns if name not in found.coded_by_layout]
    codes = st.multiselect(
        "Codes, not amounts", undecided, found.codes, key=f"{own}codes", placeholder="None"
    )
    more = st.expander("Transforms, filters and repairs")
    with more:
        steps = _transforms([*dict.fromkeys([*columns, found.item])], own)
        only = _only(opened, own)
    recipe = replace(roles.recipe, transforms=steps, only=only)
    roles = replace(roles, features=tuple(columns), categories=tuple(codes), recipe=recipe)
    with left_out:
        roles = _less_left_out(roles, found.bookkeeping, key) if columns else roles
    return _with_limits(roles, key, more)


def accept_repair(key: str, repair: str) -> None:
    st.session_state[f"{key}repairs"] = [*st.session_state.get(f"{key}repairs", []), repair]


def leave_out(key: str, feature: str) -> None:
    st.session_state[f"{key}out"] = [*st.session_state.get(f"{key}out", []), feature]


def _less_left_out(roles: Roles, usual: tuple[str, ...], key: str) -> Roles:
    names = features.with_derived(roles).features
    before = st.session_state.get(f"{key}out", usual)
    st.session_state[f"{key}out"] = [name for name in dict.fromkeys(before) if name in names]
    left_out = st.multiselect("Leave out", names, key=f"{key}out", placeholder="Nothing")
    return features.without(roles, left_out)


def _transforms(columns: list[str], key: str) -> tuple[Transform, ...]:
    return tuple(
        Transform(column, kind)
        for kind, label in TRANSFORMS.items()
        for column in st.multiselect(label, columns, key=f"{key}{kind}", placeholder="Nothing")
    )


def _only(opened: Files, key: str) -> dict[str, str]:
    names = dict.fromkeys(name for table in opened.tables for name in table.frame.columns)
    left, right = st.columns(2)
    column = left.selectbox("Keep only rows where", names, None, key=f"{key}only")
    value = right.text_input("has the value", key=f"{key}value")
    return {column: cells.label(value)} if column and value else {}


def _with_limits(roles: Roles, key: str, place: DeltaGenerator) -> Roles:
    recipe = roles.recipe
    most = place.number_input(
        "Largest set to keep", 2, None, recipe.max_set_size, key=f"{key}most", placeholder="Any"
    )
    st.session_state.setdefault(f"{key}repairs", list(recipe.repairs))
    repairs = place.multiselect(
        "Repairs accepted", REPAIRS, key=f"{key}repairs", placeholder="None"
    )
    return replace(roles, recipe=replace(recipe, max_set_size=most, repairs=tuple(repairs)))
