"""Every part by name: the rules of an aggregator, the scorers and the fitters.

A built-in part is whatever declares a `name` in one of the modules below. An installed package
adds a rule through an entry point. Both are imported on first use, which is when torch is.
"""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cache
from importlib import import_module, metadata
from typing import Any

from sda_core.errors import SdaError, caution
from sda_core.wording import no_such

ENTRY_POINTS = "sda_core.rules"
# The parts of an aggregator for which users choose a rule, and packages may add one.
PARTS = ("value", "reference", "curve", "weight")
_BUILT_IN = {
    "value": ["scoring.values", "scoring.personal.parts"],
    "reference": ["scoring.references"],
    "comparison": ["scoring.comparisons"],
    "curve": ["scoring.curves"],
    "weight": ["scoring.weights", "scoring.personal.parts"],
    "scorer": [
        "scoring.aggregator",
        "scoring.anchored",
        "scoring.baselines",
        "scoring.ensemble.ensemble",
        "scoring.personal.scorer",
    ],
    "fitter": [
        "training.anchored.fitter",
        "training.ensemble",
        "training.exact",
        "training.gradient",
        "training.likelihood",
        "training.mixed",
        "training.personal.fitter",
        "training.rankers",
    ],
}


@dataclass(frozen=True)
class Registered:
    """`provider` is the name of the package that added it, or None if it is built in."""

    declared: Any
    provider: str | None = None


def registered(part: str) -> Mapping[str, Registered]:
    """Built-in names come first, and cannot be taken over."""
    built_in = _built_in(part)
    added = {
        name: found
        for name, found in _added()[0].items()
        if found.declared.part == part and name not in built_in
    }
    return built_in | added


def find(part: str, name: str) -> Registered:
    """A built-in part is found without running any other package's code."""
    found = _built_in(part).get(name) or registered(part).get(name)
    if found is None:
        raise SdaError(_added()[1].get(name) or no_such(part, name, registered(part)))
    return found


@cache
def _built_in(part: str) -> dict[str, Registered]:
    found = {}
    for module in _BUILT_IN[part]:
        for declared in vars(import_module(f"sda_core.{module}")).values():
            if getattr(declared, "part", None) == part and "name" in vars(declared):
                found[declared.name] = Registered(declared)
    return found


@cache
def _added() -> tuple[dict[str, Registered], dict[str, str]]:
    """The rules that installed packages provide, and why each of the others cannot be used."""
    rules, faults = {}, {}
    for point in metadata.entry_points(group=ENTRY_POINTS):
        provider = point.dist.name if point.dist else point.module
        try:
            rules[point.name] = Registered(_checked(point.load()), provider)
        except Exception as error:  # One broken package must not stop the others.
            faults[point.name] = f'The rule "{point.name}" of "{provider}" cannot be used: {error}'
            caution(faults[point.name])
    return rules, faults


def _checked(declared: Any) -> Any:
    if not isinstance(declared, type) or getattr(declared, "part", None) not in PARTS:
        raise TypeError("it must be a subclass of sda_core's Value, Reference, Curve or Weight.")
    if not (declared.title and declared.formula):  # type: ignore[attr-defined]
        raise TypeError("it needs a title and a formula.")
    return declared
