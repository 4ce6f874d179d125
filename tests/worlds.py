"""Choosers with a known truth, written in NumPy so that they owe nothing to the library."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

import sda_core as sda


@dataclass(frozen=True)
class World:
    """Section A.2 over hidden dimensions `x @ loadings.T`. Without loss aversion, a plain logit."""

    loadings: list
    loss_aversion: float | None

    def draw(self, sets, seed=0):
        """The choices, each row's true values, and its true probability."""
        random, loadings = np.random.default_rng(seed), np.array(self.loadings)
        visit = np.arange(sets).repeat(random.integers(2, 7, sets))
        spread = random.uniform(0.3, 1.2, (sets, loadings.shape[1]))[visit]
        x = spread * random.normal(size=spread.shape)
        values = pd.DataFrame(x @ loadings.T)
        score = values.sum(axis=1)
        if self.loss_aversion is not None:
            within = values.groupby(visit)
            felt = np.tanh(values - within.transform("mean"))
            extent = within.transform("max") - within.transform("min")
            weights = 2 * len(loadings) * extent.div(extent.sum(axis=1), axis=0)
            score = (weights * felt.where(felt > 0, self.loss_aversion * felt)).sum(axis=1)
        luck = score + random.gumbel(size=len(score))
        table = pd.DataFrame(100 + 10 * x).add_prefix("x")
        table = table.assign(
            visit=visit,
            option=table.groupby(visit).cumcount(),
            chosen=(luck == luck.groupby(visit).transform("max")).astype(int),
        )
        data = sda.read_choices(table, set_id="visit", item="option", chosen="chosen")
        odds = np.exp(score)
        return data, values.to_numpy(), (odds / odds.groupby(visit).transform("sum")).to_numpy()


def shop_scores(values, reference, weights):
    """The hand-set shopper's scores, from (cheapness, quality) pairs."""
    felt = np.tanh(np.array(values, dtype=float) - reference)
    return np.where(felt > 0, felt, 2.25 * felt) @ weights


def shop_context(values):
    """The hand-set shopper's reference point and weights for a set."""
    values = np.array(values, dtype=float)
    roots = np.sqrt(np.ptp(values, axis=0))
    return values.mean(axis=0), 3 * roots / roots.sum()


def shelf(**options):
    """One set for the shop, from (cheapness, quality) pairs."""
    rows = [(1, name, 300 - 100 * cheap, 3 + good) for name, (cheap, good) in options.items()]
    return pd.DataFrame(rows, columns=["visit", "option", "price", "quality"])


def trips(sets=300, seed=0):
    """A small table with a bit of everything: ragged sets, a category, gaps and a chooser."""
    random = np.random.default_rng(seed)
    trip = np.arange(sets).repeat(random.integers(2, 6, sets))
    table = pd.DataFrame({"trip": [f"t{number:03}" for number in trip], "person": trip // 3})
    table = table.assign(
        option="option " + (table.groupby("trip").cumcount() + 1).astype(str),
        price=random.uniform(20, 120, len(trip)).round(),
        minutes=random.uniform(30, 200, len(trip)).round(),
        operator=random.choice(["red", "green", "blue"], len(trip)),
        age=random.integers(18, 80, sets)[trip // 3],
    )
    luck = -0.03 * table["price"] - 0.01 * table["minutes"] + 0.5 * (table["operator"] == "red")
    luck += random.gumbel(size=len(trip))
    table["chosen"] = (luck == luck.groupby(trip).transform("max")).astype(int)
    table.loc[random.random(len(trip)) < 0.05, "minutes"] = np.nan
    return table


def read_trips(table, **roles):
    features = ["price", "minutes", "operator", "age"]
    usual = {"set_id": "trip", "item": "option", "chosen": "chosen", "person": "person"}
    return sda.read_choices(table, **{**usual, "attributes": features, **roles})
