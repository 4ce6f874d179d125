"""The layout and the roles of an upload: guessed, and open to correction."""

from collections.abc import Iterable
from dataclasses import replace
from functools import partial

import streamlit as st

from app.importing.memory import remembered
from app.importing.upload import Files
from app.text import markdown
from sda_core.choices.cleaning.guess import guess_paper, guess_roles
from sda_core.choices.layouts import survey, wide, wide_names
from sda_core.choices.recipes.papers import PAPERS
from sda_core.choices.recipes.recipe import Survey, Wide
from sda_core.choices.recipes.roles import Roles

LAYOUTS = {
    "long": "Long: a row per option",
    "wide": "Wide: a row per set",
    "survey": "Survey: design and answers",
    "counts": "Counts: how many chose each option",
    **{key: f"{paper.title}, prepared as in the paper" for key, paper in PAPERS.items()},
}
SAVED = "saved"
NO_ANSWER = "(no answer)"
MOST_CODES = 30
OPTIONAL = "None"


def choose_roles(opened: Files) -> tuple[Roles, str]:
    """The roles, and the start of the keys that belong to this layout."""
    tables = opened.tables
    layouts = {SAVED: "The uploaded recipe", **LAYOUTS} if opened.recipe else LAYOUTS
    likely = SAVED if opened.recipe else guess_paper(tables) or _guess(opened).recipe.layout.kind
    layout = st.selectbox(
        "Layout", layouts, [*layouts].index(likely), layouts.__getitem__, f"{opened.key}layout"
    )
    key = f"{opened.key}{layout}"
    if layout == SAVED and opened.recipe:
        roles = opened.recipe
    elif layout in PAPERS:
        roles = PAPERS[layout].roles
    else:
        form = {"wide": _wide, "survey": _survey}.get(layout, _long)
        roles = form(opened, _guess(opened, None if layout == likely else layout), key)
    return replace(roles, recipe=replace(roles.recipe, file=opened.options)), key


def _guess(opened: Files, layout: str | None = None) -> Roles:
    return remembered(f"guess_{layout}", opened.key, partial(guess_roles, opened.tables, layout))


def _pick(label: str, names: Iterable[str], guess: str | None, key: str) -> str | None:
    """Starts empty and is then given the guess, which is what lets the user clear it."""
    names = list(names)
    st.session_state.setdefault(f"{key}{label}", guess if guess in names else None)
    return st.selectbox(label, names, None, key=f"{key}{label}", placeholder=OPTIONAL)


def _none(guess: str | None, key: str) -> str | None:
    meaning = "Its name in your file. It gets a utility of its own, and no attributes."
    typed = st.text_input(
        '"None of these" option', guess or "", key=f"{key}none", help=meaning, placeholder=OPTIONAL
    )
    return typed.strip() or None


def _long(opened: Files, guess: Roles, key: str) -> Roles:
    names = list(opened.tables[0].frame.columns)
    counts = guess.recipe.layout.kind == "counts"
    left, right = st.columns(2)
    with left:
        set_id = st.multiselect("Set column", names, guess.set_id, key=f"{key}set")
        chosen = _pick("Count column" if counts else "Chosen column", names, guess.chosen, key)
    with right:
        item = _pick("Item column", names, guess.item, key)
        person = _pick("Person column", names, guess.person, key)
    extras = bool(guess.weight or guess.none or guess.recipe.available)
    with st.expander('Weights, availability, "none of these"', extras):
        weight = _pick("Weight column", names, guess.weight, key)
        available = _pick("Availability column", names, guess.recipe.available, key)
        none = _none(guess.none, key)
    recipe = replace(guess.recipe, available=available)
    return Roles(tuple(set_id), item or "", chosen, person, weight, none, recipe=recipe)


def _wide(opened: Files, guess: Roles, key: str) -> Roles:
    table = opened.tables[0].frame
    found = guess.recipe.layout.options if isinstance(guess.recipe.layout, Wide) else ()
    options = st.multiselect(
        "Options",
        found,
        found,
        key=f"{key}options",
        accept_new_options=True,
        placeholder="Type each, as in the column names",
    )
    attributes = wide_names.find_columns(table.columns, options)
    left, right = st.columns(2)
    with left:
        chosen = _pick(
            "Chosen column", {**dict.fromkeys(table.columns), **attributes}, guess.chosen, key
        )
    with right:
        person = _pick("Person column", table.columns, guess.person, key)
    asked = st.container()
    with st.expander('Set ids, weights, availability, "none of these"', bool(guess.none)):
        set_id = st.multiselect("Set column", table.columns, key=f"{key}set", placeholder="By row")
        weight = _pick("Weight column", table.columns, guess.weight, key)
        usual = next(filter(wide_names.AVAILABILITY.fullmatch, attributes), None)
        available = _pick("Availability columns", attributes, usual, f"{key}{usual}")
        none = _none(guess.none, key)
    with asked:
        picks = remembered("picks", (key, chosen), partial(wide.picks_in, table, chosen))
        codes = _codes(picks, [*dict.fromkeys([*options, *filter(None, [none])])], f"{key}{chosen}")
    recipe = replace(guess.recipe, layout=Wide(tuple(options), codes), available=available)
    return Roles(tuple(set_id), "", chosen, person, weight, none, recipe=recipe)


def _codes(picks: list[str], options: list[str], key: str) -> dict[str, str | None]:
    """If any pick is not an option's name, all are shown: 0, 1, 2 may well mean 1, 2, 3."""
    named = {pick: wide_names.option_for(pick, options) for pick in picks}
    if all(named.values()) or len(picks) > MOST_CODES or not options:
        return {}
    codes: dict[str, str | None] = {}
    meanings = [*options, NO_ANSWER]
    for place, pick in enumerate(picks):
        if place % 2 == 0:
            row = st.columns(2)
        meaning = row[place % 2].selectbox(
            markdown(f"Code {pick} means"),
            meanings,
            meanings.index(option) if (option := named[pick]) else None,
            key=f"{key}code{place}",
            placeholder="Choose",
        )
        if meaning is not None:
            codes[pick] = None if meaning == NO_ANSWER else meaning
    return codes


def _survey(opened: Files, guess: Roles, key: str) -> Roles:
    frames = [table.frame for table in opened.tables]
    names = [*dict.fromkeys(name for frame in frames for name in frame.columns)]
    version = guess.recipe.layout.version if isinstance(guess.recipe.layout, Survey) else None
    left, right = st.columns(2)
    with left:
        version = _pick("Version column", names, version, key)
        item = _pick("Concept column", names, guess.item, key)
    with right:
        task = _pick("Task column", names, next(iter(guess.set_id), None), key)
        person = _pick("Respondent column", names, guess.person, key)
    design = [name for frame in frames if item in frame for name in frame.columns]
    levels = [name for name in dict.fromkeys(design) if name not in (version, task, item)]
    amounts = st.multiselect(
        "Amounts, not level codes", levels, key=f"{key}amounts", placeholder="All are codes"
    )
    stems = [stem for frame in frames if item not in frame for stem in survey.families(frame)]
    answers = _pick("Answer columns start with", stems, None, key) if len(stems) > 1 else None
    with st.expander('Weights, availability, "none of these"', bool(guess.weight)):
        weight = _pick("Weight column", names, guess.weight, key)
        available = _pick("Availability column", levels, None, key)
        none = _none(None, key)
    layout = Survey(version, answers, tuple(amounts))
    recipe = replace(guess.recipe, layout=layout, available=available)
    return Roles((task,) if task else (), item or "", None, person, weight, none, recipe=recipe)
