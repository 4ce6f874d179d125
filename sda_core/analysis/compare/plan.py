"""What a comparison will fit, and what comes of each fit."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import product

import numpy as np
import pandas as pd

from sda_core.choices.data import ChoiceData
from sda_core.choices.values.cells import Flags
from sda_core.errors import DataError, SdaError
from sda_core.model.held_out import HeldOut
from sda_core.specs.catalog import find_spec
from sda_core.specs.search import Search
from sda_core.specs.spec import Spec
from sda_core.wording import no_such

MOST_SPLITS, MOST_COLUMNS = 100, 5
DIMENSIONS = (1, 2, 4, 8, 16, 24)
PAPER_SIZES = (10, 20, 30, 40, 50)
FEWEST_SETS = 50
HOLD_OUT = {"people": "New people", "sets": "More choices by the same people"}


@dataclass(frozen=True)
class Layout:
    title: str
    models: tuple[str, ...]


LAYOUTS = {
    "models": Layout(
        "Models side by side",
        ("mnl", "mixed_mnl", "mlp", "sda_plus", "sda_anchored", "sda_personal"),
    ),
    "sizes": Layout(
        "By maximum set size (the paper's Table 6)",
        (
            "sda_plus",
            "mnl",
            "svmrank",
            "ranknet",
            "mixed_mnl",
            "adarank",
            "deep_sets",
            "price_quality",
            "random",
        ),
    ),
    "ablations": Layout(
        "Ablations of SDA+ (the paper's Table 7)",
        ("sda_plus", "sda_plus_tanh", "sda_plus_no_mu", "sdr", "sdw", "sdw_single", "mnl"),
    ),
    "dimensions": Layout("By number of dimensions", ("sda_plus", "sda_anchored")),
}


@dataclass(frozen=True)
class Cell:
    """One fit. `at` is the maximum set size or the number of dimensions, by the layout."""

    model: str
    at: int | None
    split: int


@dataclass(frozen=True)
class Result:
    """A cell's scores on its test sets, or the `error` that stopped it.

    `calibration` has rows of (options, sum of probabilities, picks), by band of probability.
    `by_size` has rows of (set size, sets, sum of log-loss, sum of top-1).
    """

    cell: Cell
    scores: dict[str, float] = field(default_factory=dict)
    calibration: tuple[tuple[float, ...], ...] = ()
    by_size: tuple[tuple[float, ...], ...] = ()
    error: str = ""
    converged: bool | None = None
    held_out: HeldOut | None = None


@dataclass(frozen=True)
class Plan:
    """`models` are catalog names, or the names of the specs in `own`.

    Each split holds out whole people or, by `hold_out`, some of each person's sets.
    """

    layout: str
    models: tuple[str, ...]
    steps: tuple[int, ...]
    splits: int
    test: float
    seed: int
    search: Search | None
    own: tuple[Spec, ...]
    hold_out: str

    @property
    def step_name(self) -> str:
        return "dimensions" if self.layout == "dimensions" else "max_set_size"

    def spec(self, name: str) -> Spec:
        by_name = {spec.name: spec for spec in self.own}
        return by_name.get(name) or find_spec(name)

    def cells(self) -> list[Cell]:
        """A whole split at a time, so that a comparison cut short is still paired."""
        steps: Sequence[int | None] = self.steps or [None]
        return [
            Cell(name, at, split)
            for split, at, name in product(range(self.splits), steps, self.models)
            if self.layout != "dimensions" or (at or 1) <= max(1, self.spec(name).most_dimensions)
        ]


def make_plan(
    data: ChoiceData,
    models: Sequence[str | Spec] | None = None,
    layout: str = "models",
    steps: Sequence[int] | None = None,
    splits: int = 3,
    test: float = 0.2,
    seed: int = 0,
    search: Search | None = None,
    hold_out: str = "people",
) -> Plan:
    if layout not in LAYOUTS:
        raise SdaError(no_such("layout", layout, LAYOUTS))
    if not 1 <= splits <= MOST_SPLITS:
        raise SdaError(f"A comparison takes 1 to {MOST_SPLITS} splits, not {splits}.")
    if not 0 <= seed < 2**31:
        raise SdaError(f"The seed must be a whole number from 0 to {2**31 - 1:,}, not {seed}.")
    if steps and (layout == "models" or min(steps) < 1):
        raise SdaError("Steps are set sizes or dimensions, from 1 up, for a layout that has them.")
    if hold_out not in HOLD_OUT:
        raise SdaError(no_such("thing to hold out", hold_out, HOLD_OUT))
    held_out(data, hold_out, test, seed)
    given = [models] if isinstance(models, str | Spec) else models
    given = LAYOUTS[layout].models if given is None else given
    names = tuple(dict.fromkeys(find_spec(model).name for model in given))
    if not steps and layout != "models":
        steps = DIMENSIONS if layout == "dimensions" else _size_limits(data)
    own = tuple(model for model in given if isinstance(model, Spec))
    in_order = tuple(sorted(set(steps or ())))
    return Plan(layout, names, in_order, splits, test, seed, search, own, hold_out)


def held_out(data: ChoiceData, what: str, share: float, seed: int) -> Flags:
    """Mark whole people, or this share of each person's sets. Everyone keeps at least one."""
    people = data.held_out(share, seed)
    if what == "people":
        return people
    if data.people == len(data):
        raise DataError(
            "Holding out people's sets needs people who each answered several. Name the person"
            " column, or hold out people."
        )
    random, answers = np.random.default_rng(seed), np.bincount(data.person_of_set)
    # Rounded up or down at random, so that the share is right over everyone.
    held = np.minimum((share * answers + random.random(len(answers))).astype(int), answers - 1)
    held[answers.argmax()] = max(held[answers.argmax()], 1)
    place = pd.Series(random.random(len(data))).groupby(data.person_of_set).rank()
    return np.asarray(place <= held[data.person_of_set], dtype=bool)


def _size_limits(data: ChoiceData) -> list[int]:
    """The paper's limits where sets are that large, else the sizes that the data has."""
    largest = int(data.sizes.max())
    limits = PAPER_SIZES if largest > PAPER_SIZES[1] else np.unique(data.sizes).tolist()
    smaller = [n for n in limits if 1 < n < largest and (data.sizes <= n).sum() >= FEWEST_SETS]
    return [*smaller, largest][-MOST_COLUMNS:]
