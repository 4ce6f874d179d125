"""`Dimensions`: each view of the Dimensions page, as a table."""

from collections.abc import Sequence
from functools import cached_property

import numpy as np
import pandas as pd
import torch

from sda_core.analysis.dimensions import sentences
from sda_core.analysis.dimensions.attributes import value_curves
from sda_core.analysis.dimensions.browser import SetBrowser
from sda_core.analysis.dimensions.cards.findings import Findings
from sda_core.analysis.dimensions.deck import Cards
from sda_core.analysis.dimensions.mechanisms import Mechanisms
from sda_core.analysis.dimensions.opt_out import none_by_context, none_share
from sda_core.analysis.dimensions.sway import importances
from sda_core.analysis.dimensions.trends import context_of_sets, quantile, trend
from sda_core.analysis.edits import likely_price, own_amount
from sda_core.analysis.effects.sentences import of_tests
from sda_core.choices.values.cells import Floats
from sda_core.errors import SdaError
from sda_core.model.choice_model import ChoiceModel, Choices

SAMPLE_ROWS = 60_000


class Dimensions:
    """What a model's dimensions, numbered from 1, look like on some choices.

    Views describe `sample`, which is all of the data or about `SAMPLE_ROWS` rows of it. Worths
    are of all the data, with their intervals from any `refits`, as in `Market`.
    """

    def __init__(
        self, model: ChoiceModel, choices: Choices, refits: Sequence[ChoiceModel] = ()
    ) -> None:
        self.model, self.refits = model, tuple(refits)
        self.data = model.read(choices)
        self.sample = model.encoding.with_product_columns(self.data.sample_rows(SAMPLE_ROWS))
        self.explanation = model.explain(self.sample)
        self.findings = Findings(model, self.data, self.refits, self.explanation)
        self._real = ~self.sample.is_none
        self._counts = self.sample.weights[self.sample.set_of_row[self._real]]
        self._cards: dict[str | None, Cards] = {}

    def __repr__(self) -> str:
        return f"{self.summary()}\n{self._overview.round(2).to_string()}"

    def overview(self) -> pd.DataFrame:
        """By dimension: `name`, `influence`, `loss_aversion`, `reference`, `weight`, `rewards`.

        `strength` is how far a dimension typically moves an option's log-odds within its set, and
        influence is its share of a person's summed strength. Both are means over people. Loss
        aversion compares a typical loss with an equal gain. The reference runs from 0 at a set's
        worst option to 1 at its best. A part that the model lacks is NaN.
        """
        return self._overview.copy()

    def summary(self) -> str:
        """The overview in a sentence, unless the model has found nothing."""
        return self.cards().summary()

    def cards(self, price: str | bool | None = True) -> Cards:
        """A card for each dimension. Those of the personal model have worths and intervals.

        Worths are in money if there is a `price`. True goes by the attributes' names.
        """
        name = likely_price(self.model) if price is True else price
        name = own_amount(self.model, name).name if name else None
        if name not in self._cards:
            self._cards[name] = Cards(self.findings, lambda: self.sets, self.overview, name)
        return self._cards[name]

    def context_summary(self) -> str:
        """What is established of context, and what is not. Empty if the model does not test it."""
        return of_tests(self.model)

    def attributes(self, dimension: int) -> pd.DataFrame:
        """Each attribute's `share` of the dimension, and which way is `best`."""
        return self._of(self.findings.attribute_shares, dimension)

    def value_curves(self, dimension: int) -> pd.DataFrame:
        """The `value` of each `amount` or `level` of each attribute, in the user's units."""
        return self._of(self._curves, dimension)

    def extremes(self, dimension: int, count: int = 5) -> pd.DataFrame:
        """The best and the worst distinct real options on a dimension, best first."""
        shown = self.attributes(dimension)["attribute"].tolist()
        roles, value = self.sample.roles, self._on_a_line(self.explanation.value, dimension)
        table = self.sample.table[list(dict.fromkeys([*roles.set_id, roles.item, *shown]))]
        order = np.flatnonzero(self._real)[np.argsort(-value[self._real], kind="stable")]
        order = order[~table.iloc[order].duplicated(shown).to_numpy()]
        ends = order if len(order) <= 2 * count else np.r_[order[:count], order[-count:]]
        result = table.iloc[ends].reset_index(drop=True)
        result.insert(0, "value on the dimension", value[ends], allow_duplicates=True)
        return result

    def gain_loss_curve(self, dimension: int, points: int = 41) -> pd.DataFrame:
        """How each `relative` value is `perceived`, and the share of `options` that lie near it."""
        relative = self._column(self.explanation.relative, dimension)[self._real]
        reach = float(quantile(np.abs(relative), 0.99, self._counts)) or 1.0
        grid = np.linspace(-reach, reach, points)
        half_step = reach / (points - 1)
        edges = np.r_[grid - half_step, reach + half_step]
        near, _ = np.histogram(relative, edges, weights=self._counts / self._counts.sum())
        felt = self._felt(np.tile(grid[:, None], self.model.dimensions))[:, dimension - 1]
        return pd.DataFrame({"relative": grid, "perceived": felt, "options": near})

    def reference_positions(self, dimension: int) -> pd.DataFrame:
        """By set: its `worst`, `reference` and `best` value, and the reference's `position`."""
        if not self.model.offers.reference_points:
            raise SdaError(f"{self.model.spec.title} has no reference point on a line.")
        self.model.check_dimension(dimension)
        if dimension - 1 not in self.model.scorer.compared:
            raise SdaError(f"Dimension {dimension} has levels, and so no reference point.")
        columns = {
            "worst": self._low,
            "reference": self._by_set(self.explanation.reference),
            "best": self._high,
            "position": self._positions,
        }
        by_set = {name: self._column(column, dimension) for name, column in columns.items()}
        return pd.DataFrame({"set": self.sample.set_names(), **by_set})

    def weight_by_size(self, dimension: int) -> pd.DataFrame:
        """The mean `weight`, and its 10th and 90th percentiles, `at` each set size."""
        return self._weight_by(dimension, self.sample.per_set(self._real))

    def weight_by_spread(self, dimension: int, of: int) -> pd.DataFrame:
        """The same, `at` each range of values that sets have on the dimension `of`."""
        return self._weight_by(dimension, self._on_a_line(self._high - self._low, of))

    def weight_by_context(self, dimension: int, attribute: str) -> pd.DataFrame:
        """The same, `at` each value of an attribute of the chooser or the occasion."""
        return self._weight_by(dimension, context_of_sets(self.model, self.sample, attribute))

    def none_by_context(self, attribute: str) -> pd.DataFrame:
        """The `share` of "none of these", `at` each value of an attribute of the chooser."""
        return none_by_context(self.model, self.explanation, attribute)

    def none_summary(self) -> str:
        """How often "none of these" is picked, and by whom. Empty if it is never offered."""
        return sentences.of_none(self.model, none_share(self.model, self.explanation))

    def mechanisms(self) -> pd.DataFrame:
        """For an ensemble: each dimension's influence, split among the ways in which it acts."""
        return self._mechanisms.shares().mul(self._overview["influence"], axis=0)

    def reference_effect(self, dimension: int) -> pd.DataFrame:
        """For an ensemble: the `effect` of reference points, by the `gap` to the set's mean."""
        self.model.check_dimension(dimension)
        return self._mechanisms.by_gap(dimension)

    @cached_property
    def _mechanisms(self) -> Mechanisms:
        return Mechanisms(self.model, self.sample)

    @cached_property
    def sets(self) -> SetBrowser:
        """The sets themselves: `sets.ranked()` and `sets.strips(id)`."""
        return SetBrowser(self.model, self.data, self.explanation, self._overview["name"])

    @cached_property
    def measures(self) -> pd.DataFrame:
        """The numbers of the overview."""
        offers, strength = self.model.offers, self.findings.strength
        loss, gain = self._felt(np.array([-self.typical_gap, self.typical_gap]))
        numbers = pd.RangeIndex(1, self.model.dimensions + 1, name="dimension")
        is_compared = np.isin(numbers - 1, self.model.scorer.compared) & offers.positive_weights
        aversion, reference = pd.Series(-loss).div(gain), self._mean_of_sets(self._positions)
        columns = {
            "influence": importances(strength).numpy(),
            "strength": strength.mean(dim=1).numpy(),
            "loss_aversion": np.where(is_compared & offers.gain_loss_curve, aversion, np.nan),
            "reference": np.where(is_compared & offers.reference_points, reference, np.nan),
            "weight": self._mean_of_sets(self._weights),
        }
        return pd.DataFrame(columns, numbers)

    @cached_property
    def typical_gap(self) -> Floats:
        """[dimensions]: the upper quartile of gains and losses, at which the two are compared."""
        return quantile(np.abs(self.explanation.relative[self._real]), 0.75, self._counts)

    @cached_property
    def _overview(self) -> pd.DataFrame:
        words = sentences.names_and_rewards(self.model, self.findings.attribute_shares).rename_axis(
            "dimension"
        )
        return words[["name"]].join(self.measures).assign(rewards=words["rewards"])

    @cached_property
    def _curves(self) -> pd.DataFrame:
        return value_curves(self.model)

    @cached_property
    def _weights(self) -> Floats:
        return self._by_set(self.explanation.weight)

    @cached_property
    def _low(self) -> Floats:
        return self._pooled("min")

    @cached_property
    def _high(self) -> Floats:
        return self._pooled("max")

    @cached_property
    def _positions(self) -> Floats:
        extent = np.where(self._high - self._low > 1e-9, self._high - self._low, np.nan)
        return (self._by_set(self.explanation.reference) - self._low) / extent

    def _pooled(self, statistic: str) -> Floats:
        values = pd.DataFrame(np.where(self._real[:, None], self.explanation.value, np.nan))
        return values.groupby(self.sample.set_of_row).agg(statistic).to_numpy()

    def _by_set(self, term: Floats) -> Floats:
        return term[self.sample.first_rows]

    def _felt(self, relative: Floats) -> Floats:
        felt: Floats = self.model.scorer.felt(torch.from_numpy(relative)).numpy()
        return felt

    def _column(self, term: Floats, dimension: int) -> Floats:
        self.model.check_dimension(dimension)
        return term[:, dimension - 1]

    def _on_a_line(self, term: Floats, dimension: int) -> Floats:
        if not self.model.offers.values_on_a_line:
            raise SdaError(f"{self.model.spec.title}'s values are vectors, so they have no order.")
        return self._column(term, dimension)

    def _of(self, table: pd.DataFrame, dimension: int) -> pd.DataFrame:
        self.model.check_dimension(dimension)
        return (
            table[table["dimension"] == dimension].drop(columns="dimension").reset_index(drop=True)
        )

    def _weight_by(self, dimension: int, by_set: np.ndarray) -> pd.DataFrame:
        return trend(self._column(self._weights, dimension), by_set, self.sample.weights, "weight")

    def _mean_of_sets(self, by_set: Floats) -> Floats:
        mean = np.ma.average(np.ma.masked_invalid(by_set), axis=0, weights=self.sample.weights)
        return np.ma.filled(mean, np.nan)
