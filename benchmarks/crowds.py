"""People with known tastes, in plain NumPy, so that they owe nothing to the library."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy.optimize import linear_sum_assignment
from scipy.special import log_softmax, logsumexp

import sda_core as sda
from sda_core.choices.data import ChoiceData
from sda_core.choices.values.cells import Floats, Ints

FEATURES = ["price", "speed", "comfort"]
OPTIONS = 3
# A cheaper option is better. Attributes are standard normal, around 10.
SIGNS = np.array([-1.0, 1.0, 1.0])
Tastes = Callable[[np.random.Generator, int], Floats]


def normal(random: np.random.Generator, people: int) -> Floats:
    """With the mean and spread of the three segments."""
    return random.normal(1.0, 0.55, (people, 3))


def log_normal(random: np.random.Generator, people: int) -> Floats:
    return np.exp(random.normal(-0.1, 0.6, (people, 3)))


def gamma(random: np.random.Generator, people: int) -> Floats:
    """Skewed, and in neither of the shapes that the library knows."""
    return random.gamma(2.0, 0.5, (people, 3))


def unequally_careful(random: np.random.Generator, people: int) -> Floats:
    """One crowd, in which some choose far more consistently than others."""
    return random.normal(1.0, 0.3, (people, 3)) * np.exp(random.normal(0, 0.5, (people, 1)))


def alike(random: np.random.Generator, people: int) -> Floats:
    return np.ones((people, 3))


@dataclass(frozen=True)
class ThreeSegments:
    """Person n is in segment n % 3, which cares three times as much about that attribute."""

    base: float = 0.6
    spread: float = 0.0

    @property
    def means(self) -> Floats:
        return self.base * (1 + 2 * np.eye(3))

    def __call__(self, random: np.random.Generator, people: int) -> Floats:
        own: Floats = self.means[np.arange(people) % 3]
        return own + self.spread * random.normal(size=own.shape)

    def placed_by_the_truth(self, survey: "Survey") -> Ints:
        """Each person's likeliest segment, to one who knows how the choices were made."""
        draws = self.spread * np.random.default_rng(0).normal(size=(200 if self.spread else 1, 3))
        fits = [[survey.log_likelihood(mean + draw) for draw in draws] for mean in self.means]
        placed: Ints = logsumexp(fits, axis=1).argmax(axis=0)
        return placed


@dataclass(frozen=True)
class Survey:
    """`x` is [people, sets, options, attributes], and `picks` is [people, sets]."""

    x: Floats
    picks: Ints

    @classmethod
    def of(
        cls, tastes: Tastes, seed: int, people: int = 600, each: int = 15, guessers: int = 0
    ) -> "Survey":
        """The first so many people answer at random."""
        random = np.random.default_rng(seed)
        own = SIGNS * tastes(random, people) * (np.arange(people) >= guessers)[:, None]
        x = random.normal(10, 1, (people, each, OPTIONS, 3)).round(2)
        utility = np.einsum("psoa,pa->pso", x, own)
        return cls(x, (utility + random.gumbel(size=utility.shape)).argmax(axis=2))

    def log_likelihood(self, taste: Floats) -> Floats:
        logs = log_softmax(self.x @ (SIGNS * taste), axis=2)
        by_person: Floats = np.take_along_axis(logs, self.picks[:, :, None], 2).sum(axis=(1, 2))
        return by_person

    def read(self, declared: bool = False) -> ChoiceData:
        """`declared` says which way each attribute is better."""
        task = np.arange(self.picks.size).repeat(OPTIONS)
        table = pd.DataFrame(self.x.reshape(-1, 3), columns=FEATURES).assign(
            task=task,
            person=task // self.picks.shape[1],
            option=list("abc") * self.picks.size,
            chosen=(self.picks[:, :, None] == np.arange(OPTIONS)).ravel(),
        )
        return sda.read_choices(
            table,
            set_id="task",
            item="option",
            chosen="chosen",
            person="person",
            attributes=FEATURES,
            less_is_better=FEATURES[:1] if declared else [],
            more_is_better=FEATURES[1:] if declared else [],
        )


def rightly_placed(placed: Ints) -> float:
    """The share in their true segment, under the best matching of found to true ones."""
    counts = pd.crosstab(placed, np.arange(len(placed)) % 3).to_numpy()
    return float(counts[linear_sum_assignment(counts, maximize=True)].sum() / len(placed))
