"""Stata and SPSS label their codes. A column of picks is often clearer without the labels."""

import numpy as np
import pandas as pd

from sda_core.choices.layouts import survey_answers
from sda_core.choices.recipes.recipe import Long, Qualtrics, Survey, Wide
from sda_core.choices.recipes.roles import Roles
from sda_core.choices.sources.tables import Table
from sda_core.choices.values import cells


def with_coded_picks(table: Table, roles: Roles) -> pd.DataFrame:
    coded = {name: own for name, own in table.codes.items() if _goes_by_code(name, table, roles)}
    return table.frame.assign(**coded) if coded else table.frame


def _goes_by_code(name: str, table: Table, roles: Roles) -> bool:
    recipe, labels = roles.recipe, table.frame[name]
    if isinstance(recipe.layout, Survey):
        return survey_answers.is_answer(name, recipe.layout)
    if isinstance(recipe.layout, Wide | Qualtrics) or not cells.match(name, [roles.chosen or ""]):
        return False
    if not isinstance(recipe.layout, Long):
        return True
    if recipe.pick is not None:
        return not cells.is_label(labels, recipe.pick).any()
    names_items = roles.item in table.frame and labels.isin(table.frame[roles.item]).any()
    understood = names_items or not np.isnan(cells.marks(labels)).any()
    return not understood and not np.isnan(cells.marks(table.codes[name])).any()
