"""What each rule does to some sets: a market's, one that is being edited, or a shelf."""

from collections.abc import Container, Iterable, Sequence
from dataclasses import replace

import numpy as np
import pandas as pd

from sda_core.analysis import edits
from sda_core.analysis.scenarios import sentences
from sda_core.analysis.scenarios.scenario import Change, Launch, Rule, Where, Withdraw
from sda_core.choices import limits
from sda_core.choices.encoding.attributes import Amount
from sda_core.choices.menus import Menus
from sda_core.choices.values import cells
from sda_core.choices.values.cells import Flags
from sda_core.errors import SdaError
from sda_core.model.choice_model import ChoiceModel
from sda_core.wording import counted, no_such, quoted


def after(model: ChoiceModel, menus: Menus, rules: Iterable[Rule]) -> Menus:
    rules = list(rules)
    _check_size(menus, rules)
    # Launched rows wait here until a rule needs them, so that the table is not copied for each.
    launched: dict[str, Menus] = {}
    for number, rule in enumerate(rules, 1):
        if launched and _needs_every_row(menus, launched, rule):
            menus, launched = _joined(menus, launched), {}
        try:
            match rule:
                case Change():
                    menus = _change(model, menus, rule)
                case Withdraw():
                    menus = _withdraw(model, menus, rule)
                case Launch():
                    launched[cells.label(rule.name)] = _launch(model, menus, launched, rule)
        except SdaError as error:
            if len(rules) == 1:
                raise
            raise SdaError(f"Rule {number} ({sentences.rule(model, rule)}): {error}") from error
    return _joined(menus, launched) if launched else menus


def narrowed(model: ChoiceModel, menus: Menus, rules: Iterable[Rule]) -> list[Rule | None]:
    """Each rule without the options that these sets lack, or None if it matches nothing here."""
    kept: list[Rule | None] = []
    for rule in rules:
        named = rule.options if not isinstance(rule, Launch) else (rule.like,) if rule.like else ()
        present = tuple(name for name in named if menus.named(cells.label(name)).any())
        rows = _matches(model, menus, present, rule.where)
        if isinstance(rule, Change):
            rows = rows & ~menus.is_none
        if (named and not present) or not rows.any():
            kept.append(None)
        else:
            narrower = rule if isinstance(rule, Launch) else replace(rule, options=present)
            kept.append(narrower)
            menus = after(model, menus, [narrower])
    return kept


def new_name(model: ChoiceModel, name: object, taken: Container[str]) -> str:
    """For an option that is launched or renamed."""
    label = "" if name is None else cells.label(name)
    if not label:
        raise SdaError("An option's name cannot be blank.")
    if label in taken or label == model.roles.none:
        raise SdaError(f'There is already an option called "{label}". Choose another name.')
    return label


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
    rows = _matches(model, menus, wanted, where)
    if not rows.any():
        raise SdaError("No option in any set matches this. Loosen its conditions.")
    return rows


def _matches(
    model: ChoiceModel, menus: Menus, options: Sequence[str], where: Iterable[Where]
) -> Flags:
    rows = menus.named(*map(cells.label, options)) if options else ~menus.is_none
    for condition in where:
        rows = rows & _meets(model, menus, condition)
    return rows


def _meets(model: ChoiceModel, menus: Menus, condition: Where) -> Flags:
    values, known = (
        column(model, menus, condition.column),
        model.columns.by_name.get(condition.column),
    )
    rows = np.ones(len(values), dtype=bool)
    if condition.one_of:
        wanted = condition.one_of
        if isinstance(known, Amount) and known.is_yes_or_no:
            wanted = tuple(edits.checked(known, cell) for cell in wanted)
        rows &= edits.labels(values).isin(map(cells.label, wanted)).to_numpy()
    if condition.at_least is not None:
        rows &= cells.numbers(values) >= condition.at_least
    if condition.at_most is not None:
        rows &= cells.numbers(values) <= condition.at_most
    return rows


def _change(model: ChoiceModel, menus: Menus, rule: Change) -> Menus:
    name = edits.attribute_named(model, rule.attribute).name
    rows = matching(model, menus, rule.options, rule.where) & ~menus.is_none
    if not rows.any():
        raise SdaError('"None of these" has no attributes to edit.')
    if edits.of_the_chooser(model, name):
        rows = np.isin(menus.set_of_row, menus.set_of_row[rows])
    return changed(model, menus, rule, rows)


def changed(model: ChoiceModel, menus: Menus, rule: Change, rows: Flags) -> Menus:
    """The rule's change, made in these rows whatever it would match."""
    name, attribute = rule.attribute, edits.attribute_named(model, rule.attribute)
    if rule.how == "to":
        value = edits.value_for(model, attribute, rule.value)
        return edits.with_values(model, menus, name, rows, value)
    if not isinstance(attribute, Amount) or rule.how not in ("amount", "percent"):
        raise SdaError(
            'A number changes by an "amount" or a "percent", and a category "to" a level.'
        )
    size, now = float(edits.checked(attribute, rule.value)), column(model, menus, name).to_numpy()
    moved = now + size if rule.how == "amount" else now * (1 + size / 100)
    return edits.with_values(model, menus, name, rows, moved)


def _withdraw(model: ChoiceModel, menus: Menus, rule: Withdraw) -> Menus:
    stays = ~matching(model, menus, rule.options, rule.where)
    if len(menus) == 1 and not (stays & ~menus.is_none).any():
        last = menus.option[~menus.is_none].iloc[-1]
        raise SdaError(f'"{last}" is the last option. Add another before you remove it.')
    if emptied := int((menus.per_set(stays) == 0).sum()):
        raise SdaError(f"That would leave {counted(emptied, 'set')} with no option at all.")
    return menus.take(stays)


def _launch(model: ChoiceModel, menus: Menus, launched: dict[str, Menus], rule: Launch) -> Menus:
    """The new option's rows alone."""
    name = new_name(model, rule.name, {*launched, *menus.option.unique()})
    attributes = [attribute.name for attribute in model.columns.attributes]
    given = {edits.own_column(model, key): key for key in rule.values}
    if unknown := [key for source, key in given.items() if source not in attributes]:
        raise SdaError(no_such("attribute of an option called", unknown[0], attributes))
    if rule.like is None and (lacking := [key for key in attributes if key not in given]):
        raise SdaError(f"Give it {quoted(lacking)}, or name an option that it is like.")
    if rule.like is not None and rule.like == model.roles.none:
        raise SdaError('"None of these" has no attributes to copy.')
    source = launched.get(cells.label(rule.like), menus) if rule.like else menus
    matches = np.flatnonzero(matching(model, source, [rule.like] if rule.like else [], rule.where))
    _, first_in_its_set = np.unique(source.set_of_row[matches], return_index=True)
    every = np.ones(len(first_in_its_set), dtype=bool)
    new = source.take(matches[first_in_its_set]).renamed(every, name)
    for key, cell in rule.values.items():
        new = changed(model, new, Change(key, "to", cell), every)
    return new


def _needs_every_row(menus: Menus, launched: dict[str, Menus], rule: Rule) -> bool:
    if not isinstance(rule, Launch):
        return True
    if not rule.like:
        return bool(rule.where)
    # For an unknown name, the error lists every option.
    like = cells.label(rule.like)
    return like not in launched and not menus.named(like).any()


def _joined(menus: Menus, launched: dict[str, Menus]) -> Menus:
    parts = [menus, *launched.values()]
    return replace(
        menus,
        table=pd.concat([part.table for part in parts], ignore_index=True),
        set_of_row=np.concatenate([part.set_of_row for part in parts]),
        option=pd.concat([part.option for part in parts], ignore_index=True),
        is_none=np.concatenate([part.is_none for part in parts]),
    )


def _check_size(menus: Menus, rules: list[Rule]) -> None:
    if len(rules) > limits.RULES:
        raise SdaError(
            f"The scenario has {len(rules):,} rules, and the limit is {limits.RULES:,}. One rule"
            " can name many options."
        )
    launches = sum(isinstance(rule, Launch) for rule in rules)
    most = max(limits.LAUNCHED_ROWS, len(menus.table))
    if launches * len(menus) > most:
        raise SdaError(
            f"{counted(launches, 'launch', 'launches')} in {counted(len(menus), 'set')} could add"
            f" more than the limit of {most:,} rows. Launch fewer options, or use fewer sets."
        )
