"""The whole form, and what it finds. The Data page and the Train page both draw it."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from app.importing.feature_form import accept_repair, choose_features, leave_out
from app.importing.memory import remembered
from app.importing.role_form import choose_roles
from app.importing.upload import Files
from app.text import markdown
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


def show_problems(reading: Reading, narrow: bool = False) -> None:
    for number, problem in enumerate(reading.found.problems):
        message, action = _row(st.container(), narrow or not problem.repair)
        message.error(markdown(f"{problem.fault} {problem.remedy}"))
        if repair := problem.repair:
            accept = partial(accept_repair, reading.key, repair)
            action.button(REPAIRS[repair], f"repair{number}", on_click=accept, width="stretch")


def show_notes(reading: Reading, narrow: bool = False) -> None:
    """What reading changed, then the warnings."""
    found = reading.found
    if found.changes:
        st.info(markdown("\n".join(found.changes)))
    cautions = found.cautions
    place = st.container()
    for number, caution in enumerate(cautions):
        if number == CAUTIONS_IN_VIEW:
            place = st.expander(counted(len(cautions) - number, "more warning"))
        message, action = _row(place, narrow or not caution.column)
        message.warning(markdown(caution.message))
        if caution.column:
            drop = partial(leave_out, reading.key, caution.column)
            action.button("Drop the feature", f"leave{number}", on_click=drop, width="stretch")


def _row(place: DeltaGenerator, stacked: bool) -> Sequence[DeltaGenerator]:
    """Where a message goes, and where its button goes."""
    return (place, place) if stacked else place.columns([7, 2], vertical_alignment="center")
