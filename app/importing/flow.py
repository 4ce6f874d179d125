"""The whole form, and what it finds. The Data page and the Train page both draw it."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import partial

import streamlit as st

from app.actions import action
from app.importing import trap_form
from app.importing.feature_form import accept_repair, choose_features
from app.importing.memory import remembered
from app.importing.reference_form import accept_references
from app.importing.role_form import FORMS, WIDE_RANKS, accept_offer, choose_roles
from app.importing.upload import Files
from app.importing.views import show_set
from app.text import message
from sda_core.choices.cleaning.inspection import Inspection, inspect
from sda_core.choices.cleaning.likely_references import likely_references, sentence
from sda_core.choices.cleaning.problem import Offer
from sda_core.choices.data import ChoiceData
from sda_core.choices.preview import preview
from sda_core.choices.recipes.recipe import REPAIRS
from sda_core.choices.recipes.roles import Roles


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
    roles, listed = choose_features(opened, roles, key)
    found = remembered(
        "found", (key, roles, listed), partial(inspect, opened.tables, roles, listed)
    )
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
        remedies += _remedies(reading, problem.answers)
        _finding(reading, st.error, text, remedies, narrow)


def show_reading(reading: Reading) -> None:
    """One of its sets, for a reading that has no problems."""
    data = reading.found.checked()
    show_set(remembered("preview", (reading.key, reading.roles), partial(preview, data)))


def show_notes(reading: Reading, narrow: bool = False) -> None:
    """What reading changed, then the warnings. Those that can be acted on come first."""
    found = reading.found
    if found.data and not found.problems:
        _offer_references(reading, found.data, narrow)
    if found.changes:
        st.info(message("\n".join(found.changes)))
    offers = {caution.message: caution.offer for caution in found.cautions}
    for text, offer in offers.items():
        if offer:
            _finding(reading, st.warning, text, _remedies(reading, [offer]), narrow)
    if others := [text for text, offer in offers.items() if not offer]:
        st.warning(message("\n".join(others)))


def _offer_references(reading: Reading, data: ChoiceData, narrow: bool) -> None:
    about = (reading.key, reading.roles)
    if likely := remembered("references", about, partial(likely_references, data)):
        remedy = Remedy("They do", partial(accept_references, reading.key, likely))
        _finding(reading, st.info, sentence(likely), [remedy], narrow)


def _remedies(reading: Reading, answers: Iterable[Offer]) -> list[Remedy]:
    # The form for a row per ranking has no field for these.
    lacking = ("none", "available") if reading.layout == WIDE_RANKS else ()
    return [
        Remedy(own.label, partial(trap_form.accept_answer, reading.key, own))
        for own in answers
        if own.argument not in lacking
    ]


def _finding(
    reading: Reading, say: Callable[[str], object], text: str, remedies: list[Remedy], narrow: bool
) -> None:
    """A button belongs to this very finding in this very file."""
    if not remedies:
        say(message(text))
        return
    # Two buttons at the side would run into those of the next finding.
    row, beneath = st.container(), narrow or len(remedies) > 1
    words, buttons = (row, row) if beneath else row.columns([7, 2], vertical_alignment="center")
    with words:
        say(message(text))
    width = "content" if beneath else "stretch"
    with buttons.container(horizontal=True):
        for remedy in remedies:
            action(remedy.label, (reading.key, text), remedy.apply, width=width)
