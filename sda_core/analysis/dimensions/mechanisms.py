"""How each of an ensemble's attributes sways choices."""

import numpy as np
import pandas as pd

from sda_core.analysis.dimensions.trends import trend
from sda_core.choices.data import ChoiceData
from sda_core.choices.encoding.attributes import Amount
from sda_core.choices.values import cells
from sda_core.errors import SdaError
from sda_core.model.choice_model import ChoiceModel
from sda_core.model.tensors import to_batch
from sda_core.scoring.scorer import MECHANISMS

SAMPLE_ROWS, BANDS = 20_000, 12


class Mechanisms:
    def __init__(self, model: ChoiceModel, data: ChoiceData) -> None:
        if not model.offers.mechanisms:
            raise SdaError(f"Only an ensemble is grouped by mechanism, not {model.spec.title}.")
        self._attributes = model.encoding.attributes
        self._data = data.sample_rows(SAMPLE_ROWS)
        self._parts = model.scorer.by_mechanism(to_batch(self._data, model.encoding)).numpy()
        self._rows = self._data.order[~self._data.is_none[self._data.order]]
        self._counts = self._data.weights[self._data.set_of_row[self._rows]]

    def shares(self) -> pd.DataFrame:
        """By dimension: each mechanism's share of how far it moves the odds within sets."""
        strength = np.sqrt(np.average(self._parts**2, axis=0, weights=self._counts))
        numbers = pd.RangeIndex(1, len(strength) + 1, name="dimension")
        total = strength.sum(axis=1, keepdims=True).clip(min=1e-300)
        return pd.DataFrame(strength / total, numbers, list(MECHANISMS))

    def by_gap(self, dimension: int) -> pd.DataFrame:
        """What reference points add to the log-odds, by an amount's `gap` to its set's mean.

        `low` and `high` span the middle 80% of options. It is empty for a category.
        """
        attribute, data, rows = self._attributes[dimension - 1], self._data, self._rows
        if not isinstance(attribute, Amount):
            return pd.DataFrame(columns=["gap", "effect", "low", "high"])
        amounts = pd.Series(cells.numbers(data.table[attribute.name].iloc[rows]))
        gap = (amounts - amounts.groupby(data.set_of_row[rows]).transform("mean")).round(9)
        effect = self._parts[:, dimension - 1, MECHANISMS.index("reference points")]
        found = trend(effect, gap.to_numpy(), self._counts, "effect", BANDS)
        return found.drop(columns="sets").rename(columns={"at": "gap"})
