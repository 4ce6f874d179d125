"""What people chose, wherever the data holds a given set."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from sda_core.analysis import edits
from sda_core.analysis.inference.observed import hashes, observed_shares
from sda_core.choices.menus import Menus
from sda_core.model.choice_model import ChoiceModel, Choices

FEW = 10


@dataclass(frozen=True, eq=False)
class Observed:
    """`shares` has `observed`, `low` and `high` by option, from so many `choices`.

    With `of_any_chooser`, they are also from people whose attributes differ from this chooser's.
    """

    shares: pd.DataFrame
    choices: int
    of_any_chooser: bool

    @property
    def are_few(self) -> bool:
        """Whether they are so few that their intervals would say nothing."""
        return self.choices < FEW


class Observations:
    """Sets are alike if their options are, in any order and under any names.

    So must their condition and named references be, since those are part of what was offered.
    """

    def __init__(self, model: ChoiceModel, choices: Choices) -> None:
        encoding, self._data = model.encoding, model.read(choices).first_choices()
        self._columns = [
            each.name for each in (*model.columns.attributes, *encoding.reference_columns)
        ]
        self._columns += [encoding.condition] if encoding.condition else []
        self._traits = [each.name for each in encoding.traits if each.name not in self._columns]
        self._menus = edits.editable(model, self._data)
        self._options, self._sets = hashes(self._menus, self._columns)

    def of(self, menus: Menus) -> Observed | None:
        """None if nobody chose from this one set."""
        if self._data.roles.chosen is None or not len(menus):
            return None
        options, (menu,) = hashes(menus, self._columns)
        is_alike = (self._sets == menu) & (self._data.weights > 0)
        if not is_alike.any():
            return None
        alike, rows = self._data.select(is_alike), is_alike[self._data.set_of_row]
        kinds, kind_of_option, twins = np.unique(options, return_inverse=True, return_counts=True)
        by_kind = observed_shares(alike, np.searchsorted(kinds, self._options[rows]))
        # Twins cannot be told apart, so they share what either won.
        shares = by_kind[["observed", "low", "high"]].div(twins, axis=0).iloc[kind_of_option]
        choosers = [
            own.table[self._traits][~own.is_none] for own in (self._menus.take(rows), menus)
        ]
        return Observed(
            shares.set_axis(menus.option.tolist()),
            choices=round(alike.frequencies.sum()),
            of_any_chooser=bool((pd.concat(choosers).nunique(dropna=False) > 1).any()),
        )
