"""Which option each row of a wide table picked."""

import re

import numpy as np
import pandas as pd

from sda_core.choices.layouts import picks, slots
from sda_core.choices.recipes.recipe import Codes, Wide
from sda_core.choices.recipes.roles import Roles
from sda_core.choices.values import cells
from sda_core.choices.values.cells import Ints
from sda_core.errors import DataError
from sda_core.wording import quoted

NO_PICK, NO_ANSWER = -1, -2
_NUMBERED = re.compile(r".*\d|[a-z]", re.I)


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
    answered = {pick: meant.get(pick) for pick in picks.distinct([column]) if meant.get(pick, pick)}
    if labels is None and not roles.recipe.settled:
        _check_rotation(table, roles, layout, answered)
    if None in answered.values():
        message = picks.ask_for_codes(f'"{roles.chosen}" holds', answered, answerable)
        if not meant:
            message += " If those are not the options, name them."
        raise picks.UnexplainedPicksError(message, answered, answerable)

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


def _check_rotation(table: pd.DataFrame, roles: Roles, layout: Wide, answered: Codes) -> None:
    """A place that is read as an option gives every rotated row the wrong pick."""
    own = {name for by_option in layout.columns.values() for name in by_option.values()}
    if not (likely := slots.likely_slots(table, layout.options, {*own, str(roles.chosen)})):
        return
    rotating = f"The options change places among {quoted(likely, 12)}"
    places = [pick for pick in answered if slots.slot_for(pick, likely) and not pick.isdigit()]
    if len(places) > 1 and not any(cells.match(pick, layout.options) for pick in places):
        raise DataError(
            f'{rotating}, and "{roles.chosen}" says which place was picked. So name those columns'
            " as the slots, and give no codes for them."
        )
    # "2" and "B" may name a place as well as an option, and "decoy" does not.
    unclear = [
        pick
        for pick, option in answered.items()
        if not cells.match(pick, layout.codes) and (option is None or _NUMBERED.fullmatch(pick))
    ]
    if unclear:
        raise picks.UnexplainedPicksError(
            f'{rotating}. If "{roles.chosen}" says which place was picked, name those columns as'
            f" the slots. If it says which option, give the codes for {quoted(unclear, 12)}.",
            answered | dict.fromkeys(unclear),
            layout.options,
        )
