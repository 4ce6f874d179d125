"""People with known tastes, written in NumPy so that they owe nothing to the library."""

import numpy as np
import pandas as pd

import sda_core as sda

FEATURES = ["price", "zoom", "brand"]


def tastes(people, seed=0):
    """By person: price is always disliked, and whoever minds it most is also keenest on none."""
    normal = np.random.default_rng(seed).normal(size=(4, people))
    return pd.DataFrame(
        {
            "price": -0.02 * np.exp(0.5 * normal[0]),
            "zoom": 0.15 + 0.15 * normal[1],
            "brand = Acme": 0.5 + 1.2 * normal[2],
            "none of these": -2.5 + 0.6 * normal[0] + 0.8 * normal[3],
        }
    )


def answers(people, each, seed=0, guessers=0):
    """Three cameras and none. The first so many people answer at random."""
    random = np.random.default_rng(seed + 100)
    sets = len(people) * each
    task = np.arange(sets).repeat(4)
    table = pd.DataFrame(
        {
            "task": task,
            "option": ["a", "b", "c", "none"] * sets,
            "person": task // each,
            "price": random.uniform(50, 250, len(task)).round(),
            "zoom": random.integers(1, 11, len(task)),
            "brand": random.choice(["Acme", "Bolt"], len(task)),
        }
    )
    own, is_none = people.iloc[table["person"]].reset_index(drop=True), table["option"] == "none"
    utility = own["price"] * table["price"] + own["zoom"] * table["zoom"]
    utility += own["brand = Acme"] * (table["brand"] == "Acme")
    utility = utility.where(~is_none, own["none of these"]) * (table["person"] >= guessers)
    luck = utility + random.gumbel(size=len(task))
    table["chosen"] = (luck == luck.groupby(task).transform("max")).astype(int)
    table[FEATURES] = table[FEATURES].where(~is_none)
    return table


def read(table, **roles):
    usual = {"set_id": "task", "item": "option", "chosen": "chosen", "person": "person"}
    return sda.read_choices(table, **{**usual, "none": "none", "attributes": FEATURES, **roles})


def decoy_takers(sets, seed=0):
    """Logit choosers, but for a bonus to an option that beats a rival on both attributes."""
    random = np.random.default_rng(seed)
    x = random.uniform(0, 3, (sets, 3, 2))
    beats = (x[:, :, None] > x[:, None]).all(axis=3).any(axis=2)
    luck = 0.6 * x.sum(axis=2) + 1.0 * beats + random.gumbel(size=(sets, 3))
    table = pd.DataFrame(x.reshape(-1, 2), columns=["size", "speed"]).assign(
        task=np.arange(sets).repeat(3),
        option=list("abc") * sets,
        chosen=(luck == luck.max(axis=1, keepdims=True)).ravel(),
    )
    return sda.read_choices(
        table, set_id="task", item="option", chosen="chosen", attributes=["size", "speed"]
    )
