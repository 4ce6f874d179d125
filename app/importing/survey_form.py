"""The roles of a design and its answers, as Sawtooth writes them."""

from dataclasses import replace
from functools import partial

import pandas as pd
import streamlit as st

from app.importing import fields
from app.importing.code_form import with_codes
from app.importing.upload import Files
from app.widgets.downloads import download
from sda_core.analysis.export import to_csv
from sda_core.choices.layouts import levels, respondents, survey_answers
from sda_core.choices.recipes.recipe import Recipe, Survey
from sda_core.choices.recipes.roles import Roles


def survey_roles(opened: Files, guess: Roles, key: str) -> Roles:
    frames = [table.frame for table in opened.tables if not levels.is_table(table.frame)]
    names = [*dict.fromkeys(name for frame in frames for name in frame.columns)]
    version = guess.recipe.layout.version if isinstance(guess.recipe.layout, Survey) else None
    left, right = st.columns(2)
    with left:
        version = fields.one("Version column", names, version, f"{key}version")
        item = fields.one("Concept column", names, guess.item, f"{key}item")
    with right:
        task = fields.one("Task column", names, next(iter(guess.set_id), None), f"{key}task")
        person = fields.one("Respondent column", names, guess.person, f"{key}person")
    design = next((frame for frame in frames if item in frame), pd.DataFrame())
    answers = next((frame for frame in frames if item not in frame), pd.DataFrame())
    attributes = [name for name in design.columns if name not in (version, task, item)]
    has_levels = len(frames) < len(opened.tables)
    amounts = _amounts(design, attributes, has_levels, key)
    stems = respondents.families(answers)
    stem = None
    if len(stems) > 1:
        label = "Answer columns start with"
        stem = fields.one(label, stems, None, f"{key}stem", placeholder="From the file")
    would_buy = []
    if given := survey_answers.follow_up_answers(answers):
        usual = survey_answers.usual_yes(given)
        meaning = "The answers to a dual-response question that mean yes."
        would_buy = fields.several("Would really buy", given, usual, f"{key}buys", help=meaning)
    asked = st.container()
    with st.expander('Weights, availability, "none of these"', bool(guess.weight)):
        weight, frequency = fields.weighting(names, guess.weight, key)
        available = fields.one("Availability column", attributes, None, f"{key}offered")
        none = fields.none_label(None, key)
    layout = Survey(version, stem, tuple(amounts), would_buy=tuple(would_buy))
    recipe = Recipe(layout=layout, available=available)
    roles = Roles((task,) if task else (), item or "", None, person, weight, none, recipe=recipe)
    with asked:
        return with_codes(opened, replace(roles, frequency=frequency), key)


def _amounts(design: pd.DataFrame, attributes: list[str], has_levels: bool, key: str) -> list[str]:
    amounts = fields.several(
        "Amounts, not level codes",
        attributes,
        levels.measured(design, attributes),
        f"{key}amounts",
        placeholder="Those with values in the table of levels" if has_levels else "All are codes",
    )
    if not has_levels and len(blank := levels.blank_table(design, attributes)):
        st.caption(
            "To give the level numbers names or values, fill in this table and upload it too."
        )
        download("Table of levels", partial(to_csv, blank), "levels.csv")
    return amounts
