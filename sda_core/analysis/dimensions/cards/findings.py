"""`Findings`: the figures behind the cards, each worked out once, whatever the price."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cache, cached_property, lru_cache, partial

import numpy as np
import pandas as pd
import torch
from torch import Tensor

from sda_core.analysis import edits
from sda_core.analysis.dimensions.attributes import attribute_shares
from sda_core.analysis.dimensions.cards import weights
from sda_core.analysis.dimensions.cards.by_option import ByOption, by_option
from sda_core.analysis.dimensions.cards.context_curves import ContextCurves
from sda_core.analysis.dimensions.cards.probes import FEW_ROWS, Sample
from sda_core.analysis.dimensions.cards.references import Reference, reference
from sda_core.analysis.dimensions.cards.ruler import ruler_of
from sda_core.analysis.dimensions.cards.worth import AttributeWorths
from sda_core.analysis.dimensions.sway import Sway, importances
from sda_core.analysis.inference.figure import Figure, Source
from sda_core.analysis.inference.population import Population
from sda_core.analysis.inference.uncertainty import MODEL, Uncertainty
from sda_core.analysis.inference.worth import Worths
from sda_core.analysis.picture import Curves
from sda_core.choices.data import ChoiceData
from sda_core.choices.encoding.ties import Ties
from sda_core.choices.values.cells import Floats
from sda_core.errors import collecting_cautions
from sda_core.model.choice_model import ChoiceModel
from sda_core.model.effects import PLACE
from sda_core.model.explanation import Explanation
from sda_core.model.record import Effect
from sda_core.specs.structure import NAMED_REFERENCES

# From a column and a price.
WorthsOf = Callable[[str, str | None], AttributeWorths]


@dataclass(frozen=True, eq=False, repr=False)
class Findings:
    """Worths are over everyone in `data`. The rest are of the `sampled` sets.

    Only worths use the `refits`, since a refit may have other dimensions. Where an attribute can
    lie in several dimensions, no `columns` are any one's, so all that follows from them is empty.
    """

    model: ChoiceModel
    data: ChoiceData
    refits: tuple[ChoiceModel, ...]
    sampled: Explanation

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

    @cached_property
    def columns(self) -> dict[int, list[str]]:
        """By dimension: the user's own columns that are in it alone. An interaction has none."""
        if not self.model.offers.attribute_in_one_dimension:
            return {}
        by_dimension = {}
        for dimension, attributes in self.attributes.items():
            names = dict.fromkeys(edits.own_column(self.model, name) for name in attributes)
            by_dimension[dimension] = [name for name in names if name in self.model.columns.by_name]
        return by_dimension

    @property
    def compared(self) -> list[int]:
        """The dimensions with columns to which any reference point and curve apply."""
        return [each + 1 for each in self.model.scorer.compared if self.columns.get(each + 1)]

    def worths_of(self, column: str, price: str | None) -> AttributeWorths:
        """In log-odds for the price itself, and wherever money cannot measure every change."""
        fixers = [tie.attribute for tie in self.ties.inseparable if tie.amount == price]
        if column not in (price, *fixers) and self._worths_of(column, price).is_complete:
            return self._worths_of(column, price)
        return self._worths_of(column, None)

    @cached_property
    def strength(self) -> Tensor:
        """[dimensions, draws of tastes]: the root mean square of what each adds, within sets."""
        data = self.sampled.data
        if self.columns:
            return self._sway.strength(self.model.scorer, data.weights)
        within = self.sampled.among_real(self.sampled.contribution)
        counts = data.weights[data.set_of_row[~data.is_none]]
        return torch.from_numpy(np.average(within**2, axis=0, weights=counts)).sqrt()[:, None]

    @cached_property
    def influence(self) -> Figure:
        """[dimensions]: the mean of people's importances. Without a covariance, errors are NaN."""
        value = importances(self.strength).numpy()
        if self.model.covariance is None:
            return Figure(value, {Source(MODEL): np.full((len(value), 1), np.nan)})
        menus = self.sample.some(FEW_ROWS)
        sway = Sway(self.model, menus, self.ties)

        def influence(model: ChoiceModel) -> Tensor:
            return importances(sway.strength(model.scorer, np.ones(len(menus))))

        return Figure(value, Uncertainty.of(self.model).loadings(influence))

    @cached_property
    def importances_at_average_taste(self) -> Floats:
        """[dimensions]: less than the influence where likings cancel in the average."""
        return importances(self._sway.strength(self.typical.scorer, self.sample.weights)).numpy()

    @cached_property
    def pairs(self) -> dict[str, list[int]]:
        """By key of `gain_loss`: the dimensions of its gains and of its losses."""
        home = {name: each for each, names in self.attributes.items() for name in names}
        pairs = self.model.encoding.gain_loss.items() if self.columns else ()
        return {key: [home[side] for side in sides] for key, sides in pairs}

    def effects_of(self, dimension: int) -> tuple[Effect, ...]:
        """With those of any pair that it is one side of."""
        names = [key for key, sides in self.pairs.items() if dimension in sides]
        names += [self.model.encoding.column_of(name) for name in self.attributes[dimension]]
        return tuple(each for each in self.model.effects if each.dimension in names)

    @cached_property
    def references(self) -> dict[int, Reference]:
        """Those in its predictions that are named, or whose place the data shows."""
        by_dimension = {}
        for dimension in self.compared:
            if any(map(_marks_a_reference, self._in_predictions(dimension))):
                ruler = ruler_of(self.model, dimension, self.attributes[dimension])
                # The edited copies would repeat any warning that the data has given already.
                with collecting_cautions():
                    found = reference(self.typical, self.sample, self.sampled, ruler)
                by_dimension[dimension] = found
        return by_dimension

    def curves_of(self, sides: list[int]) -> dict[str, Curves]:
        """The pictures of context for one dimension, or for the two sides of a pair."""
        rulers = [ruler_of(self.model, each, self.attributes[each]) for each in sides]
        ruler, other, effects = rulers[0], rulers[-1], self.effects_of(sides[0])
        if not (ruler and other and effects):
            return {}
        curves = self._context_curves
        with collecting_cautions():
            felt = (
                curves.gains_and_losses(ruler, effects, sides[0] in self.references)
                if other is ruler
                else curves.of_a_pair(ruler, other, effects)
            )
            own = [each for each in effects if each.dimension == ruler.column]
            drawn = {"gains and losses": felt, "weight": curves.weight(ruler, own)}
        return {name: each for name, each in drawn.items() if each}

    @cached_property
    def _context_curves(self) -> ContextCurves:
        return ContextCurves(self.typical, self.sampled, self.sample.menus.table)

    @cached_property
    def by_option(self) -> dict[int, ByOption | None]:
        """Of each dimension's main attribute."""
        with collecting_cautions():
            return {
                each: by_option(self.typical, self.sample, each, self.columns[each][0])
                for each in self.compared
            }

    @cached_property
    def differences(self) -> dict[int, weights.Difference]:
        with collecting_cautions():
            return weights.differences(self.typical, self.sample, self.ties) if self.columns else {}

    def _in_predictions(self, dimension: int) -> list[Effect]:
        on = self.model.offers.context
        return [each for each in self.effects_of(dimension) if each.mechanism in on]

    @cached_property
    def _sway(self) -> Sway:
        return Sway(self.model, self.sample.menus, self.ties)

    @cached_property
    def _worths_of(self) -> WorthsOf:
        return _remembered_worths(self.model, self.data, self.refits)


def _marks_a_reference(effect: Effect) -> bool:
    has_a_place = effect.measure == PLACE and effect.interval is not None
    return has_a_place or effect.mechanism == NAMED_REFERENCES


# Worths take most of the time, and a report asks for those that the cards have just shown.
@lru_cache(maxsize=1)
def _remembered_worths(
    model: ChoiceModel, data: ChoiceData, refits: tuple[ChoiceModel, ...]
) -> WorthsOf:
    return cache(partial(AttributeWorths, Worths(Population.of(model, data, refits))))
