"""How time and memory grow with the data.

python -m benchmarks.scaling [tenfold] [ragged] [wait]

Each measurement has a process of its own. Memory is the peak above what it held at the start,
read from Linux's /proc.
"""

import multiprocessing
import sys
import time
from collections.abc import Callable
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

import pandas as pd
import torch

import sda_core as sda
from benchmarks.memory import forget_peak, megabytes
from benchmarks.shapes import AMADEUS, OUTBRAIN, Shape, generate, read
from sda_core.model.tensors import to_batch
from sda_core.training.checkpoints import Checkpoints
from sda_core.training.loop import Learner, Schedule, train

SCENARIO = sda.Scenario("", (sda.Change("x0", "amount", 0.5),))
ROUNDS = 5
WORKS = ("reading", "an epoch", "predicting", "explaining", "a market scenario")


def cost(work: str, path: Path, model_path: Path) -> tuple[float, float]:
    model, table = sda.load(model_path), pd.read_parquet(path)
    data = read(table)

    def epoch(data: sda.ChoiceData) -> None:
        batch = to_batch(data, model.encoding).to(torch.device("cpu"), torch.float32)
        learner = Learner(model.scorer.float().requires_grad_())
        train(
            learner,
            batch,
            None,
            Schedule(1, 256, 1e-3, lambda _: 1),
            lambda *_: None,
            Checkpoints(),
        )

    ways: tuple[Callable[[sda.ChoiceData], object], ...] = (
        lambda data: read(data.table),
        epoch,
        model.predict,
        model.explain,
        lambda data: sda.Market(model, data).simulate(SCENARIO).shares(),
    )
    do = ways[WORKS.index(work)]
    do(data.sample(50))
    forget_peak()
    held, seconds = megabytes("VmRSS"), []
    for _ in range(ROUNDS):
        started = time.perf_counter()
        do(data)
        seconds.append(time.perf_counter() - started)
    return median(seconds), megabytes("VmHWM") - held


def compare(small: pd.DataFrame, large: pd.DataFrame) -> None:
    print(f"{len(small):,} rows, then {len(large):,}")
    with TemporaryDirectory() as name:
        folder = Path(name)
        sda.fit(read(small).sample(3_000), "sda_anchored", dimensions=2).save(folder / "model.sda")
        small.to_parquet(folder / "small")
        large.to_parquet(folder / "large")
        with multiprocessing.get_context("spawn").Pool(1, maxtasksperchild=1) as pool:
            for work in WORKS:
                (seconds, memory), (more_seconds, more_memory) = (
                    pool.apply(cost, (work, folder / size, folder / "model.sda"))
                    for size in ("small", "large")
                )
                print(
                    f"{work:<18} {seconds:5.2f} s, then {more_seconds / seconds:4.1f} times;"
                    f" {memory:4.0f} MB, then {more_memory / memory:4.1f} times",
                    flush=True,
                )


def tenfold() -> None:
    compare(generate(AMADEUS, AMADEUS.sets // 2), generate(AMADEUS, 5 * AMADEUS.sets))


def ragged() -> None:
    """Padding every set to the largest would cost 200 times as much."""
    fives = generate(Shape(100_000, 5, 4.999, OUTBRAIN.features))
    giant = generate(Shape(1, 1_000, 999.999, OUTBRAIN.features), first=100_000)
    compare(fives, pd.concat([fives, giant], ignore_index=True))


def wait() -> None:
    """The figures behind the Train page's expected wait."""
    for data in (sda.load_example("swissmetro"), read(generate(AMADEUS))):
        for name in ("sda_anchored", "sda_ensemble"):
            started = time.perf_counter()
            sda.fit(data, name)
            print(f"{name}, {len(data.table):,} rows: {time.perf_counter() - started:.0f} s")


if __name__ == "__main__":
    parts = {"tenfold": tenfold, "ragged": ragged, "wait": wait}
    for wanted in sys.argv[1:] or parts:
        parts[wanted]()
