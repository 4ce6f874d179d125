"""How a model is tuned: the presets, and a user's changes to one."""

from dataclasses import dataclass
from typing import NamedTuple

from sda_core.errors import SdaError
from sda_core.specs.catalog import catalog
from sda_core.specs.solvers import Descent
from sda_core.specs.spec import Spec
from sda_core.wording import no_such, quoted


class Range(NamedTuple):
    low: float
    high: float
    log: bool = True


@dataclass(frozen=True)
class Preset:
    """`descent` holds the stopping rule. A `thrifty` study prunes, and tries the defaults first."""

    summary: str
    ranges: dict[str, Range]
    trials: int
    minutes: int | None
    descent: Descent
    thrifty: bool


PRESETS = {
    "default": Preset(
        "It gives up early on poor trials.",
        {
            "rate": Range(3e-4, 3e-2),
            "weight_decay": Range(1e-7, 1e-1),
            "keep": Range(0.5, 1, False),
        },
        trials=40,
        minutes=5,
        descent=Descent(),
        thrifty=True,
    ),
    "paper": Preset(
        "Section D.3: full trials, judged by accuracy. It can take hours.",
        {
            "rate": Range(1e-5, 1e-3),
            "weight_decay": Range(1e-10, 1e-3),
            "keep": Range(0.5, 1, False),
        },
        trials=100,
        minutes=None,
        descent=Descent(epochs=1000, patience=25, stop_on="top_1"),
        thrifty=False,
    ),
}


@dataclass(frozen=True)
class Search:
    """A preset by name. `trials` and `minutes`, if given, replace its own."""

    preset: str = "default"
    trials: int | None = None
    minutes: float | None = None

    def __post_init__(self) -> None:
        if self.preset not in PRESETS:
            raise SdaError(no_such("preset", self.preset, PRESETS))
        if any(limit is not None and not limit > 0 for limit in (self.trials, self.minutes)):
            raise SdaError("A study needs at least one trial, and more than zero minutes.")


def search_if_asked(preset: str | None, trials: int | None, minutes: float | None) -> Search | None:
    """Any one of the three asks for tuning."""
    asked = (preset, trials, minutes) != (None, None, None)
    return Search(preset or "default", trials, minutes) if asked else None


def check_tunable(spec: Spec) -> None:
    if not spec.tunable:
        others = quoted((name for name, other in catalog().items() if other.tunable), 30)
        raise SdaError(f'"{spec.name}" has no settings to tune. These do: {others}.')
