"""`Findings`: the figures behind the cards, each worked out once, whatever the price."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cache, cached_property, lru_cache, partial

import numpy as np
import pandas as pd
from torch import Tensor

from sda_core.analysis import edits
from sda_core.analysis.dimensions.attributes import attribute_shares
from sda_core.analysis.dimensions.cards import weights
from sda_core.analysis.dimensions.cards.probes import FEW_ROWS, Sample
from sda_core.analysis.dimensions.cards.references import Reference, references
from sda_core.analysis.dimensions.cards.ruler import ruler_of
from sda_core.analysis.dimensions.cards.worth import AttributeWorths
from sda_core.analysis.dimensions.sway import Sway
from sda_core.analysis.inference.figure import Figure
from sda_core.analysis.inference.population import Population
from sda_core.analysis.inference.uncertainty import Uncertainty
from sda_core.analysis.inference.worth import Worths
from sda_core.choices.data import ChoiceData
from sda_core.choices.encoding.ties import Ties
from sda_core.choices.values.cells import Floats
from sda_core.errors import collecting_cautions
from sda_core.model.choice_model import ChoiceModel
from sda_core.model.explanation import Explanation

# From a column and a price.
WorthsOf = Callable[[str, str | None], AttributeWorths]


@dataclass(frozen=True, eq=False, repr=False)
class Findings:
    """Worths are over everyone in `data`. The rest are an average person's, in the `sampled` sets.

    Only worths use the `refits`, since a refit may have other dimensions.
    """

    model: ChoiceModel
    data: ChoiceData
    refits: tuple[ChoiceModel, ...]
    sampled: Explanation

    @property
    def has_intervals(self) -> bool:
        """They need dimensions that keep their attributes wherever the parameters lie."""
        return self.model.offers.attribute_in_one_dimension and self.model.covariance is not None

    @cached_property
    def typical(self) -> ChoiceModel:
        return replace(self.model, scorer=self.model.scorer.of_average_taste())

    @cached_property
    def sample(self) -> Sample:
        return Sample(edits.editable(self.model, self.sampled.data), self.sampled.data.weights)

    @cached_property
    def ties(self) -> Ties:
        return Ties(self.model.columns, self.sample.menus)

    @cached_property
    def attribute_shares(self) -> pd.DataFrame:
        return attribute_shares(self.model, self.sampled.data)

    @cached_property
    def attributes(self) -> dict[int, list[str]]:
        """By dimension, the main one first."""
        shares, numbers = self.attribute_shares, range(1, self.model.dimensions + 1)
        return {each: [*shares["attribute"][shares["dimension"] == each]] for each in numbers}

    def columns(self, dimension: int) -> list[str]:
        """The user's own columns behind a dimension. An interaction has none."""
        names = (edits.own_column(self.model, name) for name in self.attributes[dimension])
        return [name for name in dict.fromkeys(names) if name in self.model.columns.by_name]

    def worths_of(self, column: str, price: str | None) -> AttributeWorths:
        """In log-odds for the price itself, and for an attribute whose levels fix the price."""
        fixers = [tie.attribute for tie in self.ties.inseparable if tie.amount == price]
        return self._worths_of(column, None if column in (price, *fixers) else price)

    @cached_property
    def strength(self) -> Floats:
        """[dimensions]: the root mean square of what each adds, about its mean in the set."""
        data = self.sampled.data
        if self.model.offers.attribute_in_one_dimension and self.ties.inseparable:
            sway = Sway(self.model, self.sample.menus, self.ties)
            return sway.strength(self.typical.scorer, data.weights).numpy()
        within = self.sampled.among_real(self.sampled.contribution)
        counts = data.weights[data.set_of_row[~data.is_none]]
        return np.asarray(np.sqrt(np.average(within**2, axis=0, weights=counts)))

    @cached_property
    def influence(self) -> Figure:
        """[dimensions]: each one's share of the summed strength."""
        menus = self.sample.some(FEW_ROWS)
        sway = Sway(self.model, menus, self.ties)

        def shares(model: ChoiceModel) -> Tensor:
            strength = sway.strength(model.scorer, np.ones(len(menus)))
            return strength / strength.sum()

        value = self.strength / (self.strength.sum() or 1)
        return Figure(value, Uncertainty.of(self.typical).loadings(shares))

    @cached_property
    def references(self) -> dict[int, Reference]:
        if not (self.has_intervals and self.model.offers.reference_points):
            return {}
        rulers = {each: ruler_of(self.model, each, self.attributes[each]) for each in self.compared}
        # The edited copies would repeat any warning that the data has given already.
        with collecting_cautions():
            return references(self.typical, self.sample, self.sampled, rulers)

    @cached_property
    def focuses(self) -> dict[int, weights.Focus | None]:
        with collecting_cautions():
            return {
                each: weights.focus(self.typical, self.sample, each, self.columns(each))
                for each in self.compared
                if self.model.offers.set_weights and self.columns(each)
            }

    @cached_property
    def differences(self) -> dict[int, weights.Difference]:
        with collecting_cautions():
            return weights.differences(self.typical, self.sample, self.ties)

    @property
    def compared(self) -> list[int]:
        """The dimensions to which any reference point and curve apply."""
        return [column + 1 for column in self.model.scorer.compared]

    @cached_property
    def _worths_of(self) -> WorthsOf:
        return _remembered_worths(self.model, self.data, self.refits)


# Worths take most of the time, and a report asks for those that the cards have just shown.
@lru_cache(maxsize=1)
def _remembered_worths(
    model: ChoiceModel, data: ChoiceData, refits: tuple[ChoiceModel, ...]
) -> WorthsOf:
    return cache(partial(AttributeWorths, Worths(Population.of(model, data, refits))))
