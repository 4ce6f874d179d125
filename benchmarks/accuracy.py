"""Held-out accuracy against LightGBM, and how often the ensemble's bands hold the truth.

python -m benchmarks.accuracy [bundled] [medoid] [bands]
"""

import sys
from functools import partial

import numpy as np
import pandas as pd

import sda_core as sda
from benchmarks.speed import timed
from benchmarks.trees import boosted
from sda_core.analysis.evaluate import scores_by_set
from sda_core.choices.values.cells import Floats
from sda_core.teaching.shop import hand_set_model, simulate_shop

DATASETS, FOLDS = ("swissmetro", "modecanada", "electricity", "car"), 5
POINTS, SPACE = 10, 5


def fitted(name: str, training: sda.ChoiceData, test: sda.ChoiceData) -> Floats:
    """Trees are not told which way prices work, so the other models are not either."""
    return sda.fit(training, name, less_is_better=[], more_is_better=[]).log_probability(test)


RIVALS = {name: partial(fitted, name) for name in ("mnl", "sda_anchored", "sda_ensemble")}


def bundled() -> None:
    rows = []
    for dataset in DATASETS:
        data = sda.load_example(dataset)
        fold = (np.random.default_rng(0).permutation(data.people) % FOLDS)[data.person_of_set]
        for held in range(FOLDS):
            training, test = data.select(fold != held), data.select(fold == held)
            for name, rival in {"LightGBM": partial(boosted), **RIVALS}.items():
                logs, seconds = timed(partial(rival, training, test))
                rows.append((dataset, name, -logs @ test.picks / len(data), seconds))
    totals = pd.DataFrame(rows, columns=["data", "model", "log_loss", "seconds"])
    print(totals.groupby(["data", "model"], sort=False).sum().round(4).to_string())


def clouds(sets: int, seed: int) -> sda.ChoiceData:
    """The point nearest to all the others is chosen."""
    points = np.random.default_rng(seed).random((sets, POINTS, SPACE))
    far = np.linalg.norm(points[:, :, None] - points[:, None], axis=3).sum(axis=2)
    cloud, point = np.divmod(np.arange(sets * POINTS), POINTS)
    table = pd.DataFrame(points.reshape(-1, SPACE)).add_prefix("x")
    table = table.assign(cloud=cloud, point=point, chosen=point == far.argmin(axis=1)[cloud])
    return sda.read_choices(table, set_id="cloud", item="point", chosen="chosen")


def medoid() -> None:
    training, test = clouds(50_000, seed=10), clouds(10_000, seed=11)
    for name, rival in (("sda_ensemble", RIVALS["sda_ensemble"]), ("LightGBM", partial(boosted))):
        logs, seconds = timed(partial(rival, training, test))
        print(f"{name}: {scores_by_set(test, logs)['top_1'].mean():.1%} in {seconds:.0f} s")


def bands() -> None:
    truth = hand_set_model()
    shelves = simulate_shop(truth, 300, seed=1).table.groupby("visit")
    for sets in (1_000, 10_000):
        model, held = sda.fit(simulate_shop(truth, sets), "sda_ensemble"), []
        for _, shelf in shelves:
            band = sda.WhatIf.start(model, shelf).bands()
            true = truth.predict(shelf)["probability"].to_numpy()
            held += [*((band["after_low"] <= true) & (true <= band["after_high"]))]
        print(f"{sets:,} sets: {np.mean(held):.0%} of bands hold the true probability")


if __name__ == "__main__":
    parts = {"bundled": bundled, "medoid": medoid, "bands": bands}
    for wanted in sys.argv[1:] or parts:
        parts[wanted]()
