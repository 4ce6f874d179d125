"""Rules, outcomes and price curves, in words."""

import pandas as pd

from sda_core.analysis import edits
from sda_core.analysis.extrapolation import BEYOND
from sda_core.analysis.scenarios.scenario import (
    Change,
    How,
    Launch,
    Rule,
    Scenario,
    Where,
    Withdraw,
)
from sda_core.choices.values.placeholders import are_placeholders
from sda_core.model.choice_model import ChoiceModel
from sda_core.wording import amount, interval, joined, percent, signed_points, with_interval

NOT_CAUSE = (
    "A fit to observed choices is not proof of cause: these predictions assume that nothing"
    " outside the table drove both the attributes and the choices."
)
_LIMITS = {
    "data": " That is where the data ends, not a peak.",
    "range": " That is the edge of the range, not a peak.",
}


def spoken(model: ChoiceModel, name: str, by: str | None = None) -> str:
    """An option, or a level of `by`: `train`, `brand 1`. A bare number would read as a figure."""
    if name == model.roles.none:
        return "“none of these”" if are_placeholders([name]) else name
    if by not in (None, model.roles.item):
        return f"{by} {name}"
    return f"{model.roles.item} {name}" if name.isdigit() else name


def cell(model: ChoiceModel, column: str, value: object) -> str:
    """With yes and no for 1 and 0, where the model reads them so."""
    return edits.shown(edits.worded(model.columns.by_name.get(column), value))


def values(model: ChoiceModel, launch: Launch) -> str:
    return joined(f"{name} {cell(model, name, value)}" for name, value in launch.values.items())


def rule(model: ChoiceModel, rule: Rule) -> str:
    conditions = [_condition(model, each) for each in rule.where]
    where = f", where {joined(conditions)}" if conditions else ""
    if isinstance(rule, Launch):
        like = f", like {rule.like}" if rule.like else ""
        details = f", with {values(model, rule)}" if rule.values else ""
        return f"Launch {rule.name}{like}{details}{where}"
    options = joined(rule.options) if rule.options else "every option"
    if isinstance(rule, Withdraw):
        return f"Withdraw {options}{where}"
    subject = f"{rule.attribute} of {options}"
    if rule.how == "to" or isinstance(rule.value, str):
        return f"Set {subject} to {cell(model, rule.attribute, rule.value)}{where}"
    size = f"{abs(rule.value):g}{'%' if rule.how == 'percent' else ''}"
    return f"{'Raise' if rule.value >= 0 else 'Lower'} {subject} by {size}{where}"


def _condition(model: ChoiceModel, where: Where) -> str:
    levels = [cell(model, where.column, level) for level in where.one_of]
    tests = [" or ".join(levels)] if levels else []
    tests += [f"at least {where.at_least:g}"] if where.at_least is not None else []
    tests += [f"at most {where.at_most:g}"] if where.at_most is not None else []
    return f"{where.column} is {' and '.join(tests) or 'anything'}"


def outcome(model: ChoiceModel, scenario: Scenario, row: pd.Series, is_beyond: bool) -> str:
    """`row` is one option's, from the table of shares."""
    subject, before = spoken(model, str(row.name), scenario.by), percent(row["before"])
    if not scenario.rules:
        ends = interval(row["before_low"], row["before_high"], percent)
        return f"As things stand, {subject} leads with {before} of all choices{ends}."
    sentence = (
        f"The share of {subject} goes from {before} to {percent(row['after'])}:"
        f" {signed_points(row['change'])} points"
        f"{interval(row['change_low'], row['change_high'], signed_points)}."
    )
    return f"{sentence} {BEYOND}" if is_beyond else sentence


def revenue(model: ChoiceModel, scenario: Scenario, total: pd.Series) -> str:
    before, change = (
        with_interval(*total[[stage, f"{stage}_low", f"{stage}_high"]].round(9))
        for stage in ("before", "change")
    )
    unit = model.roles.units.get(edits.own_column(model, str(scenario.price)))
    start = f"Revenue per choice, over all options{f' and in {unit}' if unit else ''},"
    if not scenario.rules:
        return f"{start} is {before}."
    return (
        f"{start} goes from {amount(total['before'])} to {amount(total['after'])}: a change of"
        f" {change}."
    )


def best_price(
    option: str,
    measure: str,
    how: How,
    setting: tuple[float, float, float],
    row: pd.Series,
    limit: str | None,
) -> str:
    """`setting` comes with the ends of its interval, and `row` is the curve's there."""
    style = "{:+.0f}%".format if how == "percent" else amount
    where = style(setting[0]) if limit else with_interval(*setting, style)
    earned = with_interval(row["profit"], row["profit_low"], row["profit_high"])
    sentence = f"For {option}, {measure} is highest at {where}, where it is {earned}."
    sentence += _LIMITS[limit] if limit else ""
    return f"{sentence} {BEYOND}" if row["beyond"] else sentence


def dearer_gains(cost: str | None) -> list[str]:
    """The caution for a cost that wins share, if there is one."""
    caution = (
        f"Under this model, more {cost} wins share. Real choosers seldom do that, so check for"
        " something that the table lacks, or train with less declared as better."
    )
    return [caution] if cost else []


def percentages(model: ChoiceModel, scenario: Scenario) -> list[str]:
    """A caution for each percentage of a transform."""
    return [
        f'A percentage of "{rule.attribute}" is not a percentage of "{column}". To change'
        f' "{column}" itself by {rule.value}%, name it in the rule.'
        for rule in scenario.rules
        if isinstance(rule, Change) and rule.how == "percent"
        if (column := edits.own_column(model, rule.attribute)) != rule.attribute
    ]
