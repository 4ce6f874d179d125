"""How often a 95% interval holds the truth, on simulated choosers whose truth is known.

python -m benchmarks.coverage MODEL STUDIES [PEOPLE [SPREAD]]

SPREAD is the standard deviation of people's slopes, as a share of their mean.
"""

import sys
from functools import partial
from itertools import product

import numpy as np
import pandas as pd
from numpy.polynomial.hermite_e import hermegauss
from scipy.optimize import brentq
from scipy.special import softmax

import sda_core as sda
from sda_core.choices.values.cells import Floats
from sda_core.errors import collecting_cautions

SETS, SLOPES = 600, np.array([-1.0, 0.7])
NODES = 9
PRICE_CHANGES = np.linspace(-50, 50, 201)


def true_shares(x: Floats, spread: float, percent: float = 0.0) -> Floats:
    """[sets, options], with the first option's price changed by so much. By Gauss-Hermite."""
    nodes, weights = hermegauss(NODES if spread else 1)
    slopes = SLOPES * (1 + spread * np.array(list(product(nodes, nodes))))
    dearer = x.copy()
    dearer[:, 0, 0] *= 1 + percent / 100
    return np.average(softmax(dearer @ slopes.T, axis=1), 2, np.outer(weights, weights).ravel())


def true_worth(x: Floats, spread: float, options: pd.DataFrame) -> float:
    """The price rise that, with one more of quality, leaves these options' total share alone."""
    changed = np.zeros((SETS, 3), dtype=bool)
    changed[options["set"].astype(int), options["option"].map("abc".index)] = True

    def total(quality: float, rise: float) -> float:
        return float(true_shares(x + changed[:, :, None] * [rise, quality], spread)[changed].sum())

    return brentq(lambda rise: total(1, rise) - total(0, 0), 0, 3)


def study(name: str, seed: int, people: int, spread: float) -> dict[str, bool]:
    random = np.random.default_rng(seed)
    x = random.uniform(1, 5, (SETS, 3, 2))
    own = (SLOPES * (1 + spread * random.normal(size=(people, 2))))[np.arange(SETS) % people]
    luck = (x * own[:, None]).sum(axis=2) + random.gumbel(size=(SETS, 3))
    number = np.arange(SETS).repeat(3)
    table = pd.DataFrame(x.reshape(-1, 2), columns=["price", "quality"]).assign(
        set=number,
        item=list("abc") * SETS,
        person=number % people,
        chosen=(luck == luck.max(axis=1, keepdims=True)).ravel(),
    )
    data = sda.read_choices(table, set_id="set", item="item", chosen="chosen", person="person")
    model = sda.fit(data, name)
    refits = sda.refit(model, data) if model.covariance is None else []
    market = sda.Market(model, data, refits)

    dearer = sda.Scenario("", (sda.Change("price", "percent", 10, ("a",)),))
    change = market.simulate(dearer).shares()[["change_low", "change_high"]].to_numpy()[0]
    elasticity = market.elasticities("price")[["elasticity_low", "elasticity_high"]].to_numpy()[0]
    worth, best = market.willingness_to_pay("quality", 1, "price"), market.best_price("a", "price")
    edit = sda.WhatIf.start(model, table.head(3)).bands(refits)
    one_set = edit[["after_low", "after_high"]].to_numpy()[0]

    shares = partial(true_shares, x, spread)
    first = shares()[:, 0].mean()
    revenues = [shares(by)[:, 0] @ x[:, 0, 0] * (100 + by) for by in PRICE_CHANGES]
    intervals = {
        "change in share": (*change, shares(10)[:, 0].mean() - first),
        "elasticity": (*elasticity, (shares(0.01)[:, 0].mean() / first - 1) / 1e-4),
        "willingness to pay": (worth.low, worth.high, true_worth(x, spread, worth.options)),
        "best price": (best.low, best.high, PRICE_CHANGES[np.argmax(revenues)]),
        "share in one set": (*one_set, shares()[0, 0]),
    }
    return {figure: bool(low <= truth <= high) for figure, (low, high, truth) in intervals.items()}


def main() -> None:
    name, studies = sys.argv[1], int(sys.argv[2])
    people = int(sys.argv[3]) if sys.argv[3:] else SETS // 5
    spread = float(sys.argv[4]) if sys.argv[4:] else 0.0
    with collecting_cautions():
        covered = pd.DataFrame([study(name, seed, people, spread) for seed in range(studies)])
    print(f"{name}, {studies} studies of {people} people, spread {spread:g}")
    print(covered.mean().map("{:.0%}".format).to_string())


if __name__ == "__main__":
    main()
