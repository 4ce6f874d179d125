"""Conjoint surveys with many levels, answered by people whose tastes are known."""

from typing import NamedTuple

import numpy as np
import pandas as pd

import sda_core as sda
from sda_core.choices.values.cells import Floats

OPTIONS = 5


class Survey(NamedTuple):
    """`likings` is [people, categories, levels]. `chance` is each row's true probability."""

    table: pd.DataFrame
    likings: Floats
    chance: Floats


def survey(
    people: int, levels: int, categories: int = 1, tasks: int = 16, spread: float = 1.5
) -> Survey:
    """A third of the variance of each liking is common: people like a whole family of levels."""
    random = np.random.default_rng(0)
    families = random.normal(size=(people, categories, 2))[:, :, np.arange(levels) % 2]
    alone = random.normal(size=(people, categories, levels))
    likings = (
        random.normal(0, 0.5, (categories, levels)) + spread * (families + 2**0.5 * alone) / 3**0.5
    )

    task = np.arange(people * tasks).repeat(OPTIONS)
    person, price = task // tasks, random.integers(2, 7, len(task))
    table = pd.DataFrame({"task": task, "option": np.arange(len(task)) % OPTIONS, "person": person})
    utility = -0.5 * random.lognormal(0, 0.4, people)[person] * price
    for number in range(categories):
        level = random.integers(levels, size=len(task))
        table[f"kind {number}"] = pd.Series(level).map("level {:02}".format)
        utility += likings[person, number, level]
    odds = np.exp(utility).reshape(-1, OPTIONS)
    luck = np.log(odds) + random.gumbel(size=odds.shape)
    table = table.assign(price=price, chosen=(luck == luck.max(axis=1, keepdims=True)).ravel())
    return Survey(table, likings, (odds / odds.sum(axis=1, keepdims=True)).ravel())


def read(table: pd.DataFrame) -> sda.ChoiceData:
    return sda.read_choices(table, set_id="task", item="option", chosen="chosen", person="person")
