"""Base levels and interactions. They start as a recipe has them, if there is one."""

from collections.abc import Mapping
from dataclasses import replace

from app.importing import fields
from app.text import markdown
from sda_core.choices.read import pairs_of
from sda_core.choices.recipes.roles import Roles


def choose_terms(roles: Roles, values: Mapping[str, list[str]], key: str) -> Roles:
    """`values` has what each column holds, where that is few enough to choose from."""
    recipe = replace(roles.recipe, base=_base(roles, values, key), interactions=_pairs(roles, key))
    return replace(roles, recipe=recipe)


def _base(roles: Roles, values: Mapping[str, list[str]], key: str) -> dict[str, str]:
    given, found = roles.recipe.base, {}
    for name in fields.several(
        "Set the base level of",
        [name for name in roles.features if values.get(name) or name in given],
        list(given),
        f"{key}based",
        help="A logit's other levels are read against it. It makes the attribute a category.",
        placeholder="The commonest level",
    ):
        levels = dict.fromkeys([*values.get(name, []), *filter(None, [given.get(name)])])
        label = f"Base level of {markdown(name)}"
        if level := fields.one(label, levels, given.get(name), f"{key}base/{name}"):
            found[name] = level
    return found


def _pairs(roles: Roles, key: str) -> tuple[tuple[str, str], ...]:
    given, found = roles.recipe.interactions, []
    firsts = list(dict.fromkeys(first for first, _ in given))
    meaning = "Lets an attribute's effect depend on another, as that of a price does on income."
    for first in fields.several(
        "Interactions of", roles.features, firsts, f"{key}pairs", help=meaning
    ):
        others = [name for name in roles.features if name != first]
        usual = [second for own, second in given if own == first]
        label = f"{markdown(first)} interacts with"
        found += [
            (first, own) for own in fields.several(label, others, usual, f"{key}pairs/{first}")
        ]
    return pairs_of(found)
