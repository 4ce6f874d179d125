"""Wide tables in which the options rotate among places on the screen, and a pick names a place."""

import re
from collections.abc import Sequence

import numpy as np
import pandas as pd

from sda_core.choices.layouts import picks
from sda_core.choices.layouts.wide_names import GAP
from sda_core.choices.recipes.recipe import Wide
from sda_core.choices.values import cells
from sda_core.errors import DataError
from sda_core.wording import listed, no_such, quoted

_SAMPLED_ROWS = 200


def likely_slots(table: pd.DataFrame, options: Sequence[str], besides: set[str]) -> list[str]:
    """Columns that between them name every option once in each row."""
    sample, wanted = table.head(_SAMPLED_ROWS), sorted(map(cells.fold, options))
    found = [
        name
        for name in table.columns
        if name not in besides and sorted(map(cells.fold, picks.distinct([sample[name]]))) == wanted
    ]
    if len(found) != len(options) or len(found) < 2:
        return []
    return found if (sample[found].dropna().nunique(axis=1) == len(found)).all() else []


def places(table: pd.DataFrame, layout: Wide) -> pd.DataFrame:
    """Each option's slot, with a column per option."""
    if attribute := cells.match(layout.slots[0], layout.columns):
        by_option = layout.columns[attribute]
        return pd.DataFrame({own: picks.as_texts(table[by_option[own]]) for own in by_option})
    if absent := [name for name in layout.slots if name not in table]:
        raise DataError(*(no_such("column", name, table.columns) for name in absent))
    found = pd.DataFrame(None, table.index, list(layout.options), dtype="str")
    for slot in layout.slots:
        shown = picks.distinct([table[slot]])
        meant = picks.meanings(shown, layout.options, {}, None)
        if unknown := [label for label in shown if label not in meant]:
            raise DataError(
                f'The slot "{slot}" holds {quoted(unknown)}, and should name the option that stood'
                f" there: one of {quoted(layout.options, 12)}."
            )
        standing = picks.as_texts(table[slot]).map(meant)
        for option in layout.options:
            if (twice := (standing == option) & found[option].notna()).any():
                rows = listed(np.asarray(table.index[twice]) + 1)
                raise DataError(f'"{option}" stands in two slots in data row {rows}. Correct it.')
            found[option] = found[option].mask(standing == option, slot)
    return found


def slot_for(pick: str, slots: Sequence[str]) -> str | None:
    """As for an option, and "left" also names the slot left_item."""
    wordy = [slot for slot in slots if cells.match(pick, re.split(GAP, slot))]
    return picks.option_for(pick, slots) or (wordy[0] if len(wordy) == 1 else None)
