"""How much better one line-up is than another, once the search's own luck is taken off."""

import math
from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd
from scipy.special import stdtr, stdtrit

from sda_core.analysis.shelf.brief import Objective
from sda_core.analysis.shelf.search import Ranking
from sda_core.analysis.shelf.simulator import Simulator
from sda_core.analysis.shelf.space import Space
from sda_core.analysis.uncertainty import UPPER
from sda_core.choices.values.cells import Floats
from sda_core.wording import amount

NEW_DRAWS, NEW_SEED, SIMULATIONS = 1_024, 7_919, 10_000
Style = Callable[[float], str]


@dataclass(frozen=True)
class Gain:
    """`chance` is that of its being above zero. It is NaN without a 95% interval."""

    value: float
    low: float
    high: float
    chance: float


def replicated(space: Space, tables: list[pd.DataFrame]) -> Floats:
    """[replicates, tables]: the objective, as `Spread.estimate` takes it.

    A search favours whatever its draws of people's tastes happen to favour. These are new draws.
    """
    shelf, found = space.shelf, space.priced(tables)
    model = replace(shelf.model, scorer=shelf.model.scorer.with_new_draws(NEW_DRAWS, NEW_SEED))
    own = Simulator(model, shelf.choosers).weighed(found.line_ups, shelf.spread.weights)
    return found.values(np.concatenate([own, shelf.spread.under_others(found.line_ups)]))


def optimism(space: Space, ranking: Ranking, against: pd.DataFrame) -> float:
    """How far the winner's lead over a shelf is too high, because it was picked for being high.

    The model's errors are simulated for all the finalists. This is the mean error in that lead,
    over the simulations in which the same line-up wins.
    """
    found = space.priced([against, *map(space.products, ranking.versions)])
    values = found.values(space.shelf.spread.under_others(found.line_ups))
    if not len(values):
        return 0.0
    normal = np.random.default_rng(NEW_SEED).normal(size=(SIMULATIONS // 2, len(values)))
    errors = np.vstack([normal, -normal]) @ (values - values.mean(axis=0))
    errors /= math.sqrt(len(values) - 1)
    simulated = ranking.values + errors[:, 1:]
    wins = simulated[:, 0] >= simulated.max(axis=1) - 1e-9 * np.abs(ranking.values[0])
    return max(0.0, float((errors[wins, 1] - errors[wins, 0]).mean())) if wins.any() else 0.0


def gain_from(space: Space, differences: Floats, less: float = 0.0) -> Gain:
    """From a difference between two columns of `replicated`."""
    found, uncertainty = space.shelf.spread.estimate(differences), space.shelf.spread.uncertainty
    value, margin, chance = float(found.value) - less, float(found.margin), math.nan
    if uncertainty.is_95_percent:
        error = margin / float(stdtrit(uncertainty.freedom, UPPER))
        chance = float(stdtr(uncertainty.freedom, value / error)) if error else float(value > 0)
    return Gain(value, value - margin, value + margin, chance)


def styles(objective: Objective, ranking: Ranking) -> tuple[Style, Style, str]:
    """How to write a level of the objective, and a difference in it, and the latter's unit.

    A difference goes no finer than the fourth figure of the best line-up's own value.
    """
    if objective == "share":
        return "{:.1%}".format, lambda change: f"{100 * change:z.1f}", " points"
    decimals = 3 - math.floor(math.log10(abs(ranking.values[0]) or 1))
    return amount, lambda change: amount(round(change, decimals) + 0.0), ""


def chance_in_words(chance: float) -> str:
    return "over 99%" if chance > 0.99 else "under 1%" if chance < 0.01 else f"{chance:.0%}"
