"""A set being edited by rules. Every edit is checked, returns a new draft, and can be undone."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, Self

import pandas as pd

from sda_core.analysis import edits
from sda_core.analysis.scenarios import differences, rules
from sda_core.analysis.scenarios.scenario import Change, Launch, Rule, Withdraw
from sda_core.choices.menus import Menus
from sda_core.errors import SdaError
from sda_core.model.choice_model import ChoiceModel, Choices
from sda_core.wording import no_such

MOST_OPTIONS = 500


@dataclass(frozen=True, eq=False)
class Draft:
    """`original` and `current` are the one set, before and after the edits.

    Attributes:
        set_id, origin: The set as the data has it, whatever has been kept or renamed since.
        data_names: The name that each of its options has there, by the name that it has now.
    """

    model: ChoiceModel
    original: Menus
    current: Menus
    set_id: str | None
    origin: Menus
    data_names: dict[str, str]
    previous: Self | None = None

    @classmethod
    def start(cls, model: ChoiceModel, one_set: Choices | None = None) -> Self:
        """Begin with a real set, or with nothing."""
        columns = list(model.columns.by_name)
        if one_set is None:
            menus = Menus.of(pd.DataFrame(columns=columns), [])
            return cls(model, menus, menus, None, menus, {})
        data = model.read(one_set)
        if len(data) != 1:
            raise SdaError(f"What if edits one set, and this table has {len(data):,}.")
        menus = _within_the_limit(edits.editable(model, data))
        menus = replace(menus, table=menus.table[columns])
        names = {name: name for name in menus.option}
        return cls(model, menus, menus, data.set_names()[0], menus, names)

    @cached_property
    def before(self) -> pd.DataFrame:
        """A row per option, indexed by its name, and a column for each that the model reads."""
        return _by_name(self.original)

    @cached_property
    def after(self) -> pd.DataFrame:
        """The same, after the edits."""
        return _by_name(self.current)

    @property
    def options(self) -> list[str]:
        """The names of the options now in the set, without "none of these"."""
        return self.current.option[~self.current.is_none].tolist()

    @property
    def names(self) -> list[str]:
        """Those of the options that are in the set, or were."""
        return list(dict.fromkeys([*self.original.option, *self.current.option]))

    @property
    def edited(self) -> bool:
        return not self.after.equals(self.before)

    @cached_property
    def untouched(self) -> pd.Index:
        """The options that are in both sets, with the same attributes and the same chooser."""
        stayed = self.before.index.intersection(self.after.index)
        before, after = self.before.loc[stayed], self.after.loc[stayed]
        return stayed[((before == after) | (before.isna() & after.isna())).all(axis=1)]

    @property
    def rules(self) -> tuple[Rule, ...]:
        """Every edit since the data's set, for a `Scenario`. Options go by their names there."""
        if not self.options:
            return ()
        columns, origin = self.model.columns, _by_name(self.origin)
        edited = self.after if self.origin else self.after.loc[self.options]
        # A new option may have taken the name that a renamed one has in the data.
        edited = edited.rename({name: f"{name} (new)" for name in origin.index} | self.data_names)
        chooser = _first_option(self.origin or _typical(self.model, ""))
        return (
            *differences.changes(
                columns.context, chooser, _first_option(self.current), by_amount=True
            ),
            *differences.between(columns.attributes, origin, edited, by_amount=True),
        )

    def apply(self, *given: Rule) -> Self:
        """Make these edits, as one step. They are the rules that a `Scenario` has."""
        menus = self.current
        for rule in given:
            menus = _within_the_limit(rules.after(self.model, menus, [rule]))
        return self._then(menus)

    def change(self, option: str, values: Mapping[str, Any]) -> Self:
        """Give one option new values. An attribute of the chooser changes for the whole set."""
        return self.apply(*(Change(name, "to", to, (option,)) for name, to in values.items()))

    def add(
        self,
        name: str | None = None,
        values: Mapping[str, Any] | None = None,
        like: str | None = None,
    ) -> Self:
        """Add a copy of the option `like`, or else a typical option, with any new `values`."""
        if name is None:
            name = edits.unused(f"{like} copy" if like else "new option", self.names)
        name = rules.new_name(self.model, name, self.after.index)
        if like is not None:
            grown = self.apply(Launch(name, like))
        elif self.options:
            amounts = [amount.name for amount in self.model.columns.amounts]
            medians = self.after.loc[self.options, amounts].median().dropna()
            grown = self.apply(Launch(name, self.options[0], dict(medians)))
        else:
            grown = self._then(_typical(self.model, name))
        return self._then(grown.change(name, values or {}).current)

    def remove(self, option: str) -> Self:
        return self.apply(Withdraw((option,)))

    def rename(self, option: str, name: object) -> Self:
        """A new name for the same option. Its shares do not move."""
        self._check_present(option)
        new = rules.new_name(self.model, name, set(self.names) - {option})
        original = self.original.renamed(self.original.named(option), new)
        current = self.current.renamed(self.current.named(option), new)
        status_quo = self.model.encoding.active_status_quo
        if status_quo and (status_quo.rows(current) != status_quo.rows(self.current)).any():
            raise SdaError(f'The status quo goes by name, so "{option}" cannot become "{new}".')
        names = {now: known for now, known in self.data_names.items() if now not in (option, new)}
        if option in self.data_names:
            names[new] = self.data_names[option]
        return replace(self, original=original, current=current, data_names=names, previous=self)

    def undo(self) -> Self:
        return self.previous or self

    def reset(self) -> Self:
        """Back to the starting set. This can be undone too."""
        return self._then(self.original)

    def restart(self, one_set: Choices | None = None) -> Self:
        """Begin again with another set, or with nothing. This can be undone too."""
        return replace(self.start(self.model, one_set), previous=self)

    def keep(self) -> Self:
        """Make the edited set the one that later edits are compared with."""
        return replace(self, original=self.current, previous=self)

    def _then(self, menus: Menus) -> Self:
        return replace(self, current=menus, previous=self)

    def _check_present(self, option: str) -> None:
        if option == self.model.roles.none:
            raise SdaError(f'"{option}" means none of these, so it has no attributes to edit.')
        if option not in self.options:
            raise SdaError(no_such("option", option, self.options))


def _typical(model: ChoiceModel, name: str) -> Menus:
    """A set of one option before one chooser, both typical of the training data."""
    none, columns = model.roles.none, model.columns.by_name
    row = {column: edits.typical(attribute) for column, attribute in columns.items()}
    names = [name] if none is None else [name, none]
    return Menus.of(pd.DataFrame([row] * len(names), names), [len(names)], none)


def _within_the_limit(menus: Menus) -> Menus:
    if len(menus.table) > MOST_OPTIONS:
        raise SdaError(f"What if edits sets of at most {MOST_OPTIONS} options.")
    return menus


def _first_option(menus: Menus) -> differences.Row:
    return menus.table[~menus.is_none].iloc[0].to_dict()


def _by_name(menus: Menus) -> pd.DataFrame:
    return menus.table.set_axis(pd.Index(menus.option).rename(None))
