"""What the personal model costs.

python -m benchmarks.personal [people] [levels] [amadeus] [small]

Each fit has a process of its own. Time is processor time, and memory the rise in its peak.
"""

import multiprocessing
import sys
import time
from collections.abc import Callable
from functools import partial

import sda_core as sda
from benchmarks import levels as many_levels
from benchmarks.choosers import CHOICES_EACH, simulate
from benchmarks.memory import forget_peak, megabytes
from benchmarks.shapes import AMADEUS, generate, read
from sda_core.errors import collecting_cautions

PERSONAL = "sda_personal"
Source = Callable[[], sda.ChoiceData]


def _cost(source: Source, name: str) -> tuple[float, float]:
    with collecting_cautions():
        data = source()
        sda.fit(data.sample(30), "mnl")
        forget_peak()
        held, started = megabytes("VmRSS"), time.process_time()
        sda.fit(data, name)
    return time.process_time() - started, megabytes("VmHWM") - held


def compare(title: str, first: tuple[Source, str], second: tuple[Source, str]) -> None:
    with multiprocessing.get_context("spawn").Pool(1, maxtasksperchild=1) as pool:
        (seconds, memory), (then, more) = (pool.apply(_cost, own) for own in (first, second))
    print(
        f"{title}: {seconds:.1f} s, then {then:.1f} s ({then / seconds:.2f} times);"
        f" {memory:.0f} MB, then {more:.0f} MB ({more / memory:.2f} times)",
        flush=True,
    )


def _amadeus() -> sda.ChoiceData:
    return read(generate(AMADEUS))


def _swissmetro(sets: int | None = None) -> sda.ChoiceData:
    data = sda.load_example("swissmetro")
    return data.split(sets / len(data))[1] if sets else data


def people() -> None:
    few, many = (partial(simulate, "normal tastes", n * CHOICES_EACH, 0) for n in (400, 4000))
    compare("400 people, then 4,000", (few, PERSONAL), (many, PERSONAL))


def _survey(count: int) -> sda.ChoiceData:
    return many_levels.read(many_levels.survey(300, count).table)


def levels() -> None:
    few, many = (partial(_survey, count) for count in (4, 40))
    compare("4 levels, then 40", (few, PERSONAL), (many, PERSONAL))


def amadeus() -> None:
    compare("Amadeus, sda_anchored then this", (_amadeus, "sda_anchored"), (_amadeus, PERSONAL))


def small() -> None:
    few = partial(_swissmetro, 200)
    compare("Swissmetro, then 200 sets of it", (_swissmetro, PERSONAL), (few, PERSONAL))


if __name__ == "__main__":
    parts: dict[str, Callable[[], None]] = {
        "people": people,
        "levels": levels,
        "amadeus": amadeus,
        "small": small,
    }
    for wanted in sys.argv[1:] or parts:
        parts[wanted]()
