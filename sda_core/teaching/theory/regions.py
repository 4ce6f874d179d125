"""Theorem 1 on six hotels: 5k + 1 dimensions follow a different score in each of k + 1 regions."""

from dataclasses import dataclass
from functools import cache
from itertools import combinations, permutations

import numpy as np
import pandas as pd

from sda_core.choices.values.cells import Flags, Floats
from sda_core.errors import SdaError
from sda_core.teaching.theory.basis import BASIS, Scored, aggregate

HOTELS = pd.DataFrame(
    {
        "rating": [4.8, 4.5, 4.2, 3.9, 3.6, 3.2],
        "price": [260, 170, 190, 200, 210, 90],
        "distance": [2.0, 3.5, 5.0, 0.5, 6.0, 4.0],
    },
    index=list("ABCDEF"),
)
MENUS = [menu for size in range(2, 7) for menu in combinations(range(len(HOTELS)), size)]
RHO = 1.0


@dataclass(frozen=True, eq=False)
class Habit:
    """On a menu whose hotels all pass `test` (the paper's f' > 0), take the highest `score` (f)."""

    words: str
    test: Flags
    score: Floats


_RATING, _PRICE, _DISTANCE = (HOTELS[name].to_numpy(dtype=float) for name in HOTELS)
# Where several apply, the last one decides.
RULES = (
    Habit("As a rule, take the best rated.", _RATING > 0, _RATING),
    Habit("But if all cost over $150, take the nearest.", _PRICE > 150, -_DISTANCE),
    Habit("And if all are over 3 km out, take the cheapest.", _DISTANCE > 3, -_PRICE),
)


def region(menu: tuple[int, ...]) -> int:
    return max(number for number, rule in enumerate(RULES) if rule.test[list(menu)].all())


def choice(menu: tuple[int, ...]) -> int:
    """What the traveller picks, by the rules alone."""
    return max(menu, key=lambda hotel: RULES[region(menu)].score[hotel])


def module(rule: Habit) -> Floats:
    """Lemma 2: [5, hotels]. The region's best hotel plays item 1, its others 2, and outsiders 3.

    One threshold singles out one hotel. On a menu without it the module ties, and the earlier
    rules decide: this table is one on which they then decide rightly.
    """
    best = rule.test & (rule.score == rule.score[rule.test].max())
    first, second, third = BASIS.T[:, :, None]
    utilities: Floats = (first - second) * best + (second - third) * rule.test + third
    return utilities


def dimensions(k: int) -> Floats:
    """Eq. 15: [5k + 1, hotels]. Each module counts twice as much as the one before it."""
    if k not in range(len(RULES)):
        raise SdaError(f"The traveller has {len(RULES) - 1} exceptions, so k cannot be {k}.")
    base = (RULES[0].score - RULES[0].score.min()) / np.ptp(RULES[0].score)
    blocks = [base[None], *(module(rule) for rule in RULES[1 : k + 1])]
    # Scaling utilities by c scales their contribution by c ** (1 + rho).
    scales = [(0.5 ** (k - number + 1)) ** (1 / (1 + RHO)) for number in range(k + 1)]
    return np.vstack([scale * block for scale, block in zip(scales, blocks, strict=True)])


@cache
def best_ranking() -> tuple[int, ...]:
    """A single score is a ranking, so trying every ranking finds the best that any can do."""
    rankings = np.array(list(permutations(range(len(HOTELS)))))
    place = rankings.argsort(axis=1)
    right = np.sum([place[:, menu].min(axis=1) == place[:, choice(menu)] for menu in MENUS], axis=0)
    return tuple(rankings[right.argmax()].tolist())


def reversal() -> tuple[tuple[int, ...], tuple[int, ...]]:
    """Two menus, each holding the other's pick, whose picks differ. No ranking gets both."""
    return next(
        (small, large)
        for small, large in combinations(MENUS, 2)
        if choice(small) != choice(large) and choice(small) in large and choice(large) in small
    )


def named(menu: tuple[int, ...]) -> str:
    return "".join(HOTELS.index[list(menu)])


@dataclass(frozen=True, eq=False)
class Construction:
    """`menus` is indexed by names such as "ADF".

    Its columns are `region`, then the pick of the `traveller`, of the best `single score` and of
    the `aggregator`.
    """

    k: int
    menus: pd.DataFrame
    scored: dict[str, Scored]

    @property
    def dimensions(self) -> int:
        return len(next(iter(self.scored.values())).weights)

    def right(self, who: str) -> int:
        return int((self.menus[who] == self.menus["traveller"]).sum())

    def by_module(self, menu: str) -> pd.DataFrame:
        """What each module adds to each hotel's score on one menu, and the total."""
        starts = [0, *range(1, self.dimensions, len(BASIS))]
        parts = np.add.reduceat(self.scored[menu].contributions, starts, axis=1)
        names = ["rating", *(f"exception {number}" for number in range(1, self.k + 1))]
        return pd.DataFrame(parts, list(menu), names).assign(score=self.scored[menu].scores)

    def sentence(self) -> str:
        size = "1 dimension" if self.k == 0 else f"{self.dimensions} dimensions"
        return (
            f"With {size}, the aggregator is right on {self.right('aggregator')} of"
            f" {len(self.menus)} menus. The best of all possible single scores is right on"
            f" {self.right('single score')}."
        )


def construct(k: int) -> Construction:
    """The proof's aggregator, with a module for each of the traveller's first `k` exceptions."""
    scored = aggregate(dimensions(k), MENUS, RHO)
    names = [named(menu) for menu in MENUS]
    picks = {
        "traveller": [choice(menu) for menu in MENUS],
        "single score": [min(menu, key=best_ranking().index) for menu in MENUS],
        "aggregator": [menu.winner for menu in scored],
    }
    labels = dict(enumerate(HOTELS.index))
    table = pd.DataFrame({"region": [region(menu) for menu in MENUS]} | picks, names)
    table[list(picks)] = table[list(picks)].map(labels.get)
    return Construction(k, table, dict(zip(names, scored, strict=True)))
