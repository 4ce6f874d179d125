"""Which option each row of a wide table picked."""

import numpy as np
import pandas as pd

from sda_core.choices.layouts import picks, slots
from sda_core.choices.recipes.recipe import Wide
from sda_core.choices.recipes.roles import Roles
from sda_core.choices.values import cells
from sda_core.choices.values.cells import Ints
from sda_core.errors import caution
from sda_core.wording import quoted

NO_PICK, NO_ANSWER = -1, -2


def picked(table: pd.DataFrame, options: list[str], roles: Roles, layout: Wide) -> Ints:
    """Each row's pick, as a place among `options`, of which "none of these" may be one."""
    column = picks.as_texts(table[str(roles.chosen)]).fillna("")
    given = cells.levels(column)[1]
    none = cells.match(roles.none, options) if roles.none else None
    labels = _labels(table, roles, layout)
    named: picks.Namer = picks.option_for
    answerable = list(layout.options)
    if labels is not None and (layout.slots or not _all_named(given, options, roles, layout)):
        answerable = picks.distinct(labels[option] for option in labels)
        named = slots.slot_for if layout.slots else picks.option_for
    else:
        labels = None
    meant = picks.meanings(given, answerable, layout.codes, none, named)
    rotating = _rotating(table, roles, layout) if labels is None else None
    answered = {pick: meant.get(pick) for pick in picks.distinct([column]) if meant.get(pick, pick)}
    if None in answered.values():
        message = picks.ask_for_codes(f'"{roles.chosen}" holds', answered, answerable)
        if rotating:
            message = f"{rotating} If it says which option, give the codes."
        elif not meant:
            message += " If those are not the options, name them."
        raise picks.UnexplainedPicksError(message, answered, answerable)
    if rotating:
        caution(rotating)

    answers = column.map(meant)
    places = np.where(column.isin([pick for pick in meant if not meant[pick]]), NO_ANSWER, NO_PICK)
    for place, option in enumerate(options):
        label = labels[option] if labels is not None and option in labels else option
        places[(answers == label).to_numpy()] = place
    return places


def _labels(table: pd.DataFrame, roles: Roles, layout: Wide) -> pd.DataFrame | None:
    """What else a pick could call each option in each row: its slot, or its own name."""
    if layout.slots:
        return slots.places(table, layout)
    if by_option := layout.columns.get(roles.item):
        return pd.DataFrame({own: picks.as_texts(table[by_option[own]]) for own in by_option})
    return None


def _all_named(given: list[str], options: list[str], roles: Roles, layout: Wide) -> bool:
    """Whether the picks name the options of the column names, or codes say that they do."""
    stated = [meant for meant in layout.codes.values() if meant and meant != roles.none]
    answers = stated or [pick for pick in given if pick not in (*cells.MISSING, roles.none)]
    return sum(picks.option_for(pick, options) is not None for pick in answers) > len(answers) / 2


def _rotating(table: pd.DataFrame, roles: Roles, layout: Wide) -> str | None:
    """Codes would tie each slot to one option, and so give every rotated row the wrong pick."""
    own = {name for by_option in layout.columns.values() for name in by_option.values()}
    if likely := slots.likely_slots(table, layout.options, {*own, str(roles.chosen)}):
        return (
            f'The options change places among {quoted(likely, 12)}. If "{roles.chosen}" says which'
            " place was picked, name those columns as the slots."
        )
    return None
