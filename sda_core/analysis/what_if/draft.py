"""A set being edited. Every edit is checked, returns a new draft, and can be undone."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import count
from typing import Self

import numpy as np
import pandas as pd

from sda_core.analysis import edits
from sda_core.choices.menus import Menus
from sda_core.errors import SdaError
from sda_core.model.choice_model import ChoiceModel, Choices
from sda_core.wording import no_such

MOST_OPTIONS = 500


@dataclass(frozen=True, eq=False)
class Origin:
    """A set as the data has it. `names` gives the data's name for each of its options' own."""

    set_id: str
    table: pd.DataFrame
    names: dict[str, str]

    def renamed(self, option: str, new: str) -> Self:
        names = {own: known for own, known in self.names.items() if own not in (option, new)}
        if option in self.names:
            names[new] = self.names[option]
        return replace(self, names=names)


@dataclass(frozen=True, eq=False)
class Draft:
    """`original` and `current` are the one set, before and after the edits.

    `origin` is the real set that it began as, if any, whatever has been kept or renamed since.
    """

    model: ChoiceModel
    original: Menus
    current: Menus
    previous: Self | None = None
    origin: Origin | None = field(default=None, kw_only=True)

    @classmethod
    def start(cls, model: ChoiceModel, one_set: Choices | None = None) -> Self:
        """Begin with a real set, or with nothing."""
        columns = list(model.columns.by_name)
        if one_set is None:
            menus = Menus.of(pd.DataFrame(columns=columns), [])
            return cls(model, menus, menus)
        data = model.read(one_set)
        if len(data) != 1:
            raise SdaError(f"What if edits one set, and this table has {len(data):,}.")
        if len(data.table) > MOST_OPTIONS:
            raise SdaError(f"What if edits sets of at most {MOST_OPTIONS} options.")
        menus = edits.editable(model, data)
        menus = replace(menus, table=menus.table[columns])
        origin = Origin(data.set_names()[0], _by_name(menus), {name: name for name in menus.option})
        return cls(model, menus, menus, origin=origin)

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
    def edited(self) -> bool:
        return not self.after.equals(self.before)

    def change(self, option: str, values: Mapping[str, object]) -> Self:
        """Give one option new values. An attribute of the chooser changes for the whole set."""
        self._check_present(option)
        return self._then(self._changed(self.current, option, values))

    def add(
        self,
        name: str | None = None,
        values: Mapping[str, object] | None = None,
        like: str | None = None,
    ) -> Self:
        """Add a copy of the option `like`, or else a typical option, with any new `values`."""
        if len(self.after) >= MOST_OPTIONS:
            raise SdaError(f"A set can have at most {MOST_OPTIONS} options here.")
        name = self._unused(f"{like} copy" if like else "new option") if name is None else name
        name = self._checked_name(name, self.after.index)
        grown = self._with_typical(name) if like is None else self._with_copy(like, name)
        return self._then(self._changed(grown, name, values or {}))

    def remove(self, option: str) -> Self:
        if option not in self.after.index:
            raise SdaError(no_such("option", option, self.after.index))
        if self.options == [option]:
            raise SdaError(f'"{option}" is the last option. Add another before you remove it.')
        return self._then(self.current.take(~self.current.named(option)))

    def rename(self, option: str, name: object) -> Self:
        """A new name for the same option. Its shares do not move."""
        self._check_present(option)
        new = self._checked_name(name, self.after.index.union(self.before.index).drop(option))
        original = self.original.renamed(self.original.named(option), new)
        current = self.current.renamed(self.current.named(option), new)
        origin = self.origin and self.origin.renamed(option, new)
        return replace(self, original=original, current=current, previous=self, origin=origin)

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

    def _changed(self, menus: Menus, option: str, values: Mapping[str, object]) -> Menus:
        for name, cell in values.items():
            value = edits.checked(edits.attribute_named(self.model, name), cell)
            rows = ~menus.is_none if edits.of_the_chooser(self.model, name) else menus.named(option)
            menus = edits.with_values(self.model, menus, name, rows, value)
        return menus

    def _check_present(self, option: str) -> None:
        if option == self.model.roles.none:
            raise SdaError(f'"{option}" means none of these, so it has no attributes to edit.')
        if option not in self.options:
            raise SdaError(no_such("option", option, self.options))

    def _with_copy(self, option: str, name: str) -> Menus:
        self._check_present(option)
        return self.current.with_copies(np.flatnonzero(self.current.named(option)), name)

    def _with_typical(self, name: str) -> Menus:
        """Midway among the set's options, or typical of the training data if it has none."""
        columns, none = self.model.columns, self.model.roles.none
        if not self.options:
            row = {own: edits.typical(attribute) for own, attribute in columns.by_name.items()}
            names = [name] if none is None else [name, none]
            return Menus.of(pd.DataFrame([row] * len(names), names), [len(names)], none)
        grown = self._with_copy(self.options[0], name)
        for amount in columns.amounts:
            middle = self.after[amount.name][self.options].median()
            grown = grown.with_values(amount.name, grown.named(name), middle)
        return grown

    def _unused(self, stem: str) -> str:
        names = (stem if number == 1 else f"{stem} {number}" for number in count(1))
        return next(n for n in names if n not in self.after.index and n not in self.before.index)

    def _checked_name(self, name: object, taken: Iterable[str]) -> str:
        text = "" if name is None else str(name).strip()
        if not text:
            raise SdaError("An option's name cannot be blank.")
        if text in taken or text == self.model.roles.none:
            raise SdaError(f'There is already an option called "{text}". Choose another name.')
        return text


def _by_name(menus: Menus) -> pd.DataFrame:
    return menus.table.set_axis(pd.Index(menus.option).rename(None))
