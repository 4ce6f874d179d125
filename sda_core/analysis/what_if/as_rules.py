"""One set's edits, restated as rules for every set."""

from collections.abc import Iterator

import pandas as pd

from sda_core.analysis import edits
from sda_core.analysis.market.scenario import Change, Launch, Rule, Withdraw
from sda_core.analysis.what_if.draft import Draft
from sda_core.model.choice_model import ChoiceModel
from sda_core.wording import quoted


def rules_from(draft: Draft) -> tuple[Rule, ...]:
    """Every edit since the real set. Amounts change by the same difference everywhere.

    Options go by their names in the data. `differences` says what the rules cannot carry.
    """
    columns, origin, known = draft.model.columns, draft.origin, _known_as(draft)
    attributes = [attribute.name for attribute in columns.attributes]
    traits = [trait.name for trait in columns.context]
    rules: list[Rule] = []
    if origin and draft.options:
        chooser = origin.table.drop(index=draft.model.roles.none or [], errors="ignore")[traits]
        rules += _changes(
            draft.model, (), chooser.iloc[0], _row(draft.after, draft.options[0])[traits]
        )
    for option in draft.options:
        values = _row(draft.after, option)[attributes]
        if origin and option in known:
            rules += _changes(
                draft.model, (known[option],), _row(origin.table, known[option]), values
            )
        else:
            given = {
                own.name: edits.typical(own) if pd.isna(values[own.name]) else values[own.name]
                for own in columns.attributes
            }
            rules.append(Launch(_launched_as(draft, option), values=given))
    gone = tuple(origin.table.index.difference(list(known.values()))) if origin else ()
    return (*rules, Withdraw(gone)) if gone else tuple(rules)


def differences(draft: Draft) -> list[str]:
    """A sentence for each way in which `rules_from` departs from the edited set."""
    columns, known = draft.model.columns, _known_as(draft)
    attributes = [attribute.name for attribute in columns.attributes]
    notes = []
    for option in draft.options:
        name = known.get(option) or _launched_as(draft, option)
        if name != option:
            notes.append(f'"{option}" is called "{name}" in the market.')
        values = _row(draft.after, option)[attributes]
        if option not in known and len(blank := values.index[values.isna()]):
            notes.append(f'"{option}" has no {quoted(blank)}, so it gets a typical value.')
    if draft.origin is None and columns.context:
        notes.append("The made-up chooser is left out: every set keeps its own.")
    return notes


def _known_as(draft: Draft) -> dict[str, str]:
    """The data's name for each option of the real set that is still there."""
    names = draft.origin.names if draft.origin else {}
    return {own: known for own, known in names.items() if own in draft.after.index}


def _launched_as(draft: Draft, option: str) -> str:
    """A new option may have taken the name that a renamed one still has in the data."""
    taken = draft.origin is not None and option in draft.origin.table.index
    return f"{option} (new)" if taken else option


def _row(table: pd.DataFrame, option: str) -> pd.Series:
    return table.loc[[option]].iloc[0]


def _changes(
    model: ChoiceModel, options: tuple[str, ...], before: pd.Series, after: pd.Series
) -> Iterator[Change]:
    after = after.dropna()
    for name, value in after[after != before[after.index]].items():
        was, is_yes_or_no = before[str(name)], edits.is_yes_or_no(model.columns.by_name[str(name)])
        if isinstance(value, str) or is_yes_or_no or pd.isna(was):
            yield Change(str(name), "to", value, options)
        else:
            yield Change(str(name), "amount", round(float(value - was), 10), options)
