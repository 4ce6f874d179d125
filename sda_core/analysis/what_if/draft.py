"""A set being edited. Every edit is checked, returns a new draft, and can be undone."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from itertools import count
from typing import Self

import pandas as pd

from sda_core.analysis import edits
from sda_core.analysis.edits import OPTION
from sda_core.errors import SdaError
from sda_core.model.choice_model import ChoiceModel, Choices
from sda_core.wording import no_such

MOST_OPTIONS = 500


@dataclass(frozen=True, eq=False)
class Draft:
    """`before` and `after` have a row per option, indexed by its name, and a column per feature."""

    model: ChoiceModel
    before: pd.DataFrame
    after: pd.DataFrame
    previous: Self | None = None

    @classmethod
    def start(cls, model: ChoiceModel, one_set: Choices | None = None) -> Self:
        """Begin with a real set, or with nothing."""
        if one_set is None:
            options = pd.DataFrame(columns=[*model.roles.features])
        else:
            data = model.read(one_set)
            if len(data) != 1:
                raise SdaError(f"What if edits one set, and this table has {len(data):,}.")
            if len(data.table) > MOST_OPTIONS:
                raise SdaError(f"What if edits sets of at most {MOST_OPTIONS} options.")
            options = edits.editable(data, model.roles).set_index(OPTION)
        options = options.rename_axis(None)
        return cls(model, options, options)

    @property
    def options(self) -> list[str]:
        """The names of the options now in the set, without "none of these"."""
        return [name for name in self.after.index if name != self.model.roles.none]

    @property
    def edited(self) -> bool:
        return not self.after.equals(self.before)

    def change(self, option: str, values: Mapping[str, object]) -> Self:
        """Give one option new values. An attribute of the chooser changes for the whole set."""
        self._check_present(option)
        after, context = self.after.copy(), self.model.encoding.context
        for name, cell in values.items():
            attribute = self.model.encoding.attribute(name)
            rows = self.options if attribute in context else [option]
            after.loc[rows, name] = edits.checked(attribute, cell)
        return self._then(after)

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
        row = self._typical_row() if like is None else self._row(like)
        after = (
            pd.concat([self.after, row.set_axis([name])])
            if len(self.after)
            else row.set_axis([name])
        )
        none = self.model.roles.none
        if none is not None and not len(self.after):
            after = pd.concat([after, row.set_axis([none])])
        return self._then(replace(self, after=after).change(name, values or {}).after)

    def remove(self, option: str) -> Self:
        if option not in self.after.index:
            raise SdaError(no_such("option", option, self.after.index))
        if self.options == [option]:
            raise SdaError(f'"{option}" is the last option. Add another before you remove it.')
        return self._then(self.after.drop(index=option))

    def rename(self, option: str, name: object) -> Self:
        """A new name for the same option. Its shares do not move."""
        self._check_present(option)
        others = self.after.index.union(self.before.index).drop(option)
        names = {option: self._checked_name(name, others)}
        before, after = self.before.rename(index=names), self.after.rename(index=names)
        return replace(self, before=before, after=after, previous=self)

    def undo(self) -> Self:
        return self.previous or self

    def reset(self) -> Self:
        """Back to the starting set. This can be undone too."""
        return self._then(self.before)

    def keep(self) -> Self:
        """Make the edited set the one that later edits are compared with."""
        return replace(self, before=self.after, previous=self)

    def _then(self, after: pd.DataFrame) -> Self:
        return replace(self, after=after, previous=self)

    def _check_present(self, option: str) -> None:
        if option == self.model.roles.none:
            raise SdaError(f'"{option}" means none of these, so it has no attributes to edit.')
        if option not in self.options:
            raise SdaError(no_such("option", option, self.options))

    def _row(self, option: str) -> pd.DataFrame:
        self._check_present(option)
        return self.after.loc[[option]]

    def _typical_row(self) -> pd.DataFrame:
        """Midway among the set's options, or typical of the training data if it has none."""
        encoding, roles = self.model.encoding, self.model.roles
        if self.options:
            middle = self.after.loc[self.options, [a.name for a in encoding.amounts]].median()
            return self._row(self.options[0]).assign(
                **{str(name): value for name, value in middle.items()}
            )
        unused = {name: "" if name in roles.categories else 0.0 for name in roles.features}
        used = {a.name: edits.typical(a) for a in (*encoding.attributes, *encoding.context)}
        return pd.DataFrame([unused | used])

    def _unused(self, stem: str) -> str:
        names = (stem if number == 1 else f"{stem} {number}" for number in count(1))
        return next(n for n in names if n not in self.after.index and n not in self.before.index)

    def _checked_name(self, name: object, taken: pd.Index) -> str:
        text = "" if name is None else str(name).strip()
        if not text:
            raise SdaError("An option's name cannot be blank.")
        if text in taken or text == self.model.roles.none:
            raise SdaError(f'There is already an option called "{text}". Choose another name.')
        return text
