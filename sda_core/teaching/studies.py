"""What real people chose."""

from dataclasses import dataclass, field

import numpy as np
import pandas as pd

from sda_core import bundle
from sda_core.teaching.contrast import Contrast, contrast
from sda_core.teaching.shopper import A, B, Menu, Option, on_the_scale


@dataclass(frozen=True)
class Condition:
    """One menu and how its choices fell: counts, or percentages where only those are known.

    `by_person` has each person's counts, where those are known. Nobody saw both menus of an effect.
    """

    title: str
    menu: Menu
    choices: tuple[int, ...]
    by_person: tuple[tuple[int, ...], ...] = field(default=(), repr=False)

    @property
    def shares(self) -> list[float]:
        return [count / sum(self.choices) for count in self.choices]


@dataclass(frozen=True)
class Experiment:
    citation: str
    source: str
    trials: tuple[Condition, ...]

    @property
    def figures(self) -> int:
        """How many shares are free to differ: each menu's must sum to one."""
        return sum(len(trial.menu) - 1 for trial in self.trials)


def contrast_between(first: Condition, second: Condition) -> Contrast | None:
    """None unless each person's counts are known."""
    picks = [[[counts[:2], (0, 0)]] for counts in first.by_person]
    picks += [[[(0, 0), counts[:2]]] for counts in second.by_person]
    return contrast(np.array(picks, dtype=float)) if picks else None


# Each menu's title, and where its third option lies on the scale of `on_the_scale`.
THIRD_OPTIONS = {
    ("attraction", 1): ("Decoy near B", 0.75, -0.25),
    ("attraction", 2): ("Decoy near A", -0.25, 0.75),
    ("compromise", 1): ("Extreme beyond B", 2, -1),
    ("compromise", 2): ("Extreme beyond A", -1, 2),
    ("similarity", 1): ("Similar to B", 0.9, 0.1),
    ("similarity", 2): ("Similar to A", 0.1, 0.9),
}


def _noguchi_stewart(counts: pd.DataFrame, who: str) -> Experiment:
    trials = []
    for (effect, menu), (title, cheapness, quality) in THIRD_OPTIONS.items():
        own = counts[(counts["effect"] == effect) & (counts["menu"] == menu)][["A", "B", "C"]]
        options = (A, B, on_the_scale("C", cheapness, quality))
        by_person = tuple(map(tuple, own.to_numpy().tolist()))
        trials.append(Condition(title, options, tuple(own.sum().tolist()), by_person))
    return Experiment(
        "Noguchi and Stewart 2014",
        f"From the public data of Noguchi and Stewart 2014 (CC BY 4.0): {who}. Each chose ten times"
        " for each effect. The dollars and stars are our scale.",
        tuple(trials),
    )


COUNTS = pd.read_csv(bundle.DATA / "studies" / "noguchi_stewart.csv")
NOGUCHI_STEWART = _noguchi_stewart(
    COUNTS[COUNTS["engaged"] == "yes"], "the 49 of 93 people whom the authors keep"
)
NOGUCHI_STEWART_EVERYONE = _noguchi_stewart(
    COUNTS, "all 93 people, of whom the authors leave out 44"
)

_CAMERAS = Option("A", 239.99, 3.2), Option("B", 169.99, 2.5), Option("C", 469.99, 5)
SIMONSON_TVERSKY = Experiment(
    "Simonson and Tversky 1992",
    "Simonson and Tversky 1992, as widely reported: 106 people chose between two cameras, and 115"
    " among three. The stars are ours.",
    (
        Condition("Two cameras", _CAMERAS[:2], (50, 50)),
        Condition("Three cameras", _CAMERAS, (57, 22, 21)),
    ),
)


def _ariely(print_alone: float, rating: str) -> Experiment:
    offers = Option("A", 125, 3.5), Option("B", 59, 3), Option("C", 125, print_alone)
    return Experiment(
        "Ariely 2008",
        "Ariely 2008, as widely reported: A is print and web, B is web alone, and C is print alone."
        f" The stars are ours, with print alone {rating} web alone.",
        (
            Condition("Two offers", offers[:2], (32, 68)),
            Condition("With print alone", offers, (84, 16, 0)),
        ),
    )


ARIELY, ARIELY_LEVEL = _ariely(3.25, "a little better than"), _ariely(3, "as good as")
