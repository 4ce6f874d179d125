"""Correcting the roles of a kept dataset, whose file is no longer at hand."""

from dataclasses import replace
from functools import partial

import streamlit as st

from app import selection, state
from app.actions import submit
from app.importing import library
from app.importing.memory import remembered
from app.notices import tell
from app.text import markdown
from app.widgets.layout import cautions, contained
from sda_core.choices.cleaning import features
from sda_core.choices.cleaning.inspection import Inspection, inspect
from sda_core.choices.data import ChoiceData
from sda_core.choices.recipes.recipe import REPAIRS
from sda_core.choices.recipes.roles import Roles
from sda_core.choices.sources.tables import open_tables
from sda_core.wording import quoted


@st.dialog("Correct the roles", width="medium")
def correct_roles(dataset_id: str) -> None:
    with contained():
        dataset = library.load(dataset_id)
        st.caption(
            markdown(
                f"These are the columns that {dataset.title} was kept with. For any other, upload"
                " the file again."
            )
        )
        roles = _ask(dataset.data, f"correct{dataset_id}")
        found = remembered("corrected", (dataset_id, roles), partial(_reread, dataset.data, roles))
        for problem in found.problems:
            st.error(markdown(problem))
        unused = [name for name in dataset.data.table.columns if name not in roles.kept]
        if unused:
            cautions([f"With no role, {quoted(unused)} will not be kept."])
        submit(
            "Keep these roles",
            dataset_id,
            partial(_keep, dataset_id, found),
            type="primary",
            disabled=bool(found.problems) or roles == dataset.data.roles,
        )


def _ask(data: ChoiceData, key: str) -> Roles:
    roles, names = data.roles, list(data.table.columns)
    # Other layouts make these columns themselves, and would make them again for the next file.
    kind = roles.recipe.layout.kind
    is_long, is_counted = kind == "long", kind == "counts"

    def pick(label: str, now: str | None, among: list[str], fixed: bool = False) -> str | None:
        st.session_state.setdefault(f"{key}{label}", now)
        return st.selectbox(
            label, among, None, key=f"{key}{label}", placeholder="None", disabled=fixed
        )

    left, right = st.columns(2)
    with left:
        set_id = st.multiselect(
            "Set column", names, roles.set_id, key=f"{key}set", disabled=not is_long
        )
        chosen = pick("Chosen column", roles.chosen, names, kind in ("counts", "ranks"))
        weight = pick("Weight column", roles.weight, names)
        frequency = pick("Frequency column", roles.frequency, names, is_counted)
    with right:
        item = pick("Option column", roles.item, names, not is_long)
        person = pick("Person column", roles.person, names, roles.person in roles.set_id)
        none = st.text_input('"None of these" option', roles.none or "", key=f"{key}none").strip()
    used = st.multiselect("Attributes", names, roles.features, key=f"{key}features")
    codes = st.multiselect("Categories, not amounts", names, roles.categories, key=f"{key}codes")
    repairs = st.multiselect("Repairs accepted", REPAIRS, roles.recipe.repairs, key=f"{key}repairs")
    taken = {*set_id, chosen, person, weight, frequency} - {*roles.set_id, roles.person}
    if moved := [name for name in used if name in taken]:
        st.caption(markdown(f"With a role of its own, {quoted(moved)} is no longer an attribute."))
    used = [name for name in used if name not in taken]
    corrected = replace(
        roles,
        set_id=tuple(set_id),
        item=item or "",
        chosen=chosen,
        person=person,
        weight=weight,
        frequency=frequency,
        none=none or None,
        features=tuple(used),
        categories=tuple(name for name in codes if name in used),
        recipe=replace(roles.recipe, repairs=tuple(repairs)),
    )
    return features.without(corrected, [name for name in roles.features if name not in used])


def _reread(data: ChoiceData, roles: Roles) -> Inspection:
    """The kept table is filtered already. The filters stay in the recipe, for the next file."""
    recipe = roles.recipe
    unfiltered = replace(roles, recipe=recipe.unfiltered())
    found = inspect(open_tables(data.whole_table, recipe.file), unfiltered)
    if found.data is None:
        return found
    settled = found.data.roles
    whole = replace(
        settled.recipe,
        only=recipe.only,
        exclude=recipe.exclude,
        available=recipe.available,
        verbatim=recipe.verbatim,
    )
    return replace(found, data=found.data.with_roles(replace(settled, recipe=whole)))


def _keep(dataset_id: str, found: Inspection) -> None:
    new_id = state.library().correct(dataset_id, found.checked())
    selection.choose_dataset(new_id)

    def undo() -> None:
        state.library().undo_correction(new_id)
        selection.choose_dataset(dataset_id)

    if new_id != dataset_id:
        tell(f"The roles are corrected. {_where_is(dataset_id)}", undo)


def _where_is(earlier: str) -> str:
    now = state.library()
    if earlier not in now.titles:
        return "The earlier version is in the trash."
    title, results = now.titles[earlier], now.results_on(earlier)
    return f'The earlier version is now "{title}", and keeps its {results}.'
