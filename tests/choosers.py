"""Logit choosers between price and quality, whose every true figure can be worked out."""

import numpy as np
import pandas as pd
from scipy.special import softmax

import sda_core as sda

SLOPES = np.array([-1.0, 0.7])
ROLES = {"set_id": "set", "item": "item", "chosen": "chosen", "person": "person"}
DEARER = sda.Scenario("Dearer", (sda.Change("price", "percent", 10, ("a",)),), price="price")


def offers(sets, seed=0, options=3):
    """[sets, options, (price, quality)]"""
    return np.random.default_rng([seed, 0]).uniform(1, 5, (sets, options, 2))


def choose(x, utility=None, each=5, seed=0, names="abcde", columns=("price", "quality")):
    utility = x @ SLOPES if utility is None else utility
    luck = utility + np.random.default_rng([seed, 1]).gumbel(size=utility.shape)
    sets, options = utility.shape
    number = np.arange(sets).repeat(options)
    return pd.DataFrame(x.reshape(len(number), -1), columns=list(columns)).assign(
        set=number,
        item=list(names[:options]) * sets,
        person=number // each,
        chosen=(luck == luck.max(axis=1, keepdims=True)).ravel().astype(int),
    )


def read(table, **options):
    return sda.read_choices(table, **ROLES | options)


def true_change(x):
    """In a's share, under `DEARER`."""
    dearer = x.copy()
    dearer[:, 0, 0] *= 1.1
    return (softmax(dearer @ SLOPES, axis=1) - softmax(x @ SLOPES, axis=1))[:, 0].mean()


def cameras(people=150, seed=0):
    """Four cameras and none, before people who differ. Zoom is worth $60 to the average one."""
    random, each = np.random.default_rng(seed), 12
    size = (people * each, 5)
    x = np.stack([random.choice([79, 129, 179, 229, 279], size), random.integers(0, 2, size)], 2)
    tastes = random.normal([-0.02, 1.2, -2.2], [0.018, 1.0, 1.0], (people, 3)).repeat(each, axis=0)
    utility = (x * tastes[:, None, :2]).sum(axis=2)
    utility[:, 4], x[:, 4] = tastes[:, 2], 0
    return choose(x, utility, each, seed, [*"abcd", "none"], ("price", "zoom"))
