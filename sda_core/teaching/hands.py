"""A class's show of hands on two menus: is the difference more than chance?"""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy import stats

from sda_core.errors import SdaError
from sda_core.teaching.contrast import LEVEL, p_words

MOST_HANDS = 2_000


@dataclass(frozen=True, eq=False)
class Poll:
    """`shares` are A's against B on each menu, with 95% Wilson `intervals`.

    `chance` lists every `difference` that dealing the same hands out to the two menus at random
    could give, its `probability`, and whether it is as `extreme` as the one seen. Those that are
    sum to `p_value`, which is Fisher's exact test.
    """

    shares: tuple[float, float]
    intervals: tuple[tuple[float, float], ...]
    chance: pd.DataFrame
    p_value: float

    @property
    def difference(self) -> float:
        return self.shares[1] - self.shares[0]

    @property
    def beyond_chance(self) -> bool:
        return self.p_value < LEVEL

    def sentence(self) -> str:
        verdict = (
            "more than chance would explain" if self.beyond_chance else "within reach of chance"
        )
        return (
            f"A's share against B is {self.shares[0]:.0%} on the first menu and"
            f" {self.shares[1]:.0%} on the second. The difference is {verdict}"
            f" ({p_words(self.p_value)})."
        )


def show_of_hands(first: tuple[float, float], second: tuple[float, float]) -> Poll:
    """Compare the hands for (A, B) on two menus, each shown to different people."""
    for name, hands in {"first": first, "second": second}.items():
        for option, count in zip("AB", hands, strict=True):
            if not (0 <= count <= MOST_HANDS and count == int(count)):
                raise SdaError(
                    f"{option} has {count:g} hands on the {name} menu. Hands are counted in whole"
                    f" numbers from 0 to {MOST_HANDS:,}."
                )
        if not sum(hands):
            raise SdaError(f"Nobody has chosen A or B on the {name} menu. Enter its hands.")
    sizes, for_a = (int(sum(first)), int(sum(second))), int(first[0] + second[0])
    possible = np.arange(max(0, for_a - sizes[0]), min(for_a, sizes[1]) + 1)
    log_chance = stats.hypergeom.logpmf(possible, sum(sizes), for_a, sizes[1])
    chance = pd.DataFrame(
        {
            "difference": possible / sizes[1] - (for_a - possible) / sizes[0],
            "probability": np.exp(log_chance),
            "extreme": log_chance <= log_chance[possible == second[0]] + 1e-9,
        }
    )
    tests = [stats.binomtest(int(a), int(a + b)) for a, b in (first, second)]
    intervals = (test.proportion_ci(1 - LEVEL, "wilson") for test in tests)
    return Poll(
        shares=(first[0] / sizes[0], second[0] / sizes[1]),
        intervals=tuple((float(interval.low), float(interval.high)) for interval in intervals),
        chance=chance,
        p_value=min(1.0, float(chance["probability"][chance["extreme"]].sum())),
    )
