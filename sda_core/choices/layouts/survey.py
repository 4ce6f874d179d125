"""A survey's design (version, task, concept, levels) and its answers (a column per task)."""

import re
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import replace

import numpy as np
import pandas as pd

from sda_core.choices import limits
from sda_core.choices.recipes.recipe import Survey
from sda_core.choices.recipes.roles import Roles
from sda_core.choices.values import cells, tidy
from sda_core.errors import DataError, caution
from sda_core.wording import counted, listed, no_such, quoted

NONE = "none"
_NUMBERED = re.compile(r"(.*?)(\d{1,6})")
_PERSON = re.compile(r"(sys.?)?resp(ondent)?.?(id|num|no|number)?|id|person|participant", re.I)


def is_long(tables: list[pd.DataFrame], roles: Roles) -> bool:
    return len(tables) == 1 and all(name in tables[0] for name in [*roles.set_id, roles.item])


def named(word: str, names: Iterable[str]) -> str | None:
    """The column called `word`, or else the only one with it in its name."""
    names = list(names)
    near = [name for name in names if cells.fold(word) in cells.fold(name)]
    return cells.match(word, names) or (near[0] if len(near) == 1 else None)


def person_in(answers: pd.DataFrame) -> str | None:
    return next(filter(_PERSON.fullmatch, answers.columns), None)


def families(answers: pd.DataFrame) -> dict[str, dict[str, str]]:
    """Columns that differ only in a final number, by what they share and then by that number."""
    found: dict[str, dict[str, str]] = defaultdict(dict)
    for parts in filter(None, map(_NUMBERED.fullmatch, answers.columns)):
        found[parts[1]][str(int(parts[2]))] = parts[0]
    return found


def to_long(tables: list[pd.DataFrame], roles: Roles, layout: Survey) -> tuple[pd.DataFrame, Roles]:
    """A set per respondent and task. The design alone gives a set per version and task."""
    design, answers = _tell_apart(tables, roles)
    concept = _column(design, roles.item or None, "concept")
    task = _column(design, roles.set_id[-1] if roles.set_id else None, "task")
    version = (
        _column(design, layout.version, "") if layout.version else named("version", design.columns)
    )
    keys = [*filter(None, [version]), task]
    design = design.assign(**{name: cells.texts(tidy.as_labels(design[name])) for name in keys})
    if len(odd := np.flatnonzero(design[concept].isna() | np.isnan(cells.numbers(design[task])))):
        raise DataError(
            f"Data row {listed(odd + 1)} of the design lacks a task's number or a concept. Fill"
            " them in, or delete the row if it holds units or notes."
        )
    design[concept] = cells.texts(tidy.as_labels(design[concept]))
    levels = [name for name in design.columns if name not in (*keys, concept, *layout.amounts)]
    if unknown := [name for name in layout.amounts if name not in design]:
        raise DataError(no_such("column", unknown[0], design.columns))
    codes = [name for name in levels if name in (roles.features or levels)]
    roles = replace(roles, item=concept, categories=(*dict.fromkeys([*roles.categories, *codes]),))
    if answers is None:
        if not (roles.chosen and layout.answers):
            raise DataError("A survey comes as two files. Give the design and the answers.")
        return _with_none(design, keys, roles), replace(roles, set_id=tuple(keys), person=None)

    person = roles.person or person_in(answers)
    layout = replace(layout, version=version, numbered=layout.numbered or person is None)
    person = person or tidy.unused_name("respondent", [*design, *answers])
    if layout.numbered:
        caution("No column names the respondent, so each row of answers counts as one.")
        answers = answers.assign(**{person: np.arange(1, len(answers) + 1)})
    layout = replace(layout, answers=_family(answers, set(design[task].dropna()), layout))
    chosen = roles.chosen or tidy.unused_name("chosen", [*design, *answers])
    if chosen in design or chosen in answers:
        raise DataError(f'A survey has its picks in a column per task, not in "{chosen}".')
    roles = replace(roles, set_id=(person, task), person=person, chosen=chosen)
    picks = _picks(answers, design, keys, roles, layout)
    return _joined(design, picks, keys, replace(roles, recipe=replace(roles.recipe, layout=layout)))


def _tell_apart(
    tables: list[pd.DataFrame], roles: Roles
) -> tuple[pd.DataFrame, pd.DataFrame | None]:
    concept = roles.item or "concept"
    designs = [n for n, table in enumerate(tables) if named(concept, table.columns)]
    if len(tables) > 2 or len(designs) != 1:
        raise DataError(
            f'A survey comes as two files: the design, which alone has a "{concept}" column, and'
            " the answers. Give both, and name the design's concept column as the item."
        )
    return tables[designs[0]], tables[1 - designs[0]] if len(tables) == 2 else None


def _column(table: pd.DataFrame, given: str | None, usual: str) -> str:
    found = cells.match(given, table.columns) if given else named(usual, table.columns)
    if found is None:
        raise DataError(no_such("column", given or usual, table.columns))
    return found


def _family(answers: pd.DataFrame, tasks: set[str], layout: Survey) -> str:
    found = families(answers)
    if layout.answers is not None:
        if (stem := cells.match(layout.answers, found)) is None:
            raise DataError(no_such("run of answer columns", layout.answers, found))
        return stem
    fitting = [stem for stem, numbers in found.items() if tasks <= set(numbers)]
    if len(fitting) != 1:
        raise DataError(
            f"The answers need one run of columns numbered like the tasks ({listed(sorted(tasks))})"
            f" and have {len(fitting)}. Set the answers option to what their names start with:"
            f" {quoted(found, 12) or 'no name ends in a number'}."
        )
    return fitting[0]


def _picks(
    answers: pd.DataFrame, design: pd.DataFrame, keys: list[str], roles: Roles, layout: Survey
) -> pd.DataFrame:
    """A row per answered task, with what is known of the respondent."""
    columns = families(answers)[str(layout.answers)]
    about = answers.drop(columns=list(columns.values())).reset_index(drop=True)
    if layout.version:
        own = named(layout.version, about.columns) or _column(about, None, "version")
        about[layout.version] = cells.texts(tidy.as_labels(about.pop(own)))
    if both := [name for name in about.columns if name in design and name != layout.version]:
        raise DataError(f"The design and the answers both have {quoted(both)}. Rename one.")
    limits.check_shape("the answers", rows=len(about) * len(columns))
    by_task = [
        about.assign(**{keys[-1]: task}).assign(**{str(roles.chosen): _answer(answers[name])})
        for task, name in columns.items()
    ]
    picks = pd.concat(by_task).sort_index(kind="stable")
    blank = picks[str(roles.chosen)].isna()
    if blank.any():
        caution(f"Left out {counted(int(blank.sum()), 'unanswered task')}.")
    return picks[~blank].reset_index(drop=True)


def _answer(column: pd.Series) -> pd.Series:
    answered = column.mask(cells.missing(column))
    return cells.texts(answered).str.removesuffix(".0").reset_index(drop=True)


def _joined(
    design: pd.DataFrame, picks: pd.DataFrame, keys: list[str], roles: Roles
) -> tuple[pd.DataFrame, Roles]:
    chosen = str(roles.chosen)
    numbers = design[keys].assign(**{chosen: cells.numbers(design[roles.item])})
    last = numbers.groupby(keys)[chosen].agg(["max", "size"])
    shown = last.reindex(picks.set_index(keys).index)
    if (absent := shown["size"].isna().to_numpy()).any():
        pairs = picks.loc[absent, keys].fillna("blank").drop_duplicates().agg("/".join, axis=1)
        raise DataError(
            f"The design has no {'/'.join(keys)} {listed(pairs)}, which the answers use. Check"
            " that the two files come from the same survey."
        )
    limits.check_shape("the survey", rows=int(shown["size"].sum()))
    declined = cells.numbers(picks[chosen]) == shown["max"].to_numpy() + 1
    if declined.any() and roles.none is None:
        roles = replace(roles, none=NONE)
        caution(
            f'{counted(int(declined.sum()), "answer")} one past the last concept are read as "none'
            ' of these", which joins every task.'
        )
    picks[chosen] = picks[chosen].mask(declined, roles.none)
    long = picks.merge(_with_none(design, keys, roles), on=keys)
    long[chosen] = (long[chosen] == long[roles.item]).astype(int)
    long = long.assign(**{name: tidy.as_labels(long[name]) for name in (keys[-1], roles.item)})
    return long.drop(columns=keys[:-1]), roles


def _with_none(design: pd.DataFrame, keys: list[str], roles: Roles) -> pd.DataFrame:
    if roles.none is None or cells.is_label(design[roles.item], roles.none).any():
        return design
    nones = design[keys].drop_duplicates().assign(**{roles.item: roles.none})
    if roles.recipe.available in design:
        nones[str(roles.recipe.available)] = "1"
    return pd.concat([design, nones], ignore_index=True)
