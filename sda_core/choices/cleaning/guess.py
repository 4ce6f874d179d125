"""A first guess at a file's layout and roles, for the user to correct. Codes are never guessed."""

import re
from collections.abc import Iterable
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from sda_core.choices.cleaning import features
from sda_core.choices.data import ChoiceData
from sda_core.choices.layouts import survey, wide, wide_names
from sda_core.choices.layouts.reshape import to_long
from sda_core.choices.recipes.papers import PAPERS
from sda_core.choices.recipes.recipe import Counts, Long, Recipe, Survey, Wide
from sda_core.choices.recipes.roles import Roles
from sda_core.choices.sources.tables import Table
from sda_core.choices.values import cells
from sda_core.choices.values.cells import Floats, Ints
from sda_core.errors import collecting_cautions

_ROWS, _COLUMNS = 100_000, 40
# More labels than this are usually serial numbers, not names that people respond to.
_NAMED_OPTIONS = 12
_ID = r"([ ._]?(id|no|num|number|name))?"
_WORDS = {
    "chosen": r"(is.?)?(chosen|choice|chose|pick(ed)?|selected|click(ed)?|booked|bought|y)(.bool)?",
    "count": r"counts?|n|(n|times).?(chosen|picked)|sales|sold|votes|choosers",
    "set": r"((choice.?)?(set|task|situation)|case|chid|obs|search|srch|session|question|trip|visit"
    rf"|scenario|market|query){_ID}",
    "item": rf"(item|alt|alternative|option|concept|product|mode|offer|profile|prop){_ID}",
    "person": rf"id|(person|user|resp|respondent|customer|participant|subject|household){_ID}",
    "weight": r"((sampl(e|ing)|survey|case).?)?weights|(sampl(e|ing)|survey|case).?weight|wgt|wt",
    "none": r"none( of (these|the above))?|no.?(choice|purchase)|opt.?out|neither",
}


@dataclass(frozen=True)
class Candidates:
    """The long table's spare columns. `item` is `named` if its labels seem to mean something."""

    columns: tuple[str, ...]
    bookkeeping: tuple[str, ...]
    codes: tuple[str, ...]
    coded_by_layout: tuple[str, ...]
    item: str
    named: bool


def guess_features(tables: list[Table], roles: Roles) -> Candidates:
    with collecting_cautions():
        table, roles = to_long(tables, roles)
    useful, bookkeeping = features.sensible(table, roles)
    codes = [name for name in useful if re.search(r"[ ._]id$", name, re.I)]
    codes = [name for name in codes if name not in roles.categories]
    labels = cells.levels(table[roles.item].iloc[:_ROWS])[1] if roles.item in table else []
    named = 1 < len(labels) <= _NAMED_OPTIONS and not any(text[-1:].isdigit() for text in labels)
    columns = (*useful, *bookkeeping)
    return Candidates(columns, (*bookkeeping,), (*codes,), roles.categories, roles.item, named)


def guess_paper(tables: list[Table]) -> str | None:
    """The paper's dataset that these files are, going by their columns."""
    names = [{cells.fold(name) for name in table.frame.columns} for table in tables]
    for key, paper in PAPERS.items():
        if any(found.issuperset(map(cells.fold, paper.signature)) for found in names):
            return key
    return None


def guess_roles(tables: list[Table], layout: str | None = None) -> Roles:
    """With no `layout`, that is guessed too. A role that nothing suggests is left empty."""
    frames = [table.frame.iloc[:_ROWS] for table in tables]
    if layout == "survey" or (layout is None and len(frames) > 1):
        return _survey(frames)
    table = frames[0]
    chosen = _named("chosen", table)
    if layout == "counts" or (layout is None and not chosen and _named("count", table)):
        roles = _long(table, _named("count", table) or chosen, marked=False)
        return replace(roles, recipe=replace(roles.recipe, layout=Counts()))
    roles = _long(table, chosen, marked=True)
    picks = wide.picks_in(table, chosen)[:_COLUMNS]
    options = wide_names.find_options([name for name in table.columns if name != chosen], picks)
    if layout == "wide" or (layout is None and options and not _has_sets(table, roles)):
        recipe = Recipe(layout=Wide(tuple(options)))
        person, weight = _named("person", table), _named("weight", table)
        return Roles((), "", chosen, person, weight, _named("none", picks), recipe=recipe)
    return roles


def _named(role: str, names: Iterable[object]) -> str | None:
    return next((str(name) for name in names if _sounds_like(role, str(name))), None)


def _sounds_like(role: str, name: str) -> bool:
    return bool(re.fullmatch(_WORDS[role], name, re.I))


def _survey(frames: list[pd.DataFrame]) -> Roles:
    design = next((frame for frame in frames if survey.named("concept", frame.columns)), frames[0])
    answers = next((frame for frame in frames if frame is not design), design.iloc[:, :0])
    return Roles(
        set_id=(*filter(None, [survey.named("task", design.columns) or _named("set", design)]),),
        item=survey.named("concept", design.columns) or _named("item", design) or "",
        person=survey.person_in(answers),
        weight=_named("weight", answers),
        recipe=Recipe(layout=Survey(survey.named("version", design.columns))),
    )


def _long(table: pd.DataFrame, chosen: str | None, marked: bool) -> Roles:
    likely = [name for name in table if any(_sounds_like(role, str(name)) for role in _WORDS)]
    names = list(dict.fromkeys([*likely, *table.columns[:_COLUMNS]]))
    codes = {str(name): pd.factorize(table[name], use_na_sentinel=False)[0] for name in names}
    person = _named("person", codes)
    if marked and chosen is None:
        chosen = _marks_one_per_set(table, codes)
    codes.pop(str(chosen), None)
    picks = cells.marks(table[chosen]) if chosen and marked else np.zeros(len(table))
    set_id = _set_columns(codes, person, picks)
    if not set_id:
        return Roles((), "", chosen)
    sets = _combined(codes, set_id)
    others = {name: codes[name] for name in codes if name not in set_id}
    item = _item_column(table, others, sets)
    if person and (set_id == (person,) or _distinct(sets, codes[person]) > sets.max() + 1):
        person = None
    none = _named("none", cells.levels(table[item])[1]) if item else None
    available = next(filter(wide_names.AVAILABILITY.fullmatch, others), None)
    if available and np.isnan(cells.marks(table[available])).any():
        available = None
    recipe = Recipe(layout=Long(), available=available)
    return Roles(set_id, item, chosen, person, _named("weight", others), none, recipe=recipe)


def _marks_one_per_set(table: pd.DataFrame, codes: dict[str, Ints]) -> str | None:
    for name in (name for name in codes if codes[name].max(initial=0) == 1):
        picks = cells.marks(table[name])
        if any(_one_pick_share(sets, picks) > 0.9 for sets in codes.values()):
            return name
    return None


def _set_columns(codes: dict[str, Ints], person: str | None, picks: Floats) -> tuple[str, ...]:
    """The column, alone or with the person, whose groups have one pick each."""
    singles: list[tuple[str, ...]] = [(name,) for name in codes]
    pairs = [(person, name) for name in codes if person and name != person]
    item = _named("item", codes)

    def merit(columns: tuple[str, ...]) -> tuple[float, ...]:
        sets = _combined(codes, columns)
        share = _one_pick_share(sets, picks)
        grouped = sets.max() + 1 < len(sets)
        distinct = bool(item) and _distinct(sets, codes[str(item)]) > 0.9 * len(sets)
        named = _sounds_like("set", columns[-1])
        return (round(share, 1) if share > 0.4 else 0, grouped and named, grouped and distinct)

    if not len(picks) or not codes:
        return ()
    best = max([*singles, *pairs], key=merit)
    return best if any(merit(best)) else ()


def _item_column(table: pd.DataFrame, codes: dict[str, Ints], sets: Ints) -> str:
    """A column that differs within each set: by its name, or else the one with fewest labels."""
    distinct = [name for name in codes if _distinct(sets, codes[name]) > 0.9 * len(sets)]
    wordy = [name for name in distinct if cells.words(table[name].head(50)).any()]
    fewest = min(wordy or distinct, key=lambda name: codes[name].max(), default="")
    return _named("item", distinct) or _named("item", codes) or fewest


def _has_sets(table: pd.DataFrame, roles: Roles) -> bool:
    """Whether the long reading holds: sets of several rows that agree on one pick."""
    if not (roles.set_id and roles.item and roles.chosen):
        return False
    sets = ChoiceData.group(table, roles).set_of_row
    picked = cells.texts(table[roles.chosen]) == cells.texts(table[roles.item])
    ways = (cells.marks(table[roles.chosen]), np.asarray(picked, dtype=float))
    return any(_one_pick_share(sets, picks) > 0.7 for picks in ways)


def _combined(codes: dict[str, Ints], columns: tuple[str, ...]) -> Ints:
    first, last = codes[columns[0]], codes[columns[-1]]
    return first if len(columns) == 1 else pd.factorize(first * (last.max() + 1) + last)[0]


def _distinct(first: Ints, second: Ints) -> int:
    return len(pd.unique(first * (second.max() + 1) + second))


def _one_pick_share(sets: Ints, picks: Floats) -> float:
    return float(((np.bincount(sets, picks) == 1) & (np.bincount(sets) > 1)).mean())
