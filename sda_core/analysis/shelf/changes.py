"""How one line-up differs from another, in words."""

import pandas as pd

from sda_core.choices.values import cells
from sda_core.wording import joined


def changes(before: pd.DataFrame, after: pd.DataFrame, attributes: list[str]) -> list[str]:
    """Each as an order: `add Mini with price 99 and zoom 2`, `leave off Max`."""
    old, new = (table[attributes].map(shown).to_dict("index") for table in (before, after))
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


def shown(cell: object) -> str:
    if isinstance(cell, float):
        return "(blank)" if cell != cell else f"{cell:.10g}"
    return cells.label(cell) or "(blank)"
