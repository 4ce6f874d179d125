"""How much better one line-up is than another, once the search's own luck is taken off."""

import math
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd
from scipy.special import stdtr

from sda_core.analysis.inference.figure import Figure
from sda_core.analysis.shelf.search import Ranking
from sda_core.analysis.shelf.simulator import Simulator
from sda_core.analysis.shelf.space import Space

NEW_DRAWS, NEW_SEED, SIMULATIONS = 1_024, 7_919, 10_000


@dataclass(frozen=True)
class Gain:
    """`chance` is that of its being above zero. It is NaN without a 95% interval."""

    value: float
    low: float
    high: float
    chance: float

    @property
    def is_clear(self) -> bool:
        """Whether it is above zero, as is any interval that it has."""
        return self.value > 0 and not self.low <= 0


@dataclass(frozen=True)
class Decoy:
    """A product that pays only by making another look better.

    Attributes:
        helps: The product of the user's own that gains most from it.
        without, beside: That product's share, without the decoy and beside it.
        gain: What the decoy adds to the objective, with the rest of the line-up held still.
    """

    name: str
    helps: str
    without: float
    beside: float
    gain: Gain


def objective(space: Space, tables: list[pd.DataFrame]) -> Figure:
    """[tables]. A search favours whatever its draws of tastes favour, so these are new draws."""
    shelf, priced = space.shelf, space.priced(tables)
    model = replace(shelf.model, scorer=shelf.model.scorer.with_new_draws(NEW_DRAWS, NEW_SEED))
    return Simulator(model, shelf.choosers).figure(priced.line_ups, priced.per_sale)


def optimism(space: Space, ranking: Ranking, against: pd.DataFrame) -> float:
    """How far the winner's lead over a shelf is too high, because it was picked for being high.

    The model's errors are simulated for all the finalists. This is the mean error in that lead,
    over the simulations in which the same line-up wins.
    """
    if space.shelf.population.uncertainty.source is None:
        return 0.0
    priced = space.priced([against, *map(space.products, ranking.versions)])
    (loadings,) = space.shelf.simulator.model_errors(priced.line_ups, priced.per_sale).values()
    normal = np.random.default_rng(NEW_SEED).normal(size=(SIMULATIONS // 2, loadings.shape[1]))
    errors = np.vstack([normal, -normal]) @ loadings.T
    simulated = ranking.values + errors[:, 1:]
    wins = simulated[:, 0] >= simulated.max(axis=1) - 1e-9 * np.abs(ranking.values[0])
    return max(0.0, float((errors[wins, 1] - errors[wins, 0]).mean())) if wins.any() else 0.0


def gain_from(space: Space, difference: Figure) -> Gain:
    value, low, high = difference.interval()
    if not space.shelf.population.uncertainty.is_95_percent:
        return Gain(value, low, high, math.nan)
    # Scaled so that the chance is 97.5% just where the interval ends at zero.
    source = min(difference.loadings, key=lambda each: each.degrees_of_freedom)
    error = (high - value) / source.critical_value()
    chance = stdtr(source.degrees_of_freedom, value / error) if error else value > 0
    return Gain(value, low, high, float(chance))
