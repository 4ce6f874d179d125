"""Finding the sets worth a look, and laying one out dimension by dimension."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from sda_core.analysis.dimensions import sentences
from sda_core.analysis.dimensions.context import context_dependence
from sda_core.choices.data import ChoiceData
from sda_core.choices.values import cells
from sda_core.choices.values.cells import Floats
from sda_core.errors import SdaError
from sda_core.model.choice_model import ChoiceModel
from sda_core.model.explanation import Explanation
from sda_core.wording import listed, no_such

ORDERS = ("surprise", "context", "extreme_weight", "closeness")
FIRST_FEW = 100


@dataclass(frozen=True, eq=False, repr=False)
class SetBrowser:
    """Any set of `data` can be found by its id. Only those that `sampled` explains are ranked."""

    model: ChoiceModel
    data: ChoiceData
    sampled: Explanation
    dimension_names: pd.Series

    def ranked(self, by: str = "surprise") -> pd.DataFrame:
        """Sets, highest first by one of four measures.

        `surprise` is minus the log of the pick's probability. `context` is the most share that
        removing one option moves among the others. `extreme_weight` is the furthest that any
        weight lies from its mean, in standard deviations. `closeness` is the chance that two
        choosers would pick differently.
        """
        if by not in ORDERS:
            raise SdaError(no_such("order", by, ORDERS))
        columns = {"set": self._sampled_ids, "options": self.sampled.data.sizes}
        table = pd.DataFrame(columns | {by: getattr(self, f"_{by}")})
        return table.sort_values(by, ascending=False, kind="stable", ignore_index=True)

    def find(self, set_id: object) -> ChoiceData:
        """The set with this id. The parts of a compound id are joined by slashes."""
        number = self._numbers.get(cells.label(set_id))
        if number is None:
            examples = listed(self._sampled_ids[:3])
            raise SdaError(f'There is no set "{set_id}". Ids look like {examples}.')
        return self.data.select(np.arange(len(self.data)) == number)

    def telling_example(self) -> str:
        """The id of a good set to start from: of the usual size, and a close contest."""
        sample, shares = self.sampled.data, self.sampled.probability
        usual = np.flatnonzero(sample.sizes == np.bincount(sample.sizes).argmax())[:FIRST_FEW]
        return sample.set_names(usual[[sample.per_set(shares**2)[usual].argmin()]])[0]

    def strips(self, set_id: object) -> pd.DataFrame:
        """By `option` and `dimension`: `position`, `reference`, `weight` and `contribution`.

        The position is the value. Where more value need not be better, it is the contribution, and
        there is no reference. "None of these" has no place on a dimension, and is left out.
        """
        terms = self.model.explain(self.find(set_id))
        position = getattr(terms, self.model.offers.position)
        options, count = _labels(terms.data), self.model.dimensions
        columns = {
            "option": np.repeat(options, count),
            "dimension": np.tile(self.dimension_names.index, len(options)),
            "name": np.tile(self.dimension_names, len(options)),
            "position": position.ravel(),
        }
        shown = ("reference", "weight", "contribution")
        table = pd.DataFrame(columns | {name: getattr(terms, name).ravel() for name in shown})
        if self.model.offers.position != "value":
            table["reference"] = np.nan
        is_compared = (table["dimension"] - 1).isin(self.model.scorer.compared)
        table["reference"] = table["reference"].where(is_compared)
        return table[~terms.data.is_none.repeat(count)].reset_index(drop=True)

    def describe(self, set_id: object) -> str:
        """What was chosen in a set, and what the model expected."""
        data = self.find(set_id)
        return sentences.of_set(
            set_id, data, _labels(data), np.exp(self.model.log_probability(data))
        )

    @cached_property
    def _sampled_ids(self) -> list[str]:
        return self.sampled.data.set_names()

    @cached_property
    def _numbers(self) -> dict[str, int]:
        return {name: number for number, name in enumerate(self.data.set_names())}

    @cached_property
    def _surprise(self) -> Floats:
        sample = self.sampled.data
        return -sample.per_set(self.model.log_probability(sample) * sample.picks)

    @cached_property
    def _closeness(self) -> Floats:
        return 1 - self.sampled.data.per_set(self.sampled.probability**2)

    @cached_property
    def _context(self) -> Floats:
        return context_dependence(self.model, self.sampled.data)

    @cached_property
    def _extreme_weight(self) -> Floats:
        weights = self.sampled.weight[self.sampled.data.first_rows]
        standard = (weights - weights.mean(axis=0)) / weights.std(axis=0).clip(min=1e-6)
        furthest: Floats = np.abs(standard).max(axis=1)
        return furthest


def _labels(data: ChoiceData) -> list[str]:
    return [cells.label(cell) for cell in data.table[data.roles.item]]
