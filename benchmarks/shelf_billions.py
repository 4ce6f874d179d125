"""Searches among a billion line-ups, under a logit, whose optimum can be worked out exactly.

Costs are rugged, so a product's neighbours say little of where its best version is.
"""

from itertools import product
from typing import Any

import numpy as np
import pandas as pd

import sda_core as sda
from benchmarks.shelf_worlds import survey
from sda_core.choices.values.cells import Floats

STEPS = np.arange(1.0, 11)
Problem = tuple[sda.Shelf, dict[str, Any], float]


def three_products(seed: int) -> Problem:
    """Each has 1,000 versions. Returns the shelf, the arguments of `best`, and the optimum."""
    shelf, slopes, others = _rivals({"price": -0.6, "size": 0.3, "speed": 0.2}, seed)
    smooth = 0.04 * STEPS[:, None] ** 2 + 0.03 * STEPS**2
    random = np.random.default_rng(seed)
    costs = {name: smooth + random.uniform(0, 1.5, smooth.shape) for name in "ABC"}
    versions = np.array([*product(STEPS, repeat=3)])
    margins = [versions[:, 0] - np.tile(own.ravel(), len(STEPS)) for own in costs.values()]
    question = {
        "vary": {name: dict.fromkeys(shelf.products, STEPS) for name in costs},
        "cost": lambda own: costs[own.name][int(own["size"]) - 1, int(own["speed"]) - 1],
    }
    return shelf, question, _optimum([np.exp(versions @ slopes)] * 3, margins, others)


def nine_attributes(seed: int) -> Problem:
    """One product. Only versions that no other beats on both appeal and cost can be the best."""
    random = np.random.default_rng(seed)
    features = {f"feature {n}": random.uniform(0.05, 0.2) for n in range(8)}
    shelf, slopes, others = _rivals({"price": -0.6, **features}, seed)
    costs = 0.012 * STEPS**2 + random.uniform(0, 0.3, (len(features), len(STEPS)))
    appeal, cost = np.zeros(1), np.zeros(1)
    for slope, own in zip(slopes[1:], costs, strict=True):
        appeal, cost = np.add.outer(appeal, slope * STEPS).ravel(), np.add.outer(cost, own).ravel()
        order = np.argsort(-appeal)
        front = order[cost[order] == np.minimum.accumulate(cost[order])]
        appeal, cost = appeal[front], cost[front]
    odds = np.exp(np.add.outer(slopes[0] * STEPS, appeal)).ravel()
    question = {
        "vary": {"Ours": dict.fromkeys(shelf.products, STEPS)},
        "cost": lambda own: costs[range(len(costs)), own.to_numpy(int)[1:] - 1].sum(),
    }
    return shelf, question, _optimum([odds], [np.subtract.outer(STEPS, cost).ravel()], others)


def _rivals(slopes: dict[str, float], seed: int) -> tuple[sda.Shelf, Floats, float]:
    """Two rivals under a fitted logit, with its slopes and the sum of their odds."""
    x = np.random.default_rng(seed).choice(STEPS, (len(slopes), 1_500, 4))
    utility = np.tensordot([*slopes.values()], x, axes=1)
    model = sda.fit(survey(dict(zip(slopes, x, strict=True)), utility, len(utility), seed), "mnl")
    fitted = model.coefficients()["estimate"][list(slopes)].to_numpy()
    rivals = pd.DataFrame(dict.fromkeys(slopes, (5.0, 7.0)), ["Rival", "Other rival"])
    return sda.Shelf(model, rivals), fitted, float(np.exp(rivals.to_numpy() @ fitted).sum())


def _optimum(odds: list[Floats], margins: list[Floats], others: float) -> float:
    """Profit is a ratio. It can reach p only if the sum, over products, of the largest
    odds * (margin - p) reaches p * others. So each product can be searched alone.
    """
    profit = 0.0
    while True:
        picks = [(own * (margins[n] - profit)).argmax() for n, own in enumerate(odds)]
        chosen = np.array([(odds[n][pick], margins[n][pick]) for n, pick in enumerate(picks)])
        better = float(chosen[:, 0] @ chosen[:, 1] / (chosen[:, 0].sum() + others))
        if better <= profit:
            return profit
        profit = better
