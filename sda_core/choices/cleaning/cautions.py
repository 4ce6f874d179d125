"""What deserves a warning before a fit, without stopping it."""

from collections import defaultdict
from collections.abc import Collection, Iterator
from dataclasses import dataclass

import numpy as np

from sda_core.choices.cleaning.repeats import repeated_rows
from sda_core.choices.data import ChoiceData, some_sets
from sda_core.choices.encoding.variation import comparable, idle_features
from sda_core.choices.layouts.wide_names import AVAILABILITY
from sda_core.choices.values import cells
from sda_core.choices.values.cells import Floats
from sda_core.choices.values.spelling import looks_numeric, stray_words
from sda_core.wording import counted, quoted

# With fewer sets than this, a column can match every pick by luck.
SETS_TO_SUSPECT_A_LEAK = 20
_LOWEST = -np.finfo(float).max / 4


@dataclass(frozen=True)
class Caution:
    """Any of the other fields is a remedy that would settle it.

    Attributes:
        column: A feature to leave out.
        missing: A column, and the codes in it that mean missing.
        max_levels: How many of a category's levels to keep.
        constants: The item column, to make a feature.
        position: A column to name as the position.
        repair: A repair to accept.
        category: A feature to declare as categories.
        none: An option to name as "none of these".
    """

    message: str
    column: str | None = None
    missing: tuple[str, tuple[float, ...]] | None = None
    max_levels: int | None = None
    constants: str | None = None
    position: str | None = None
    repair: str | None = None
    category: str | None = None
    none: str | None = None


def cautions(data: ChoiceData) -> Iterator[Caution]:
    """For sets that each have one pick. The gravest come first."""
    roles = data.roles
    values = comparable(data)
    idle = idle_features(data, values)
    used = [name for name in roles.features if name not in idle]
    for name in used:
        if how := _leak(data, name, values[name]):
            remedy = "If it was recorded after the choice, leave it out of the attributes."
            yield Caution(f'"{name}" {how}. {remedy}', name)
    for name, message in idle.items():
        yield Caution(message, name)
    for name in roles.categories:
        yield from _spellings(name, cells.levels(data.table[name])[1])
    for name in used:
        yield from _about_feature(data, name, values[name])
    yield from _twins(data, values)
    if (alone := data.sizes == 1).any():
        yield Caution(f"{some_sets(data, alone, 'only one option')} A model learns nothing there.")


def words_among_numbers(data: ChoiceData, declared: Collection[str]) -> Iterator[Caution]:
    """Features that hold mostly numbers, and are categories only because of their other cells."""
    roles = data.roles
    for name in roles.categories:
        column = data.table[name][~data.is_none]
        if name in (*declared, *roles.ids, *roles.recipe.base, roles.position):
            continue
        if looks_numeric(column) and (words := stray_words(column)):
            message = f'"{name}" is read as categories, because it holds {quoted(words, 3)}.'
            if any(map(str.isdigit, "".join(words))):
                yield Caution(message)
            else:
                remedy = 'If that means missing, the repair "not-numbers" makes it an amount.'
                yield Caution(f"{message} {remedy}", repair="not-numbers")


def _about_feature(data: ChoiceData, name: str, values: Floats) -> Iterator[Caution]:
    if missing := int((np.isnan(values) & ~data.is_none).sum()):
        yield Caution(
            f'"{name}" is missing in {counted(missing, "row")}. Those rows take its mean, and being'
            " missing gets an effect of its own."
        )
    if AVAILABILITY.fullmatch(name) and np.isin(values, (0, 1)).all():
        yield Caution(
            f'"{name}" is an attribute. If it says which options were on offer, name it as the'
            " availability column instead."
        )


def _leak(data: ChoiceData, name: str, values: Floats) -> str | None:
    if data.is_counted or (data.sizes > 1).sum() < SETS_TO_SUSPECT_A_LEAK:
        return None
    if (blank := np.isnan(values)).any():
        values = np.where(blank, _LOWEST, values)
    picked, passed = data.contested_rows
    of_picks, of_others = values[picked], values[passed]
    always = "singles out the chosen option in every set"
    if name in data.roles.categories:
        # Labels that hardly recur, such as ids, would differ between picks and others by luck.
        levels_recur = values.max() + 1 < len(data)
        if levels_recur and not np.isin(of_picks, of_others).any():
            return always
    else:
        pick_of_set = np.empty(len(data))
        pick_of_set[data.set_of_row[picked]] = of_picks
        rivals = pick_of_set[data.set_of_row[passed]]
        if (rivals > of_others).all() or (rivals < of_others).all():
            return always
    # A booking follows only some clicks, but never anything else.
    others_agree = (of_others == of_others[0]).all()
    telling = int((of_picks != of_others[0]).sum())
    if others_agree and telling >= SETS_TO_SUSPECT_A_LEAK:
        return f"stands out only on chosen options, in {counted(telling, 'set')}"
    return None


def _spellings(name: str, levels: list[str]) -> Iterator[Caution]:
    alike = defaultdict(list)
    for level in levels:
        alike[cells.fold(level)].append(level)
    if several := [sorted(group) for group in alike.values() if len(group) > 1]:
        yield Caution(
            f'"{name}" has levels that differ only in letter case, spacing or a full stop, such as'
            f" {quoted(min(several))}. They count as one level."
        )


def _twins(data: ChoiceData, values: dict[str, Floats]) -> Iterator[Caution]:
    twins = repeated_rows(data, list(values.values())) & ~data.is_none
    if twins.any():
        affected = data.per_set(twins) > 0
        fault = "options with identical attributes"
        yield Caution(f"{some_sets(data, affected, fault)} Such options get equal shares.")
