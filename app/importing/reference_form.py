"""References, gains and losses, and the condition. They start as a recipe has them, if any."""

from collections.abc import Mapping
from dataclasses import replace

import pandas as pd
import streamlit as st

from app.importing import fields
from app.text import markdown
from sda_core.choices.recipes.roles import Roles
from sda_core.choices.values.spelling import looks_numeric

NUMBER = "(a number)"
USUAL_DIMENSION = "money"


def choose_references(roles: Roles, values: Mapping[str, list[str]], item: str, key: str) -> Roles:
    """`values` has every column, with what it holds where that is few enough to choose from."""
    columns = [name for name in values if name not in (roles.chosen, roles.person, item)]
    numeric = [name for name in columns if not values[name] or _are_numbers(values[name])]
    amounts = [name for name in roles.amounts if name in numeric]
    references = _references(roles, amounts, numeric, key)
    status_quo = fields.one(
        "Status quo option",
        [label for label in values.get(item, []) if label != roles.none],
        roles.status_quo,
        f"{key}status_quo",
        help="Its values are the reference of every amount that has no other.",
    )
    last_pick = fields.one(
        "Last pick, in the order of",
        columns,
        roles.last_pick,
        f"{key}last_pick",
        help="A person's previous pick is the reference of every amount that has no other.",
    )
    gain_loss = _sides(roles, amounts, key)
    condition = fields.one(
        "Condition column",
        columns,
        roles.condition,
        f"{key}condition",
        help="An experiment's groups. Each effect is estimated for every level.",
    )
    return replace(
        roles,
        references=references,
        status_quo=status_quo,
        last_pick=last_pick,
        gain_loss=gain_loss,
        condition=condition,
    )


def accept_references(key: str, references: Mapping[str, str]) -> None:
    for name, column in references.items():
        fields.add(f"{key}judged", name)
        fields.put(f"{key}reference/{name}", column)


def _are_numbers(values: list[str]) -> bool:
    return looks_numeric(pd.Series(values))


def _references(
    roles: Roles, amounts: list[str], numeric: list[str], key: str
) -> dict[str, float | str]:
    references: dict[str, float | str] = {}
    for name in fields.several(
        "Name the reference of",
        amounts,
        list(roles.references),
        f"{key}judged",
        help="Such as the cost of one's own trip. Otherwise it is looked for within each set.",
        placeholder="Nothing",
    ):
        given = roles.references.get(name)
        number = given if isinstance(given, float) else None
        usual = given if isinstance(given, str) else None if number is None else NUMBER
        others = [NUMBER, *(column for column in numeric if column != name)]
        label = f"{markdown(name)} is judged against"
        column = fields.one(label, others, usual, f"{key}reference/{name}")
        if column == NUMBER:
            kept = fields.kept_number(f"{key}fixed/{name}", number)
            label = f"Reference of {markdown(name)}"
            if (typed := st.number_input(label, step=1.0, format="%g", **kept)) is not None:
                references[name] = float(typed)
        elif column:
            references[name] = column
    return references


def _sides(roles: Roles, amounts: list[str], key: str) -> dict[str, tuple[str, str]]:
    given = {gain: (name, loss) for name, (gain, loss) in roles.gain_loss.items()}
    meaning = "A gain and a loss are two sides of one dimension. Both are sizes, from zero up."
    sides: dict[str, tuple[str, str]] = {}
    for gain in fields.several("Gains", amounts, list(given), f"{key}gains", help=meaning):
        name, usual = given.get(gain) or (gain if sides else USUAL_DIMENSION, None)
        others = [other for other in amounts if other != gain]
        label, own_key = f"The loss beside {markdown(gain)}", f"{key}loss/{gain}"
        if loss := fields.one(label, others, usual, own_key):
            typed = st.text_input("Their dimension", **fields.kept(f"{own_key}/name", name))
            name = (typed or "").strip()
            sides[name if name and name not in sides else gain] = (gain, loss)
    return sides
