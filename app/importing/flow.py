"""The whole form, and what it finds. The Data page and the Train page both draw it."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

import streamlit as st

from app.actions import action
from app.importing import fields, trap_form
from app.importing.feature_form import accept_repair, choose_features, declare_codes, leave_out
from app.importing.memory import remembered
from app.importing.role_form import FORMS, accept_offer, choose_roles
from app.importing.upload import Files
from app.importing.views import show_set
from app.text import markdown
from sda_core.choices.cleaning import level_codes
from sda_core.choices.cleaning.cautions import Caution
from sda_core.choices.cleaning.inspection import Inspection, inspect
from sda_core.choices.preview import preview
from sda_core.choices.recipes.recipe import REPAIRS
from sda_core.choices.recipes.roles import Roles
from sda_core.wording import counted

CAUTIONS_IN_VIEW = 3


@dataclass(frozen=True)
class Reading:
    files_key: str
    layout: str
    roles: Roles
    found: Inspection

    @property
    def key(self) -> str:
        """The start of the keys of the form's widgets."""
        return f"{self.files_key}{self.layout}"

    @property
    def has_role_form(self) -> bool:
        return self.layout in FORMS


def read_with_form(opened: Files) -> Reading:
    roles, layout = choose_roles(opened)
    key = f"{opened.key}{layout}"
    roles = choose_features(opened, roles, key)
    found = remembered("found", (key, roles), partial(inspect, opened.tables, roles))
    return Reading(opened.key, layout, roles, found)


@dataclass(frozen=True)
class Remedy:
    """A button beside a finding."""

    label: str
    apply: Callable[[], None]


def show_problems(reading: Reading, narrow: bool = False) -> None:
    for text, problem in {own.text: own for own in reading.found.problems}.items():
        remedies = []
        if (offer := problem.offer) and reading.has_role_form:
            accept = partial(accept_offer, reading.files_key, reading.layout, reading.roles, offer)
            remedies.append(Remedy(offer.label, accept))
        if repair := problem.advised:
            remedies.append(Remedy(REPAIRS[repair], partial(accept_repair, reading.key, repair)))
        _finding(reading, st.error, text, remedies, narrow)


def show_reading(reading: Reading) -> None:
    """One of its sets, for a reading that has no problems."""
    data = reading.found.checked()
    show_set(remembered("preview", (reading.key, reading.roles), partial(preview, data)))


def show_notes(reading: Reading, narrow: bool = False) -> None:
    """What reading changed, then the warnings."""
    found = reading.found
    question = None if found.data is None else level_codes.question(found.data, found.cautions)
    if notes := [*found.changes, *filter(None, [question])]:
        st.info(markdown("\n".join(notes)))
    cautions = list(dict.fromkeys(found.cautions))
    place = st.container()
    for number, caution in enumerate(cautions):
        if number == CAUTIONS_IN_VIEW:
            place = st.expander(counted(len(cautions) - number, "more warning"))
        with place:
            remedy = _remedy(reading, caution)
            _finding(reading, st.warning, caution.message, [remedy] if remedy else [], narrow)


def _remedy(reading: Reading, caution: Caution) -> Remedy | None:
    key = reading.key
    if caution.column:
        return Remedy("Drop the attribute", partial(leave_out, key, caution.column))
    if caution.missing:
        accept = partial(trap_form.treat_as_missing, key, reading.roles, *caution.missing)
        return Remedy("Treat as missing", accept)
    if levels := caution.max_levels:
        return Remedy(f"Keep {levels:,} levels", partial(trap_form.keep_levels, key, levels))
    if item := caution.constants:
        return Remedy("Give each a constant", partial(trap_form.name_the_options, key, item))
    if column := caution.position:
        return Remedy("It is the position", partial(trap_form.name_the_position, key, column))
    if caution.category:
        return Remedy("They are codes", partial(declare_codes, key, caution.category))
    if caution.repair:
        return Remedy(REPAIRS[caution.repair], partial(accept_repair, key, caution.repair))
    if caution.none and reading.has_role_form:
        return Remedy('It is "none of these"', partial(fields.put, f"{key}none", caution.none))
    return None


def _finding(
    reading: Reading, say: Callable[[str], object], text: str, remedies: list[Remedy], narrow: bool
) -> None:
    """A button belongs to this very finding in this very file."""
    if not remedies:
        say(markdown(text))
        return
    row = st.container()
    message, buttons = (row, row) if narrow else row.columns([7, 2], vertical_alignment="center")
    with message:
        say(markdown(text))
    with buttons:
        for remedy in remedies:
            action(remedy.label, (reading.key, text), remedy.apply, width="stretch")
