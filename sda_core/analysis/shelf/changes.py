"""How one line-up differs from another, in words."""

import pandas as pd

from sda_core.analysis import edits
from sda_core.analysis.shelf.products import attributes_of
from sda_core.choices.values import cells
from sda_core.model.choice_model import ChoiceModel
from sda_core.wording import joined


def changes(model: ChoiceModel, before: pd.DataFrame, after: pd.DataFrame) -> list[str]:
    """Each as an order: `add Mini with price 99 and zoom 2`, `leave off Max`."""
    old, new = (written(model, table).to_dict("index") for table in (before, after))
    found = []
    for name, values in new.items():
        if name not in old:
            found.append(f"add {name} with {joined(f'{own} {at}' for own, at in values.items())}")
        elif moved := [own for own in values if values[own] != old[name][own]]:
            steps = (f"{own} from {old[name][own]} to {values[own]}" for own in moved)
            found.append(f"change {name}'s {joined(steps)}")
    return found + [f"leave off {name}" for name in old if name not in new]


def sentence(steps: list[str]) -> str:
    text = "; ".join(steps)
    return f"{text[:1].upper()}{text[1:]}."


def written(model: ChoiceModel, products: pd.DataFrame) -> pd.DataFrame:
    """Their attributes, as text."""
    return edits.worded_table(model, products[list(attributes_of(model))]).map(shown)


def shown(cell: object) -> str:
    if isinstance(cell, float):
        return "(blank)" if cell != cell else f"{cell:.10g}"
    return cells.label(cell) or "(blank)"
