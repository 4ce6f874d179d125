"""One set's edits, restated as rules for every set."""

from collections.abc import Iterator

import pandas as pd

from sda_core.analysis.market.scenario import Change, Launch, Rule, Withdraw
from sda_core.analysis.what_if.draft import Draft


def rules_from(draft: Draft) -> tuple[Rule, ...]:
    """Amounts change by the same difference everywhere. Changes to the chooser are left out."""
    attributes = [attribute.name for attribute in draft.model.columns.attributes]
    before, after = draft.before[attributes], draft.after[attributes]
    rules: list[Rule] = []
    for option in draft.options:
        values = after.loc[[option]].iloc[0].dropna()
        if option in before.index:
            rules += _changes(option, before.loc[[option]].iloc[0], values)
        else:
            rules.append(
                Launch(option, values={str(name): value for name, value in values.items()})
            )
    gone = tuple(before.index.difference(after.index))
    return (*rules, Withdraw(gone)) if gone else tuple(rules)


def _changes(option: str, before: pd.Series, after: pd.Series) -> Iterator[Change]:
    for name, value in after[after != before[after.index]].items():
        if isinstance(value, str) or pd.isna(was := before[str(name)]):
            yield Change(str(name), "to", value, (option,))
        else:
            yield Change(str(name), "amount", round(float(value - was), 10), (option,))
