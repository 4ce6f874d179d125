"""Reading a clean table again, in corrected roles, when its file is no longer at hand."""

from collections.abc import Collection, Iterator
from dataclasses import replace
from datetime import date

from sda_core.choices.cleaning.cautions import cautions
from sda_core.choices.cleaning.inspection import Inspection, inspect
from sda_core.choices.cleaning.marks import has_own_marks
from sda_core.choices.cleaning.problem import Problem
from sda_core.choices.data import ChoiceData
from sda_core.choices.read import names, wanted
from sda_core.choices.recipes.roles import Roles
from sda_core.choices.sources.tables import Table, open_tables

_REMEDY = "The kept table no longer shows what was there. To change that, upload the file again."


def kept_tables(data: ChoiceData) -> list[Table]:
    return open_tables(data.whole_table, data.roles.recipe.file)


def kept_roles(data: ChoiceData) -> Roles:
    """The roles that read the clean table, which has been filtered and has plain marks."""
    recipe = data.roles.recipe.unfiltered()
    pick = None if has_own_marks(data.roles) else recipe.pick
    return replace(data.roles, recipe=replace(recipe, pick=pick))


def correct(data: ChoiceData, roles: Roles, listed: Collection[str] | None = None) -> Inspection:
    """`roles` are the `kept_roles`, with changes. What the first reading did stays in the notes,
    and in the recipe for the next file.
    """
    if lost := tuple(Problem(fault, _REMEDY) for fault in _beyond_recall(data.roles, roles)):
        return Inspection(None, lost)
    found = inspect(kept_tables(data), roles, listed)
    if found.data is None:
        return found
    first, now = data.roles.recipe, found.data.roles.recipe
    excluded = {
        column: [*names(first.exclude.get(column, ())), *names(now.exclude.get(column, ()))]
        for column in first.exclude | now.exclude
    }
    recipe = replace(
        now,
        only=first.only | now.only,
        exclude=wanted(excluded),
        available=now.available or first.available,
        pick=now.pick or (first.pick if roles.chosen == data.roles.chosen else None),
        verbatim=first.verbatim,
    )
    # Warnings are about the table as it is, so they are found afresh.
    outdated = {own.message for own in cautions(data)} if data.roles.chosen else set()
    story = [note for note in data.notes if note not in outdated]
    if story:
        story.append(f"That was before the correction of {date.today():%d %b %Y}.")
    return replace(
        found,
        data=found.data.with_roles(replace(found.data.roles, recipe=recipe)),
        changes=(*story, *(note for note in found.changes if note not in story)),
    )


def _beyond_recall(before: Roles, after: Roles) -> Iterator[str]:
    """The changes that would need cells or rows which the first reading did away with."""
    first, now = before.recipe, after.recipe
    for column, codes in first.missing.items():
        if column in after.kept and not set(codes) <= set(now.missing.get(column, ())):
            yield f'The codes for a missing "{column}" were blanked.'
    if not set(first.repairs) <= set(now.repairs):
        yield "The accepted repairs were made."
    if (most := first.max_set_size) and (now.max_set_size or most + 1) > most:
        yield f"Sets of more than {most} options were left out."
    if first.pick and now.pick and has_own_marks(before) and after.chosen == before.chosen:
        yield f'"{first.pick}" was read as marking the pick.'
    if first.adds_none and after.none != before.none:
        yield f'"{before.none}" was added to every set.'
    if first.available and now.available:
        yield f'Options were left out by "{first.available}".'
    for column in first.only.keys() & now.only.keys():
        yield f'Rows were kept by "{column}".'
