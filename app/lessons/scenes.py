"""Everything that a lesson remembers, and how a link spells it.

Links are a stored format. They carry `v` and the fields that differ from their defaults, so
renaming a field or changing a default needs a new `VERSION`, and the old default in `VERSION_1`.
"""

from collections.abc import Mapping
from dataclasses import fields
from typing import Annotated, ClassVar, Literal, Self

from pydantic import AfterValidator, BeforeValidator, Field, model_validator
from pydantic_core import from_json

from sda_core.errors import SdaError
from sda_core.teaching.claims import EFFECTS
from sda_core.teaching.gambles import GAINS, LOSSES
from sda_core.teaching.poll.study import MOST_PRODUCTS, Study
from sda_core.teaching.shopper import (
    DECOY,
    FOUR_PRINCIPLES,
    LABELS,
    OPENING,
    PRICES,
    STARS,
    WITH_DOMINANCE,
    A,
    B,
    Menu,
    Option,
    Shopper,
)
from sda_core.teaching.storefront import USUAL, Storefront
from sda_core.teaching.tour import STEPS
from sda_core.teaching.typed_in import Typed

VERSION = "2"
SHOPPERS = (30, 100, 300, 1_000, 3_000, 10_000)
SAMPLE_SIZES, ATTRIBUTE_COUNTS = (25, 50, 100, 200, 400, 800), (2, 4, 8, 16, 32, 64)
MOST_SIMULATED = 1_000
# Leaving the tour ends it, so that no other lesson's link carries its answers.
TOUR_START: dict[str, object] = {"step": 1, "guess": None, "moved": None}
DIALS = tuple(dial.name for dial in fields(Shopper))


def _read_menu(given: object) -> object:
    if not isinstance(given, str):
        return given
    return [option.split("_") for option in given.split("~")]


def _check_menu(menu: Menu) -> Menu:
    labels = [option.label for option in menu]
    if labels[:2] != ["A", "B"] or len(set(labels) & set(LABELS)) < len(labels):
        raise ValueError("a menu is A, B and then other letters up to F, each once")
    for _, price, quality in menu:
        if not (PRICES[0] <= price <= PRICES[1] and STARS[0] <= quality <= STARS[1]):
            raise ValueError("an option lies off the plane")
    return tuple(Option(label, round(x, 6), round(y, 6)) for label, x, y in menu)


def _one_of(allowed: tuple[int, ...]) -> AfterValidator:
    def check(number: int) -> int:
        if number not in allowed:
            raise ValueError(f"{number} is not one of {allowed}")
        return number

    return AfterValidator(check)


def _spelled(value: object) -> str:
    if isinstance(value, tuple):
        return "~".join(f"{label}_{price:.12g}_{quality:.12g}" for label, price, quality in value)
    if isinstance(value, Typed):
        return value.model_dump_json(exclude_defaults=True)
    return f"{value:.12g}" if isinstance(value, float) else str(value)


Options = Annotated[Menu, BeforeValidator(_read_menu), AfterValidator(_check_menu)]
AS_JSON = BeforeValidator(lambda given: from_json(given) if isinstance(given, str) else given)
Sample = Annotated[int, Field(ge=0, le=2**31)]
Name = Annotated[str, Field(max_length=100)]


class Scene(Typed):
    # The fields that each lesson lets its reader change, and that its Reset puts back.
    SETTINGS: ClassVar[dict[str, tuple[str, ...]]]
    # The defaults that were different in version 1.
    VERSION_1: ClassVar[dict[str, object]] = {}

    @classmethod
    def from_link(cls, link: Mapping[str, str]) -> Self:
        """Parameters that are not the scene's, such as a mail program's tracking, are ignored."""
        given: dict[str, object] = {name: link[name] for name in cls.model_fields if name in link}
        if link.get("v") == "1":
            given = cls.VERSION_1 | given
        elif (given or "v" in link) and link.get("v") != VERSION:
            raise SdaError("That link is not in a format that this release reads.")
        try:
            return cls.model_validate(given)
        except ValueError as error:
            raise SdaError("That link is damaged or incomplete.") from error

    def led_to(self, link: Mapping[str, str]) -> Self:
        return self.from_link(link)

    def to_link(self) -> dict[str, str]:
        changed = {name: _spelled(value) for name, value in self if value != self.default(name)}
        return {"v": VERSION} | changed if changed else {}

    @classmethod
    def default(cls, name: str) -> object:
        return cls.model_fields[name].default


class Principles(Scene):
    """The tour has a menu of its own, `moved`, so that it leaves free play as it was."""

    SETTINGS: ClassVar = {
        "play": ("options", "focus", *DIALS, "store"),
        "tour": ("step", "guess", "moved", "focus"),
        "train": ("options", "focus", *DIALS, "shoppers", "sample"),
    }
    VERSION_1: ClassVar = {"dominance": 0.0}

    lesson: Literal["play", "tour", "train"] = "play"
    options: Options = (A, B, DECOY)
    focus: Literal["A", "B", "C", "D", "E", "F"] = "A"
    reference: str = Shopper.reference
    loss_aversion: float = Shopper.loss_aversion
    curvature: float = Shopper.curvature
    weight: str = Shopper.weight
    power: float = Shopper.power
    curve: str = Shopper.curve
    dominance: float = OPENING.dominance
    store: Annotated[Storefront, AS_JSON] = USUAL
    step: Annotated[int, Field(ge=1, le=len(STEPS))] = 1
    guess: Literal["rises", "stays", "falls"] | None = None
    moved: Options | None = None
    shoppers: Annotated[int, _one_of(SHOPPERS)] = 1_000
    sample: Sample = 0

    @property
    def shopper(self) -> Shopper:
        return Shopper(**{dial: getattr(self, dial) for dial in DIALS})

    @model_validator(mode="after")
    def _check_dials(self) -> Self:
        _ = self.shopper
        return self


class Effects(Scene):
    SETTINGS: ClassVar = {
        **dict.fromkeys(
            EFFECTS, ("menu", "moved", "fitted", "dominance", "everyone", "same_stars")
        ),
        "map": ("model", "options", "set", "target", "rival", "x", "y"),
        "gambles": ("gain", "loss"),
        "hands": ("first_a", "first_b", "second_a", "second_b"),
    }
    VERSION_1: ClassVar = {
        "model": FOUR_PRINCIPLES,
        "dominance": False,
        "everyone": True,
        "same_stars": True,
    }

    lesson: Literal[
        "attraction", "compromise", "similarity", "iia", "regularity", "map", "gambles", "hands"
    ] = "attraction"
    menu: Annotated[int, Field(ge=1, le=2)] = 2
    moved: Options | None = None
    fitted: bool = False
    dominance: bool = True
    everyone: bool = False
    same_stars: bool = False
    model: Name = WITH_DOMINANCE
    options: Options = (A, B, DECOY)
    set: Annotated[int, Field(ge=1, le=10**6)] = 1
    target: Name | None = None
    rival: Name | None = None
    x: Name | None = None
    y: Name | None = None
    gain: Annotated[int, _one_of(GAINS)] = 16
    loss: Annotated[int, _one_of(LOSSES)] = 12
    # As they were typed, so that an impossible count gets a message and not the last result.
    first_a: float = 15
    first_b: float = 15
    second_a: float = 21
    second_b: float = 9


class Live(Scene):
    """It holds no vote and no key. Of `poll`, a student sees only a revealed result."""

    SETTINGS: ClassVar = {
        "plan": ("study", "own", "product"),
        "rehearse": ("students", "effect", "sample", "revealed"),
        "class": (),
        "polls": (),
    }

    lesson: Literal["plan", "rehearse", "class", "polls"] = "plan"
    study: Literal["attraction", "compromise", "subscriptions", "own"] = "attraction"
    own: Annotated[Study | None, AS_JSON] = None
    product: Annotated[int, Field(ge=1, le=MOST_PRODUCTS)] = 1
    students: Annotated[int, Field(ge=2, le=MOST_SIMULATED)] = 30
    effect: bool = True
    sample: Sample = 0
    revealed: bool = False
    poll: Name | None = None

    def led_to(self, link: Mapping[str, str]) -> Self:
        """The projector's link has no plan, and leaves this one as it is."""
        there = self.from_link(link)
        is_projector = there.lesson == "class" and there.to_link() == dict(link)
        return self.changed(lesson="class", poll=there.poll) if is_projector else there

    def to_link(self) -> dict[str, str]:
        """The room can read the projector's address, so that says nothing of the study."""
        link = super().to_link()
        public = {name: text for name, text in link.items() if name in ("v", "lesson", "poll")}
        return public if self.lesson == "class" else link

    @model_validator(mode="after")
    def _check_own(self) -> Self:
        if self.own and self.own.published:
            raise ValueError("only a ready study has a published result")
        return self


class Theory(Scene):
    SETTINGS: ClassVar = {
        "basis": ("rho",),
        "regions": ("k", "menu"),
        "bounds": ("model", "sets", "attributes", "lipschitz"),
    }

    lesson: Literal["basis", "regions", "bounds"] = "basis"
    rho: Annotated[float, Field(ge=0, le=2)] = 1.0
    k: Annotated[int, Field(ge=0, le=2)] = 2
    menu: Annotated[str, Field(pattern="^A?B?C?D?E?F?$", min_length=2)] = "AD"
    model: Literal["sdw", "sdr"] = "sdw"
    sets: Annotated[int, _one_of(SAMPLE_SIZES)] = 100
    attributes: Annotated[int, _one_of(ATTRIBUTE_COUNTS)] = 16
    lipschitz: Annotated[float, Field(ge=0.1, le=3)] = 1.0
