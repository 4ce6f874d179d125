"""What context is worth: the best line-up with the model's context effects, and without them.

Without them, every product is judged against today's shelf whatever stands beside it: reference
points and weights stay where that shelf puts them, and dominance has no effect.
"""

from dataclasses import dataclass

import pandas as pd

from sda_core.analysis.shelf import gains, sentences
from sda_core.analysis.shelf.gains import Decoy, Gain
from sda_core.analysis.shelf.search import Method, Progress, Ranking, search
from sda_core.analysis.shelf.simulator import Simulator
from sda_core.analysis.shelf.space import Space
from sda_core.scoring.line_ups import has_context

# A smaller change in a share or an objective is rounding.
NOTHING = 1e-9


@dataclass(frozen=True, eq=False)
class ContextWorth:
    """
    Attributes:
        products: The best line-up without context effects.
        worth: How much more the best line-up makes than that one, both with the model as it is.
    """

    space: Space
    ranking: Ranking
    products: pd.DataFrame
    worth: Gain
    decoys: tuple[Decoy, ...]

    def summary(self) -> str:
        return sentences.context(self.space, self.ranking, self.products, self.worth, self.decoys)

    def __repr__(self) -> str:
        return self.summary()


def context_worth(
    space: Space, ranking: Ranking, method: Method, seed: int, on_progress: Progress
) -> ContextWorth:
    shelf, best, worth = space.shelf, space.products(ranking.versions[0]), Gain(0.0, 0.0, 0.0, 0.0)
    if not has_context(shelf.model.scorer):
        return ContextWorth(space, ranking, best, worth, ())
    plain = space.products(search(space, method, seed, on_progress, shelf.products).versions[0])
    if space.changes(best, plain):
        values = gains.objective(space, [best, plain])
        luck = gains.optimism(space, ranking, plain)
        worth = gains.gain_from(space, values[0] - values[1] - luck)
    return ContextWorth(space, ranking, plain, worth, _decoys(space, best))


def _decoys(space: Space, best: pd.DataFrame) -> tuple[Decoy, ...]:
    """Own products whose removal costs something with context, and nothing without it."""
    shelf, own = space.shelf, [name for name in space.own if name in best.index]
    if len(own) < 2:
        return ()
    tables = [best, *(best.drop(name) for name in own)]
    priced = space.priced(tables)
    shares = shelf.simulator.shares(priced.line_ups)
    plain = Simulator(shelf.model, shelf.choosers, fixed=shelf.products).shares(priced.line_ups)
    values, plain_values, found = priced.values(shares), priced.values(plain), []
    for number, name in enumerate(own, 1):
        if values[0] - values[number] > NOTHING >= plain_values[0] - plain_values[number]:
            lifted = (shares[0] - shares[number]) - (plain[0] - plain[number])
            place = max(
                (space.own.index(other) for other in own if other != name), key=lambda n: lifted[n]
            )
            both = gains.objective(space, [best, tables[number]])
            gain = gains.gain_from(space, both[0] - both[1])
            if lifted[place] > NOTHING:
                without, beside = float(shares[number, place]), float(shares[0, place])
                found.append(Decoy(name, space.own[place], without, beside, gain))
    return tuple(found)
