"""A survey's design: a row per version, task and concept, with a level of each attribute."""

from collections.abc import Iterable
from dataclasses import replace

import numpy as np
import pandas as pd

from sda_core.choices.layouts import levels, picks
from sda_core.choices.recipes.recipe import Survey
from sda_core.choices.recipes.roles import Roles
from sda_core.choices.values import cells, tidy
from sda_core.errors import DataError, caution
from sda_core.wording import listed, no_such, quoted

_ROW_NUMBERS = ("Unnamed: 0", "rownames")


def named(word: str, names: Iterable[str]) -> str | None:
    """The column called `word`, or else the only one with it in its name."""
    names = list(names)
    near = [name for name in names if cells.fold(word) in cells.fold(name)]
    return cells.match(word, names) or (near[0] if len(near) == 1 else None)


def column(table: pd.DataFrame, given: str | None, usual: str) -> str:
    found = cells.match(given, table.columns) if given else named(usual, table.columns)
    if found is None:
        raise DataError(no_such("column", given or usual, table.columns))
    return found


def prepared(
    design: pd.DataFrame, roles: Roles, layout: Survey
) -> tuple[pd.DataFrame, Roles, Survey]:
    """With its ids as text and its levels spelt out. The roles identify a set of the design."""
    # R and pandas write row numbers, which would pass for an attribute's levels.
    design = design.drop(
        columns=[n for n in _ROW_NUMBERS if n not in roles.columns], errors="ignore"
    )
    concept = column(design, roles.item or None, "concept")
    given = [name for name in roles.set_id if name in design] or roles.set_id
    task = column(design, given[-1] if given else None, "task")
    version = (
        column(design, layout.version, "") if layout.version else named("version", design.columns)
    )
    keys = [*filter(None, [version]), task]
    design = design.assign(**{name: cells.texts(tidy.as_labels(design[name])) for name in keys})
    if len(odd := np.flatnonzero(design[concept].isna() | np.isnan(cells.numbers(design[task])))):
        raise DataError(
            f"Data row {listed(odd + 1)} of the design lacks a task's number or a concept. Fill"
            " them in, or delete the row if it holds units or notes."
        )
    design[concept] = cells.texts(tidy.as_labels(design[concept]))
    layout = replace(layout, version=version)
    layout = levels.spelt_as_in(
        layout, [name for name in design.columns if name not in (*keys, concept)]
    )
    return levels.spelt_out(design, layout), replace(roles, set_id=(*keys,), item=concept), layout


def with_kinds(design: pd.DataFrame, roles: Roles, layout: Survey) -> tuple[Roles, Survey]:
    """Attributes are categories unless they are said to be amounts, or can be nothing else."""
    own = (*roles.set_id, roles.item, roles.recipe.available, *roles.recipe.leave_out)
    used = [
        name for name in design.columns if name not in own and name in (roles.features or design)
    ]
    unsaid = [name for name in used if name not in (*layout.amounts, *roles.categories)]
    measured = levels.measured(design, unsaid)
    amounts = [name for name in measured if levels.has_fractions(design[name])]
    if whole := [name for name in measured if name not in amounts]:
        caution(
            f"Each number in {quoted(whole)} is read as a category, though they are no level"
            " numbers. If they are real amounts, such as prices, list them as amounts."
        )
    for name in layout.amounts:
        found = picks.distinct([design[name]])
        if (
            name not in layout.levels
            and "0" not in found
            and levels.are_level_numbers(design[name])
        ):
            caution(
                f'"{name}" is read as an amount, but holds the level numbers 1 to {len(found)}. Its'
                " effect is then per level, and not in money or any other unit. To use its real"
                f" values, add {levels.HOW}."
            )
    codes = [name for name in unsaid if name not in amounts]
    categories = (*roles.categories, *codes)
    return replace(roles, categories=categories), replace(
        layout, amounts=(*layout.amounts, *amounts)
    )


def with_none(design: pd.DataFrame, keys: list[str], roles: Roles) -> pd.DataFrame:
    if roles.none is None or cells.is_label(design[roles.item], roles.none).any():
        return design
    nones = design[keys].drop_duplicates().assign(**{roles.item: roles.none})
    if roles.recipe.available in design:
        nones[str(roles.recipe.available)] = "1"
    return pd.concat([design, nones], ignore_index=True)
