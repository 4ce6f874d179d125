"""The rules that turn one table of options into another."""

from collections.abc import Iterable, Iterator, Mapping
from typing import Any

import pandas as pd

from sda_core.analysis import edits
from sda_core.analysis.scenarios.scenario import Change, Launch, Rule, Withdraw
from sda_core.choices.encoding.attributes import Amount, Attribute
from sda_core.choices.values import cells

Row = Mapping[Any, Any]


def between(
    attributes: Iterable[Attribute], before: pd.DataFrame, after: pd.DataFrame, *, by_amount: bool
) -> list[Rule]:
    """Both tables are indexed by the options' names.

    `by_amount` states each number's change as a difference, which means something in other sets.
    """
    attributes, old = list(attributes), before.to_dict("index")
    rules: list[Rule] = []
    for name, row in after.to_dict("index").items():
        if name in old:
            rules += changes(attributes, old[name], row, (str(name),), by_amount=by_amount)
        else:
            values = {each.name: _cell(each, row[each.name]) for each in attributes}
            rules.append(Launch(str(name), values=values))
    gone = tuple(name for name in before.index if name not in after.index)
    return [*rules, Withdraw(gone)] if gone else rules


def changes(
    attributes: Iterable[Attribute],
    before: Row,
    after: Row,
    options: tuple[str, ...] = (),
    *,
    by_amount: bool,
) -> Iterator[Change]:
    for attribute in attributes:
        old, new = (_cell(attribute, row[attribute.name]) for row in (before, after))
        if old == new:
            continue
        is_a_step = by_amount and not edits.is_yes_or_no(attribute)
        if is_a_step and isinstance(old, float) and isinstance(new, float):
            yield Change(attribute.name, "amount", round(new - old, 10), options)
        else:
            yield Change(attribute.name, "to", new, options)


def _cell(attribute: Attribute, value: Any) -> edits.Cell:
    """As a rule holds it. A model that never saw an amount missing reads a blank as its mean."""
    if not isinstance(attribute, Amount):
        return cells.label(value)
    if pd.isna(value):
        return "" if attribute.flags_missing else attribute.mean
    return float(value)
