"""Which columns a model sees, and the steps that prepare them."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial

import streamlit as st

from app.importing import fields
from app.importing.filter_form import choose_filters
from app.importing.memory import remembered
from app.importing.reference_form import choose_references
from app.importing.steps_form import choose_steps
from app.importing.term_form import choose_terms
from app.importing.trap_form import allow_for_traps, name_is_a_feature, ruled_on
from app.importing.upload import Files
from sda_core.choices.cleaning import features
from sda_core.choices.cleaning.guess import Candidates, guess_features
from sda_core.choices.layouts import statuses
from sda_core.choices.recipes.recipe import REPAIRS
from sda_core.choices.recipes.roles import Roles
from sda_core.errors import DataError
from sda_core.wording import counted

MORE, TERMS = "Transforms, filters and repairs", "Base levels and interactions"
REFERENCES = "References, gains and losses, conditions"


def choose_features(opened: Files, roles: Roles, key: str) -> tuple[Roles, list[str]]:
    """A recipe comes with its features. Otherwise each attribute of the options starts as one.

    Beside the roles are the columns that the user, or the recipe, has ruled on.
    """
    of_recipe = roles.features
    found = remembered("candidates", (key, roles), partial(_candidates, opened, roles))
    unused: Sequence[str] = ()
    if roles.features:
        roles, item = _as_in_the_recipe(roles, key), roles.item
    elif found:
        roles, item = _as_found(opened, roles, found, key), found.item
        unused = [name for name in found.columns if name in found.bookkeeping]
    else:
        return roles, []  # The findings say what must be settled first.
    columns = [name for name in roles.features if name not in roles.recipe.derived]
    columns = list(dict.fromkeys([*columns, *filter(None, [item])]))
    values = found.values if found else {}
    left_out, framing = st.container(), st.expander(REFERENCES)
    terms, more = st.expander(TERMS), st.expander(MORE)
    with more:
        roles = choose_steps(roles, columns, key)
        roles = choose_filters(opened, roles, values, key)
    with terms:
        roles = choose_terms(roles, values, key)
    with framing:
        roles = choose_references(roles, values, item, key) if found else roles
    with left_out:
        names = features.with_derived(roles).features
        out = fields.several("Leave out", names, unused, f"{key}out", placeholder="Nothing")
        roles = features.without(roles, out)
    with more:
        listed = of_recipe or ruled_on(columns, key)
        return _with_limits(allow_for_traps(roles, columns, key), key), list(listed)


def accept_repair(key: str, repair: str) -> None:
    fields.add(f"{key}repairs", repair)


def _candidates(opened: Files, roles: Roles) -> Candidates | None:
    """Without a recipe's filters, so that they can be changed to any value."""
    everyone = statuses.everyone(table.frame for table in opened.tables)
    try:
        return guess_features(
            opened.tables, replace(roles, recipe=replace(roles.recipe, only=everyone, exclude={}))
        )
    except DataError:
        return None


def _as_in_the_recipe(roles: Roles, key: str) -> Roles:
    item = roles.item
    named = (
        [item]
        if item and item not in roles.features and name_is_a_feature(item, False, key)
        else []
    )
    settled = (item, roles.position, *roles.recipe.derived)
    undecided = [name for name in roles.features if name not in settled]
    codes = _codes(undecided, [name for name in roles.categories if name in undecided], key)
    fixed = [name for name in roles.categories if name not in undecided]
    return replace(
        roles,
        features=(*named, *roles.features),
        categories=(*named, *fixed, *codes),
    )


def _as_found(opened: Files, roles: Roles, found: Candidates, key: str) -> Roles:
    named = [found.item] if name_is_a_feature(found.item, found.named, key) else []
    chooser = []
    if found.chooser:
        chooser = fields.several(
            "About the chooser",
            found.chooser,
            (),
            f"{key}chooser",
            format_func=fields.with_question(opened),
            help="These are the same throughout a set. Choose those that may shape tastes.",
            placeholder=f"None of {counted(len(found.chooser), 'column')}",
        )
    columns = [*found.columns, *chooser]
    undecided = [name for name in columns if name not in found.coded_by_layout]
    codes = _codes(undecided, found.codes, key)
    return replace(roles, features=(*named, *columns), categories=tuple(codes))


def _codes(names: list[str], usual: Sequence[str], key: str) -> list[str]:
    return fields.several("Categories, not amounts", names, usual, f"{key}codes") if names else []


def _with_limits(roles: Roles, key: str) -> Roles:
    recipe = roles.recipe
    kept = fields.kept_number(f"{key}most", recipe.max_set_size)
    most = st.number_input("Largest set to keep", 2, placeholder="Any", **kept)
    repairs = fields.several("Repairs accepted", REPAIRS, recipe.repairs, f"{key}repairs")
    return replace(roles, recipe=replace(recipe, max_set_size=most, repairs=tuple(repairs)))
