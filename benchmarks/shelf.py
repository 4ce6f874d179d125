"""The optimiser: how near it comes to the truth, whether its intervals cover, and its speed.

python -m benchmarks.shelf worlds|billion|decoys|speed [FIRST_SEED]
"""

import sys
import time

import numpy as np

import sda_core as sda
from benchmarks import shelf_worlds as worlds
from benchmarks.shelf_worlds import TODAY, VARY, Cameras, cost

WORLDS, SEEDS, LOOPED = 20, 10, 40


def in_worlds(first: int) -> None:
    rows = []
    for seed in range(first, first + WORLDS):
        world = Cameras(seed)
        data, profit = world.answers(), world.true_profit()
        found = sda.Shelf(sda.fit(data, "sda_personal"), TODAY, data).best(VARY, "price", cost)
        gain, earned = found.gain, profit(found.products)
        truth = earned - profit(TODAY)
        rows.append((earned / world.true_best(), truth, gain.value, gain.low, gain.high))
        print(seed, np.round([*rows[-1], found.optimism], 3), flush=True)
    part, truth, estimate, low, high = np.array(rows).T
    called_for = 2 * 1.96 * np.std(estimate - truth, ddof=1)
    print(f"Of the true best profit: {part.mean():.1%} on average, {part.min():.1%} at worst")
    print(f"Covered in {((low <= truth) & (truth <= high)).sum()} of {WORLDS} worlds")
    print(f"Width over what the errors' spread calls for: {(high - low).mean() / called_for:.2f}")
    print(f"Mean error {(estimate - truth).mean():+.2f}, on a mean true gain of {truth.mean():.2f}")


def in_a_billion(first: int) -> None:
    model = sda.fit(worlds.three_amounts(), "mnl")
    products, question, optimum = worlds.billion(model)
    for seed in range(first, first + SEEDS):
        found = sda.Shelf(model, products).best(**question, seed=seed)
        print(f"{found.profit / optimum:.2%} of the optimum in {found.ranking.scored:,} trials")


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
