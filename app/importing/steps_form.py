"""The transforms. They start as a recipe has them, if there is one."""

from collections.abc import Sequence
from dataclasses import replace

from app.importing import fields
from sda_core.choices.recipes.recipe import Transform
from sda_core.choices.recipes.roles import Roles

TRANSFORMS = {
    "ln": "Logarithm of",
    "log1p": "log(1 + x) of",
    "sqrt": "Square root of",
    "hours": "Seconds as hours in",
    "week": "Week of",
    "month": "Month of",
    "popularity": "Popularity of",
}


def choose_steps(roles: Roles, columns: Sequence[str], key: str) -> Roles:
    """`columns` are those that may be transformed, besides any that the recipe transforms."""
    given = roles.recipe.transforms
    columns = list(dict.fromkeys([*columns, *(step.column for step in given)]))
    chosen = []
    for kind, label in TRANSFORMS.items():
        alike = ("ln", "log") if kind == "ln" else (kind,)
        usual = {step.column: step for step in given if step.kind in alike}
        picked = fields.several(label, columns, [*usual], f"{key}{kind}", placeholder="Nothing")
        chosen += [usual.get(column, Transform(column, kind)) for column in picked]
    removed = [step for step in given if step.kind in ("log", *TRANSFORMS) and step not in chosen]
    for step in removed:
        roles = _without(roles, step)
    steps = tuple(dict.fromkeys([*(step for step in given if step not in removed), *chosen]))
    return replace(roles, recipe=replace(roles.recipe, transforms=steps))


def _without(roles: Roles, step: Transform) -> Roles:
    """An amount goes back in the place of its transform. A date or an id is no feature itself."""
    back = [step.column] if step.column in roles.recipe.transformed_amounts else []

    def swapped(names: tuple[str, ...]) -> tuple[str, ...]:
        pieces = (back if name == step.name else [name] for name in names)
        return tuple(dict.fromkeys(name for piece in pieces for name in piece))

    return replace(
        roles,
        features=swapped(roles.features),
        categories=swapped(roles.categories),
        less_is_better=swapped(roles.less_is_better),
        more_is_better=swapped(roles.more_is_better),
    )
