"""Every set's options as one editable table, and what each rule does to it."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import Self

import numpy as np
import pandas as pd

from sda_core.analysis import edits
from sda_core.analysis.edits import OPTION
from sda_core.analysis.market.scenario import Change, Launch, Rule, Where, Withdraw
from sda_core.choices.data import ChoiceData
from sda_core.choices.values import cells
from sda_core.choices.values.cells import Flags, Floats, Ints
from sda_core.errors import SdaError
from sda_core.model.choice_model import ChoiceModel
from sda_core.wording import counted, no_such, quoted


@dataclass(frozen=True, eq=False)
class Offers:
    """`origin` is the row of `data` that each row of `table` came from, or was copied from."""

    model: ChoiceModel
    data: ChoiceData
    table: pd.DataFrame
    origin: Ints

    @classmethod
    def of(cls, model: ChoiceModel, data: ChoiceData) -> Self:
        return cls(model, data, edits.editable(data, model.roles), np.arange(len(data.table)))

    @property
    def set_of_row(self) -> Ints:
        return self.data.set_of_row[self.origin]

    @property
    def real(self) -> Flags:
        return (self.table[OPTION] != self.model.roles.none).to_numpy()

    def shares(self, model: ChoiceModel) -> Floats:
        return edits.shares(model, self.table, self.set_of_row)

    def cautions(self, since: Self) -> list[str]:
        """Where these offers go beyond the model's training data, and the earlier ones did not."""
        old, new = (
            list(edits.beyond_training(o.model, o.table, o.set_of_row)) for o in (since, self)
        )
        return [note for note in new if note not in old]

    def column(self, name: str) -> pd.Series:
        """A feature as it now stands, or any other column of the data."""
        if name in self.table:
            return self.table[name]
        if name == self.data.roles.item:
            return self.table[OPTION]
        if name not in self.data.table:
            raise SdaError(no_such("column", name, self.data.table.columns))
        return self.data.table[name].iloc[self.origin].reset_index(drop=True)

    def groups(self, by: str | None) -> pd.Series:
        """Each row's option, or its level of `by`. "None of these" keeps its own name."""
        names = self.table[OPTION]
        return names if by is None else edits.labels(self.column(by)).where(self.real, names)

    def with_values(self, name: str, rows: Flags, values: Floats | pd.Series | edits.Cell) -> Self:
        return replace(self, table=self.table.assign(**{name: self.table[name].mask(rows, values)}))

    def after(self, rules: Iterable[Rule]) -> Self:
        offers = self
        for number, rule in enumerate(rules, 1):
            try:
                offers = offers._apply(rule)
            except SdaError as error:
                raise SdaError(f"Rule {number} ({rule}): {error}") from error
        return offers

    def matching(self, options: Iterable[str], where: Iterable[Where]) -> Flags:
        wanted = [
            cells.label(name) for name in ([options] if isinstance(options, str) else options)
        ]
        known = self.table[OPTION].unique()
        for name in wanted:
            if name not in known:
                raise SdaError(no_such("option", name, known))
        rows = self.table[OPTION].isin(wanted).to_numpy() if wanted else self.real
        for condition in where:
            rows = rows & self._meets(condition)
        if not rows.any():
            raise SdaError("No option in any set matches this. Loosen its conditions.")
        return rows

    def _meets(self, condition: Where) -> Flags:
        column = self.column(condition.column)
        rows = np.ones(len(column), dtype=bool)
        if condition.one_of:
            rows &= edits.labels(column).isin(map(cells.label, condition.one_of)).to_numpy()
        if condition.at_least is not None:
            rows &= cells.numbers(column) >= condition.at_least
        if condition.at_most is not None:
            rows &= cells.numbers(column) <= condition.at_most
        return rows

    def _apply(self, rule: Rule) -> Self:
        match rule:
            case Change():
                return self._change(rule)
            case Withdraw():
                return self._withdraw(rule)
            case Launch():
                return self._launch(rule)

    def _change(self, rule: Change) -> Self:
        attribute = self.model.encoding.attribute(rule.attribute)
        rows = self.matching(rule.options, rule.where) & self.real
        if not rows.any():
            raise SdaError('"None of these" has no attributes to change.')
        if attribute in self.model.encoding.context:
            rows = np.isin(self.set_of_row, self.set_of_row[rows])
        if rule.how == "to":
            return self.with_values(rule.attribute, rows, edits.checked(attribute, rule.value))
        if rule.attribute in self.model.roles.categories or rule.how not in ("amount", "percent"):
            raise SdaError(
                'A number changes by an "amount" or a "percent", and a category "to" a level.'
            )
        size, now = float(edits.checked(attribute, rule.value)), self.table[rule.attribute]
        moved = now + size if rule.how == "amount" else now * (1 + size / 100)
        return self.with_values(rule.attribute, rows, moved)

    def _withdraw(self, rule: Withdraw) -> Self:
        stays = ~self.matching(rule.options, rule.where)
        if emptied := len(self.data) - len(np.unique(self.set_of_row[stays])):
            raise SdaError(f"That would leave {counted(emptied, 'set')} with no option at all.")
        return replace(
            self, table=self.table[stays].reset_index(drop=True), origin=self.origin[stays]
        )

    def _launch(self, rule: Launch) -> Self:
        name, encoding = rule.name.strip(), self.model.encoding
        if not name or name == self.model.roles.none or (self.table[OPTION] == name).any():
            raise SdaError("A new option needs a name that no other option has.")
        own = {attribute.name: attribute for attribute in encoding.attributes}
        if unknown := [key for key in rule.values if key not in own]:
            raise SdaError(no_such("attribute of an option called", unknown[0], own))
        if rule.like is None and (lacking := [key for key in own if key not in rule.values]):
            raise SdaError(f"Give it {quoted(lacking)}, or name an option that it is like.")
        if rule.like is not None and rule.like == self.model.roles.none:
            raise SdaError('"None of these" has no attributes to copy.')
        matches = np.flatnonzero(self.matching([rule.like] if rule.like else [], rule.where))
        sources = matches[np.unique(self.set_of_row[matches], return_index=True)[1]]
        values = {key: edits.checked(own[key], value) for key, value in rule.values.items()}
        copies = self.table.iloc[sources].assign(**{OPTION: name, **values})
        table = pd.concat([self.table, copies], ignore_index=True)
        return replace(self, table=table, origin=np.r_[self.origin, self.origin[sources]])
