"""The whole form, and what it finds. The Data page and the Train page both draw it."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

import streamlit as st

from app.actions import action
from app.importing import trap_form
from app.importing.feature_form import accept_repair, choose_features, leave_out
from app.importing.memory import remembered
from app.importing.role_form import choose_roles
from app.importing.upload import Files
from app.text import markdown
from sda_core.choices.cleaning.cautions import Caution
from sda_core.choices.cleaning.inspection import Inspection, inspect
from sda_core.choices.recipes.recipe import REPAIRS
from sda_core.choices.recipes.roles import Roles
from sda_core.wording import counted

CAUTIONS_IN_VIEW = 3


@dataclass(frozen=True)
class Reading:
    key: str
    roles: Roles
    found: Inspection


def read_with_form(opened: Files) -> Reading:
    roles, key = choose_roles(opened)
    roles = choose_features(opened, roles, key)
    return Reading(
        key, roles, remembered("found", (key, roles), partial(inspect, opened.tables, roles))
    )


@dataclass(frozen=True)
class Remedy:
    """A button beside a finding."""

    label: str
    apply: Callable[[], None]


def show_problems(reading: Reading, narrow: bool = False) -> None:
    problems = {f"{own.fault} {own.remedy}": own.repair for own in reading.found.problems}
    for text, repair in problems.items():
        remedy = None
        if repair:
            remedy = Remedy(REPAIRS[repair], partial(accept_repair, reading.key, repair))
        _finding(reading, st.error, text, remedy, narrow)


def show_notes(reading: Reading, narrow: bool = False) -> None:
    """What reading changed, then the warnings."""
    found = reading.found
    if found.changes:
        st.info(markdown("\n".join(found.changes)))
    cautions = list(dict.fromkeys(found.cautions))
    place = st.container()
    for number, caution in enumerate(cautions):
        if number == CAUTIONS_IN_VIEW:
            place = st.expander(counted(len(cautions) - number, "more warning"))
        with place:
            _finding(reading, st.warning, caution.message, _remedy(reading, caution), narrow)


def _remedy(reading: Reading, caution: Caution) -> Remedy | None:
    key = reading.key
    if caution.column:
        return Remedy("Drop the feature", partial(leave_out, key, caution.column))
    if caution.missing:
        accept = partial(trap_form.treat_as_missing, key, reading.roles, *caution.missing)
        return Remedy("Treat as missing", accept)
    if levels := caution.max_levels:
        return Remedy(f"Keep {levels:,} levels", partial(trap_form.keep_levels, key, levels))
    if item := caution.constants:
        return Remedy("Give each a constant", partial(trap_form.name_the_options, key, item))
    if column := caution.position:
        return Remedy("It is the position", partial(trap_form.name_the_position, key, column))
    return None


def _finding(
    reading: Reading, say: Callable[[str], object], text: str, remedy: Remedy | None, narrow: bool
) -> None:
    """The button belongs to this very finding in this very file."""
    if remedy is None:
        say(markdown(text))
        return
    row = st.container()
    message, button = (row, row) if narrow else row.columns([7, 2], vertical_alignment="center")
    with message:
        say(markdown(text))
    with button:
        action(remedy.label, (reading.key, text), remedy.apply, width="stretch")
