"""A card's pictures of context: its gains and losses, and its weight against a set's range.

An effect that is in the predictions is drawn by scoring made-up options. One that is left out has
only its estimate, and is drawn as the plainest curve with that figure.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd
import torch
from torch import Tensor

from sda_core.analysis.dimensions.cards.probes import FEW_ROWS
from sda_core.analysis.dimensions.cards.ruler import Ruler
from sda_core.analysis.dimensions.cards.units import unit_of
from sda_core.analysis.dimensions.trends import context_of_sets, quantile
from sda_core.analysis.effects.sentences import in_a_picture
from sda_core.analysis.inference.uncertainty import estimate
from sda_core.analysis.picture import Curve, Curves, points, spread
from sda_core.choices.encoding.attributes import Amount
from sda_core.choices.values.cells import Flags, Floats
from sda_core.model.choice_model import ChoiceModel
from sda_core.model.effects import LOSS_AVERSION, OWN_RANGE, PLACE, conditions_of
from sda_core.model.explanation import Explanation
from sda_core.model.record import Effect
from sda_core.model.tensors import to_batch
from sda_core.specs.structure import NAMED_REFERENCES
from sda_core.wording import amount

STEPS = np.linspace(0, 1, 9)
# Pictures leave out this share of the data at each end.
TAIL = 0.025
# In standard deviations: that of three normal amounts, on average.
USUAL_RANGE = 1.7
FELT = "Gains and losses to an average person, in log-odds"


@dataclass(frozen=True, eq=False)
class ContextCurves:
    """For an average chooser of a `model` of average taste, over the sets that `terms` explain."""

    model: ChoiceModel
    terms: Explanation
    # Those sets' options, in the user's units.
    options: pd.DataFrame

    def gains_and_losses(
        self, ruler: Ruler, effects: Sequence[Effect], is_in_predictions: bool
    ) -> Curves | None:
        curves = []
        for effect, sets in self._measured(effects, LOSS_AVERSION):
            sets = sets & self._has_a_reference(ruler)
            if not sets.any():
                continue
            by_set = self._references(ruler, effect, effects, is_in_predictions)
            rows, counts = self._rows_of(sets)
            gaps = (self._amounts(ruler) - by_set[self.terms.data.set_of_row])[rows]
            reach = float(quantile(np.abs(gaps), 1 - 2 * TAIL, counts)) or np.abs(gaps).max()
            at, name, x = 0.0, "reference", reach * np.r_[-STEPS[:0:-1], STEPS]
            if is_in_predictions:
                at = float(quantile(by_set[sets], 0.5, self.terms.data.weights[sets]))
                name += f" {unit_of(self.model, ruler.column).on(amount(at))}"
                x = np.unique((at + x).clip(min(ruler.low, at), max(ruler.high, at)))
                drawn = self._felt(ruler, effect, x, at)
            else:
                gain = ruler.direction(self.model.scorer) * x
                y, high, low = (np.where(gain < 0, by * gain, gain) for by in effect.interval or ())
                drawn = points(x, y, low, high)
            curves.append(_curve(effect, drawn, spread(at + gaps, counts, x), (at, name)))
        label = self.model.roles.label(ruler.column)
        if not is_in_predictions:
            title = "Gains and losses, if a gain counts at its size"
            return _curves(title, f"{label}, less the reference", curves, is_signed=True)
        return _curves(FELT, label, curves, is_signed=True)

    def of_a_pair(self, gain: Ruler, loss: Ruler, effects: Sequence[Effect]) -> Curves | None:
        """Losses lie to the left of zero. Each side ends where the condition's own data does."""
        curves = []
        for effect, sets in self._measured(effects, LOSS_AVERSION):
            rows, counts = self._rows_of(sets)
            sides, spreads = [], []
            for ruler, sign in ((loss, -1), (gain, 1)):
                sizes = self._amounts(ruler)[rows]
                x = STEPS * quantile(sizes, 1 - TAIL, counts)
                sides.append(self._felt(ruler, effect, x, 0).assign(x=sign * x))
                spreads.append(spread(sign * sizes, counts, sign * np.r_[sizes.min(), x[-1]]))
            drawn = pd.concat([sides[0][:0:-1], sides[1]], ignore_index=True)
            curves.append(_curve(effect, drawn, pd.concat(spreads), (0, "")))
        label = f"{loss.column} ← → {self.model.roles.label(gain.column)}"
        return _curves(FELT, label, curves, is_signed=True)

    def weight(self, ruler: Ruler, effects: Sequence[Effect]) -> Curves | None:
        """Against the other dimensions' weights, as a multiple of that at the median range."""
        low, high = self._ends(self._amounts(ruler))
        curves = []
        for effect, sets in self._measured(effects, OWN_RANGE):
            sets = sets & (high - low > 1e-6 * (ruler.high - ruler.low))
            if not sets.any():
                continue
            ranges, counts = (high - low)[sets], self.terms.data.weights[sets]
            least, usual, most = quantile(ranges, np.array([TAIL, 0.5, 1 - TAIL]), counts)
            if np.isclose(least, most):
                continue
            x = np.unique(np.r_[usual, least + (most - least) * STEPS**1.5])
            if effect.mechanism in self.model.offers.context:
                middle = float(quantile((high + low)[sets] / 2, 0.5, counts))
                factors = self._weighed(ruler, effect, np.r_[usual, x], middle)
            else:
                factors = (x / usual) ** np.array(effect.interval)[:, None]
            drawn = points(x, factors[0], factors.min(axis=0), factors.max(axis=0))
            curves.append(_curve(effect, drawn, spread(ranges, counts, x), None))
        label = f"a set's range of {self.model.roles.label(ruler.column)}"
        return _curves(
            "Its weight against the others, from 1 in a usual set", label, curves, neutral=1
        )

    def _felt(self, ruler: Ruler, effect: Effect, amounts: Floats, at: float) -> pd.DataFrame:
        batch = ruler.sets_of(np.r_[at, amounts][None], self._choosers[effect.condition])

        def added(model: ChoiceModel) -> Tensor:
            seen = model.scorer.ingredients(batch)
            reference, usual = (
                seen.value[:1].expand_as(seen.value),
                self._usual_weight.expand_as(seen.weight),
            )
            terms = model.scorer.combine(seen._replace(reference=reference, weight=usual))
            return terms.contribution[1:, ruler.dimension - 1]

        figure = estimate(added, self.model)
        return points(amounts, figure.value, *figure.bounds())

    def _weighed(self, ruler: Ruler, effect: Effect, ranges: Floats, middle: float) -> Floats:
        """[estimate and its ends, ranges after the first]: from pairs that span each range."""
        lows = np.minimum(middle - ranges / 2, ruler.high - ranges).clip(min=ruler.low)
        batch = ruler.sets_of(np.c_[lows, lows + ranges], self._choosers[effect.condition])
        # Weights are bounded, and would be squeezed in a set with no range on other dimensions.
        encoding, own = self.model.encoding, self._members(ruler)
        for number, other in enumerate(encoding.attributes):
            if number not in own and isinstance(other, Amount):
                batch.x[::2, encoding.spans[other.name].start] = -USUAL_RANGE / 2
                batch.x[1::2, encoding.spans[other.name].start] = USUAL_RANGE / 2
        is_own = torch.arange(self.model.dimensions) == ruler.dimension - 1

        def log_factor(model: ChoiceModel) -> Tensor:
            weight = model.scorer.ingredients(batch).weight[::2].log()
            others = weight[:, ~is_own].sum(dim=1) / max(1, model.dimensions - 1)
            lead = weight[:, ruler.dimension - 1] - others
            return lead[1:] - lead[0]

        figure = estimate(log_factor, self.model)
        return np.exp([figure.value, *figure.bounds()])

    def _references(
        self, ruler: Ruler, kink: Effect, effects: Sequence[Effect], is_in_predictions: bool
    ) -> Floats:
        """By set, in amounts. One whose place is unknown is put midway."""
        if is_in_predictions or kink.mechanism == NAMED_REFERENCES:
            values = self.terms.reference[self.terms.data.first_rows, ruler.dimension - 1]
            return ruler.amounts(self.model.scorer, values)
        places = {each.condition: each.interval for each, _ in self._measured(effects, PLACE)}
        worst, best = self._ends(self._amounts(ruler))[:: ruler.direction(self.model.scorer)]
        return worst + (places.get(kink.condition) or [0.5])[0] * (best - worst)

    def _has_a_reference(self, ruler: Ruler) -> Flags:
        """By set. A named one may be blank."""
        encoding, data = self.model.encoding, self.terms.data
        for named in encoding.references:
            if named.amount == ruler.attribute:
                return np.isfinite(encoding.places(data.menus, named))
        return np.ones(len(data), bool)

    def _measured(self, effects: Sequence[Effect], measure: str) -> Iterator[tuple[Effect, Flags]]:
        """Each condition's estimate, with its sets."""
        for each in effects:
            if each.measure == measure and each.interval and each.versus is None:
                sets = (self._conditions == each.condition) & (self.terms.data.weights > 0)
                if sets.any():
                    yield each, sets

    def _rows_of(self, sets: Flags) -> tuple[Flags, Floats]:
        """Their real options, and how much each counts."""
        data = self.terms.data
        rows = sets[data.set_of_row] & ~data.is_none
        return rows, data.weights[data.set_of_row[rows]]

    def _amounts(self, ruler: Ruler) -> Floats:
        """By row. In a pool, or where it is missing, the amount that has the option's value."""
        alike = ruler.amounts(self.model.scorer, self.terms.value[:, ruler.dimension - 1])
        if len(self._members(ruler)) > 1 or ruler.column not in self.options:
            return alike
        own = self.options[ruler.column].to_numpy(float)
        return np.where(np.isnan(own), alike, own)

    def _members(self, ruler: Ruler) -> tuple[int, ...]:
        return self.model.spec.structure.dimensions[ruler.dimension - 1]

    def _ends(self, by_row: Floats) -> tuple[Floats, Floats]:
        data = self.terms.data
        by_set = pd.Series(np.where(data.is_none, np.nan, by_row)).groupby(data.set_of_row)
        return np.asarray(by_set.min(), float), np.asarray(by_set.max(), float)

    @cached_property
    def _usual_weight(self) -> Tensor:
        """[dimensions]: the mean over sets, before the chooser's attributes act on it."""
        batch = to_batch(self.terms.data.sample_rows(FEW_ROWS), self.model.encoding)
        return self.model.scorer.ingredients(batch).weight[batch.sets.starts].mean(dim=0)

    @cached_property
    def _conditions(self) -> np.ndarray:
        name, data = self.model.encoding.condition, self.terms.data
        return context_of_sets(self.model, data, name) if name else np.full(len(data), None)

    @cached_property
    def _choosers(self) -> dict[str | None, Tensor]:
        return dict(zip(*conditions_of(self.model.scorer, self.model.encoding), strict=True))


def _curve(
    effect: Effect, drawn: pd.DataFrame, data: pd.DataFrame, mark: tuple[float, str] | None
) -> Curve:
    return Curve(drawn, data, mark, in_a_picture(effect), is_pale=not effect.established)


def _curves(
    title: str, label: str, curves: list[Curve], neutral: float = 0, is_signed: bool = False
) -> Curves | None:
    return Curves(title, label, tuple(curves), neutral, is_signed) if curves else None
