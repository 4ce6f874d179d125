"""A small conjoint survey of watches, answered by people whose tastes lie along a line.

At 0 on that line they hunt prices, and at 1 they love features. A set has three watches and none.
"""

from collections.abc import Callable

import numpy as np
import pandas as pd

import sda_core as sda
from sda_core.choices.data import ChoiceData
from sda_core.choices.values.cells import Floats
from sda_core.errors import collecting_cautions

# For brands A and B against C, a dollar, a day of battery, waterproofing, and none.
PRICE_HUNTERS = np.array([1.5, 0.75, -0.03, 0.05, 0.1, -2.6])
FEATURE_LOVERS = np.array([-1.5, -0.75, -0.007, 0.15, 1.5, 1.4])
Places = Callable[[np.random.Generator, int], Floats]


def two_segments(random: np.random.Generator, people: int) -> Floats:
    """The first 60% hunt prices."""
    return (np.arange(people) >= 0.6 * people).astype(float)


def normal(random: np.random.Generator, people: int) -> Floats:
    """With the mean and spread of the two segments."""
    return random.normal(0.4, 0.5, people)


def skewed(random: np.random.Generator, people: int) -> Floats:
    return random.gamma(2.0, 0.35, people) - 0.3


def survey(
    places: Places, seed: int, people: int = 200, each: int = 10, straps: int = 0
) -> ChoiceData:
    """With `straps`, there are so many kinds, and each person has a liking for each."""
    random, shape = np.random.default_rng(seed), (people, each, 3)
    tastes = PRICE_HUNTERS + places(random, people)[:, None] * (FEATURE_LOVERS - PRICE_HUNTERS)
    brand, waterproof = random.integers(3, size=shape), random.integers(2, size=shape)
    price, battery = 100 + 25 * random.integers(5, size=shape), 5 * random.integers(2, 6, shape)
    x = np.stack([brand == 0, brand == 1, price, battery, waterproof], axis=3)
    utility = np.einsum("psoa,pa->pso", x, tastes[:, :-1])
    columns = {"brand": np.array([*"ABC"])[brand], "price": price, "battery": battery}
    columns["waterproof"] = waterproof
    if straps:
        strap = random.integers(straps, size=shape)
        utility += random.normal(0, 0.8, (people, straps))[np.arange(people)[:, None, None], strap]
        columns["strap"] = np.char.add("strap ", strap.astype(str))

    none = np.broadcast_to(tastes[:, -1, None], shape[:2])
    luck = np.dstack([utility, none]) + random.gumbel(size=(people, each, 4))
    rows = np.arange(luck.size)
    table = pd.DataFrame({name: x.ravel() for name, x in columns.items()}, rows[rows % 4 < 3])
    table = table.reindex(rows).assign(
        task=rows // 4,
        person=rows // (4 * each),
        option=["a", "b", "c", "none"] * (people * each),
        chosen=(luck == luck.max(axis=2, keepdims=True)).ravel(),
    )
    roles = {"set_id": "task", "item": "option", "chosen": "chosen", "person": "person"}
    # Some sets offer the same watch twice.
    with collecting_cautions():
        return sda.read_choices(table, none="none", attributes=[*columns], **roles)  # type: ignore[arg-type]
