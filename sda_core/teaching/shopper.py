"""A shopper's dials, and the options on the shelf."""

from dataclasses import dataclass
from typing import NamedTuple, Self

from sda_core.errors import SdaError
from sda_core.specs import classics as table_2
from sda_core.specs.assembly import rules_on_offer
from sda_core.specs.catalog import catalog
from sda_core.specs.spec import Spec
from sda_core.wording import no_such

PRICES, STARS = (50, 500), (1, 5)
LABELS = "ABCDEF"
LIMITS = {
    "loss_aversion": (0.5, 4.0),
    "curvature": (0.0, 3.0),
    "power": (0.0, 2.0),
    "dominance": (0.0, 4.0),
}


class Option(NamedTuple):
    label: str
    price: float
    quality: float

    def __str__(self) -> str:
        return f"{self.label} ({dollars(self.price)}, {stars(self.quality)})"

    def dominates(self, other: "Option") -> bool:
        """Whether it is as good on price and on quality, and better on at least one."""
        as_good = self.price <= other.price and self.quality >= other.quality
        return as_good and self[1:] != other[1:]


Menu = tuple[Option, ...]
A, B = Option("A", 300, 4), Option("B", 200, 3)
DECOY = Option("C", 325, 3.75)


def dollars(price: float) -> str:
    return f"${price:,.2f}".removesuffix(".00")


def stars(quality: float) -> str:
    return f"{quality:g} star" if quality == 1 else f"{quality:g} stars"


def on_the_scale(label: str, cheapness: float, quality: float) -> Option:
    """An option on the scale where A is (0, 1) and B is (1, 0)."""
    return Option(label, round(300 - 100 * cheapness, 2), round(3 + quality, 2))


def classics() -> dict[str, Spec]:
    """The rows of Table 2 that are each one setting of a shopper's dials."""
    return {spec.name: spec for spec in table_2.CLASSICS if spec.offers.values_on_a_line}


def _with_classics(part: str, titles: dict[str, str]) -> dict[str, str]:
    rules = (getattr(spec, part) for spec in classics().values())
    return titles | {rule: rules_on_offer(part)[rule] for rule in rules if rule not in titles}


REFERENCE_RULES = _with_classics(
    "reference",
    {
        "mean": "The set's average",
        "midpoint": "Midway between extremes",
        "worst": "The set's worst",
        "best": "The set's best",
        "zero": "Fixed at $300 and 3 stars",
    },
)
WEIGHT_RULES = _with_classics(
    "weight",
    {"range_share": "Shared out by range", "range_power": "Grow with range", "one": "Equal"},
)
CURVE_RULES = _with_classics("curve", {"anchored": "S-shaped", "identity": "Straight"})


@dataclass(frozen=True)
class Shopper:
    """The rules are parts of an aggregator. The defaults are section A.2, set by hand.

    Attributes:
        loss_aversion: How many times a loss outweighs a gain of the same size.
        curvature: How soon more of a gain or loss stops mattering. Zero is a straight line.
        power: The power of a dimension's range that its weight follows.
        dominance: What an option's score loses if another beats it on every dimension. The one
            that beats it gains half as much. Section A.2 has no such principle.
    """

    reference: str = "mean"
    loss_aversion: float = 2.25
    curvature: float = 1.0
    weight: str = "range_share"
    power: float = 0.5
    curve: str = "anchored"
    dominance: float = 0.0

    def __post_init__(self) -> None:
        parts = {"reference": REFERENCE_RULES, "weight": WEIGHT_RULES, "curve": CURVE_RULES}
        for part, rules in parts.items():
            if getattr(self, part) not in rules:
                raise SdaError(no_such(f"{part} rule", getattr(self, part), rules))
        for name, (low, high) in LIMITS.items():
            if not low <= getattr(self, name) <= high:
                dial = name.replace("_", " ").capitalize()
                raise SdaError(f"{dial} runs from {low:g} to {high:g}, not {getattr(self, name)}.")

    @classmethod
    def like(cls, spec: Spec) -> Self:
        # A straight curve is the S-shaped one with its dials at rest, which leaves them to turn.
        kinked = spec.curve == "kinked_linear"
        curve = spec.curve if spec.offers.gain_loss_curve and not kinked else "anchored"
        return cls(
            spec.reference, cls.loss_aversion if kinked else 1.0, 0.0, spec.weight, curve=curve
        )


def presets() -> dict[str, Shopper]:
    """Shoppers by title: the hand-set ones, then the classic models."""
    return {
        WITH_DOMINANCE: OPENING,
        FOUR_PRINCIPLES: Shopper(),
        "No loss aversion": Shopper(loss_aversion=1.0),
        **{spec.title: Shopper.like(spec) for spec in classics().values()},
    }


def preset_of(shopper: Shopper) -> str | None:
    return next((title for title, known in presets().items() if known == shopper), None)


PLAIN = Shopper.like(catalog()["mnl"])
# Its dominance is the setting that best fits the attraction counts of Noguchi and Stewart.
OPENING = Shopper(dominance=1.0)
WITH_DOMINANCE, FOUR_PRINCIPLES = "Four principles + dominance", "All four principles"
