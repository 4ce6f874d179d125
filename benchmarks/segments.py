"""Whether People finds the segments that were planted, and no others.

python -m benchmarks.segments STUDIES [CROWD ...]

A study has 600 people who make 15 choices each, or for watches 200 who make 10 (with straps, 20).
Times are of the processor.
"""

import re
import sys
import time

import numpy as np
import pandas as pd

import sda_core as sda
from benchmarks import crowds, watches
from benchmarks.crowds import Survey, ThreeSegments
from sda_core.analysis.people.segments import Segments
from sda_core.choices.data import ChoiceData
from sda_core.errors import collecting_cautions

# With whether the attributes' directions are declared.
CROWDS: dict[str, tuple[crowds.Tastes, bool]] = {
    "three": (ThreeSegments(), False),
    "normal": (crowds.normal, False),
    "log-normal": (crowds.log_normal, False),
    "gamma": (crowds.gamma, False),
    "unequally-careful": (crowds.unequally_careful, False),
    "three-declared": (ThreeSegments(), True),
    "normal-declared": (crowds.normal, True),
    "three-blurred": (ThreeSegments(spread=0.2), False),
    "three-faint": (ThreeSegments(base=0.35), False),
}


# With the number of kinds of strap.
WATCHES: dict[str, tuple[watches.Places, int]] = {
    "watches-two": (watches.two_segments, 0),
    "watches-normal": (watches.normal, 0),
    "watches-skewed": (watches.skewed, 0),
    "straps-two": (watches.two_segments, 40),
    "straps-normal": (watches.normal, 40),
}


def study(name: str, seed: int) -> dict[str, float]:
    if name in WATCHES:
        places, straps = WATCHES[name]
        return _searched(watches.survey(places, seed, each=20 if straps else 10, straps=straps))[1]
    tastes, declared = CROWDS[name]
    survey = Survey.of(tastes, seed)
    segments, found = _searched(survey.read(declared))
    if isinstance(tastes, ThreeSegments) and len(segments) == 3:
        found |= _against_the_truth(segments, tastes, survey)
    return found


def _searched(data: ChoiceData) -> tuple[Segments, dict[str, float]]:
    start = time.process_time()
    model = sda.fit(data, "sda_personal")
    fitted = time.process_time()
    segments = sda.People(model, data).segments
    found = {
        "segments": len(segments),
        "could tell": segments.could_tell,
        "time over the fit's": (time.process_time() - fitted) / (fitted - start),
    }
    return segments, found


def _against_the_truth(
    segments: Segments, truth: ThreeSegments, survey: Survey
) -> dict[str, float]:
    placed = segments.membership().to_numpy().argmax(axis=1)
    planted = [np.bincount(np.flatnonzero(placed == own) % 3).argmax() for own in range(3)]
    table = segments.tastes()
    ends = [re.findall(r"[\d.]+", label) for label in table.index.unique("step")]
    step = np.array([float(high) - float(low) for high, low in ends])
    worths = (crowds.SIGNS * step * truth.means[planted]).ravel()
    return {
        "placed": crowds.rightly_placed(placed),
        "by the truth": crowds.rightly_placed(truth.placed_by_the_truth(survey)),
        "covered": np.mean((table["worth_low"] < worths) & (worths < table["worth_high"])),
    }


def main(studies: int, names: list[str]) -> None:
    for name in names or [*CROWDS, *WATCHES]:
        with collecting_cautions():
            table = pd.DataFrame([study(name, seed) for seed in range(1, studies + 1)])
        print(name, table.round(3), sep="\n", flush=True)


if __name__ == "__main__":
    main(int(sys.argv[1]), sys.argv[2:])
