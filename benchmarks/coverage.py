"""How often a 95% interval holds the truth, on simulated choosers whose truth is known.

python -m benchmarks.coverage MODEL STUDIES [PEOPLE]
"""

import sys

import numpy as np
import pandas as pd
from scipy.special import softmax

import sda_core as sda
from sda_core.choices.values.cells import Floats
from sda_core.errors import collecting_cautions

SETS, SLOPES = 600, np.array([-1.0, 0.7])
PRICE_CHANGES = np.linspace(-50, 50, 201)


def shares(x: Floats, percent: float = 0.0) -> Floats:
    """[sets, options], with the first option's price changed by so much."""
    utility = x @ SLOPES
    utility[:, 0] += SLOPES[0] * x[:, 0, 0] * percent / 100
    return np.asarray(softmax(utility, axis=1))


def study(name: str, seed: int, people: int) -> dict[str, bool]:
    random = np.random.default_rng(seed)
    x = random.uniform(1, 5, (SETS, 3, 2))
    luck = x @ SLOPES + random.gumbel(size=(SETS, 3))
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

    first = shares(x)[:, 0].mean()
    revenues = [shares(x, by)[:, 0] @ x[:, 0, 0] * (100 + by) for by in PRICE_CHANGES]
    intervals = {
        "change in share": (*change, shares(x, 10)[:, 0].mean() - first),
        "elasticity": (*elasticity, (shares(x, 0.01)[:, 0].mean() / first - 1) / 1e-4),
        "willingness to pay": (worth.low, worth.high, -SLOPES[1] / SLOPES[0]),
        "best price": (best.low, best.high, PRICE_CHANGES[np.argmax(revenues)]),
        "share in one set": (*one_set, shares(x)[0, 0]),
    }
    return {figure: bool(low <= truth <= high) for figure, (low, high, truth) in intervals.items()}


def main() -> None:
    name, studies = sys.argv[1], int(sys.argv[2])
    people = int(sys.argv[3]) if sys.argv[3:] else SETS // 5
    with collecting_cautions():
        covered = pd.DataFrame([study(name, seed, people) for seed in range(studies)])
    print(f"{name}, {studies} studies of {people} people")
    print(covered.mean().map("{:.0%}".format).to_string())


if __name__ == "__main__":
    main()
