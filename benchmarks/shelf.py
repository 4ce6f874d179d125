"""The optimiser: how near it comes to the truth, whether its intervals cover, and its speed.

python -m benchmarks.shelf worlds|billion|decoys|speed [FIRST_SEED]
"""

import sys
import time
from itertools import product

import numpy as np
import pandas as pd

import sda_core as sda
from benchmarks import shelf_worlds as worlds
from benchmarks.shelf_billions import nine_attributes, three_products
from benchmarks.shelf_worlds import TODAY, VARY, Cameras, cost

WORLDS, SEEDS, LOOPED = 20, 10, 40


def in_worlds(first: int) -> None:
    """From a shelf that is nearly the best already, and from one that is priced far too low."""
    shelves = {"good": TODAY, "cheap": TODAY.assign(price=[100, 130, 160, 220, 130])}
    rows = []
    for seed in range(first, first + WORLDS):
        world = Cameras(seed)
        data, profit, most = world.answers(), world.true_profit(), world.true_best()
        model = sda.fit(data, "sda_personal")
        models = {"as fitted": model, "given": model.given(data)}
        for name, start in product(models, shelves):
            found = sda.Shelf(models[name], shelves[start], data).best(VARY, "price", cost)
            earned, gain = profit(found.products), found.gain
            truth = earned - profit(shelves[start])
            covers, width = gain.low <= truth <= gain.high, gain.high - gain.low
            rows.append((name, start, earned / most, truth, gain.value - truth, covers, width))
    columns = ["model", "shelf", "part", "truth", "error", "covers", "width"]
    for case, own in pd.DataFrame(rows, columns=columns).groupby(["model", "shelf"]):
        part, called_for = own["part"], 2 * 1.96 * own["error"].std()
        print(
            f"{case}: earns {part.mean():.1%} of the true best, at worst {part.min():.1%}, and 97%"
            f" in {(part >= 0.97).sum()}. Covers in {own['covers'].sum()} of {WORLDS}, at"
            f" {own['width'].mean() / called_for:.2f} times the width called for. Mean error"
            f" {own['error'].mean():+.2f} on a gain of {own['truth'].mean():.2f}."
        )


def in_a_billion(first: int) -> None:
    for problem in (three_products, nine_attributes):
        parts = []
        for seed in range(first, first + SEEDS):
            shelf, question, optimum = problem(seed)
            parts.append(shelf.best(**question).profit / optimum)
        print(f"{problem.__name__}: {np.mean(parts):.2%} of the optimum, {min(parts):.2%} at worst")


def with_decoys(first: int) -> None:
    for bonus in (1.0, 0.0):
        added = 0
        for seed in range(first, first + SEEDS):
            model = sda.fit(worlds.duel_answers(bonus, seed), "sda_personal")
            added += "Decoy" in sda.Shelf(model, worlds.DUEL).best(**worlds.DECOY).products.index
        print(f"With a bonus of {bonus} for dominating, a decoy was added in {added} of {SEEDS}")


def speed(first: int) -> None:
    """The whole of `best` on 10,000 line-ups, against `predict` on a table that is ready made."""
    for with_age in (False, True):
        data = Cameras(first).answers(with_age=with_age)
        personal = sda.fit(data, "sda_personal")
        models = {
            "mnl": sda.fit(data, "mnl"),
            "sda_personal": personal,
            "sda_personal, given": personal.given(data),
        }
        for name, model in models.items():
            grid = {"price": np.linspace(100, 250, 20), "zoom": worlds.ZOOMS}
            began = time.process_time()
            found = sda.Shelf(model, TODAY, data).best(dict.fromkeys(VARY, grid), "price", cost)
            each = (time.process_time() - began) / found.ranking.scored
            looped = _seconds_to_predict(model, data)
            print(
                f"{name:<20} {'with' if with_age else 'no':>4} age: {1e6 * each:6.1f} us against"
                f" {1e3 * looped:4.1f} ms, {looped / each:,.0f} times as fast."
                f" {found.ranking.rechecked} rechecked.",
                flush=True,
            )


def _seconds_to_predict(model: sda.ChoiceModel, data: sda.ChoiceData) -> float:
    people = data.table.drop_duplicates("person").filter(["person", "age"])
    options = TODAY.reindex([*TODAY.index, "none"]).rename_axis("option").reset_index()
    table = people.assign(task=people["person"]).merge(options, how="cross")
    prices = np.linspace(100, 250, LOOPED)
    tables = [
        table.assign(price=table["price"].mask(table["option"] == "Pro", at)) for at in prices
    ]
    model.predict(table)
    began = time.process_time()
    for own in tables:
        model.predict(own)
    return (time.process_time() - began) / LOOPED


if __name__ == "__main__":
    parts = {"worlds": in_worlds, "billion": in_a_billion, "decoys": with_decoys, "speed": speed}
    parts[sys.argv[1]](int(sys.argv[2]) if sys.argv[2:] else 0)
