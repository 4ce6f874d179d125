"""What each of a scenario's rules does to a market's sets."""

from collections.abc import Iterable

import numpy as np
import pandas as pd

from sda_core.analysis import edits
from sda_core.analysis.market.scenario import Change, Launch, Rule, Where, Withdraw
from sda_core.choices.encoding.attributes import Amount
from sda_core.choices.menus import Menus
from sda_core.choices.values import cells
from sda_core.choices.values.cells import Flags
from sda_core.errors import SdaError
from sda_core.model.choice_model import ChoiceModel
from sda_core.wording import counted, no_such, quoted


def after(model: ChoiceModel, menus: Menus, rules: Iterable[Rule]) -> Menus:
    for number, rule in enumerate(rules, 1):
        try:
            match rule:
                case Change():
                    menus = _change(model, menus, rule)
                case Withdraw():
                    menus = _withdraw(model, menus, rule)
                case Launch():
                    menus = _launch(model, menus, rule)
        except SdaError as error:
            raise SdaError(f"Rule {number} ({rule}): {error}") from error
    return menus


def column(model: ChoiceModel, menus: Menus, name: str) -> pd.Series:
    """A feature as it now stands, or any other column of the data."""
    if name in menus.table or model.encoding.transform_named(name):
        return model.encoding.values(menus, name)
    if name == model.roles.item:
        return menus.option
    raise SdaError(no_such("column", name, menus.table.columns))


def matching(
    model: ChoiceModel, menus: Menus, options: Iterable[str], where: Iterable[Where] = ()
) -> Flags:
    wanted = [cells.label(name) for name in ([options] if isinstance(options, str) else options)]
    known = menus.option.unique()
    for name in wanted:
        if name not in known:
            raise SdaError(no_such("option", name, known))
    rows = menus.named(*wanted) if wanted else ~menus.is_none
    for condition in where:
        rows = rows & _meets(column(model, menus, condition.column), condition)
    if not rows.any():
        raise SdaError("No option in any set matches this. Loosen its conditions.")
    return rows


def _meets(values: pd.Series, condition: Where) -> Flags:
    rows = np.ones(len(values), dtype=bool)
    if condition.one_of:
        rows &= edits.labels(values).isin(map(cells.label, condition.one_of)).to_numpy()
    if condition.at_least is not None:
        rows &= cells.numbers(values) >= condition.at_least
    if condition.at_most is not None:
        rows &= cells.numbers(values) <= condition.at_most
    return rows


def _change(model: ChoiceModel, menus: Menus, rule: Change) -> Menus:
    name, attribute = rule.attribute, edits.attribute_named(model, rule.attribute)
    rows = matching(model, menus, rule.options, rule.where) & ~menus.is_none
    if not rows.any():
        raise SdaError('"None of these" has no attributes to change.')
    if edits.of_the_chooser(model, name):
        rows = np.isin(menus.set_of_row, menus.set_of_row[rows])
    if rule.how == "to":
        return edits.with_values(model, menus, name, rows, edits.checked(attribute, rule.value))
    if not isinstance(attribute, Amount) or rule.how not in ("amount", "percent"):
        raise SdaError(
            'A number changes by an "amount" or a "percent", and a category "to" a level.'
        )
    size, now = float(edits.checked(attribute, rule.value)), column(model, menus, name).to_numpy()
    moved = now + size if rule.how == "amount" else now * (1 + size / 100)
    return edits.with_values(model, menus, name, rows, moved)


def _withdraw(model: ChoiceModel, menus: Menus, rule: Withdraw) -> Menus:
    stays = ~matching(model, menus, rule.options, rule.where)
    if emptied := int((menus.per_set(stays) == 0).sum()):
        raise SdaError(f"That would leave {counted(emptied, 'set')} with no option at all.")
    return menus.take(stays)


def _launch(model: ChoiceModel, menus: Menus, rule: Launch) -> Menus:
    name, none = rule.name.strip(), model.roles.none
    if not name or name == none or menus.named(name).any():
        raise SdaError("A new option needs a name that no other option has.")
    own = [attribute.name for attribute in model.columns.attributes]
    given = {edits.own_column(model, key): key for key in rule.values}
    if unknown := [key for source, key in given.items() if source not in own]:
        raise SdaError(no_such("attribute of an option called", unknown[0], own))
    if rule.like is None and (lacking := [key for key in own if key not in given]):
        raise SdaError(f"Give it {quoted(lacking)}, or name an option that it is like.")
    if rule.like is not None and rule.like == none:
        raise SdaError('"None of these" has no attributes to copy.')
    matches = np.flatnonzero(matching(model, menus, [rule.like] if rule.like else [], rule.where))
    _, first_in_its_set = np.unique(menus.set_of_row[matches], return_index=True)
    menus = menus.with_copies(matches[first_in_its_set], name)
    for key, cell in rule.values.items():
        value = edits.checked(edits.attribute_named(model, key), cell)
        menus = edits.with_values(model, menus, key, menus.named(name), value)
    return menus
