"""One menu as a shopper sees it: everything that the playground draws."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache, cached_property, lru_cache
from typing import Self

import numpy as np
import torch
from scipy.special import expit

from sda_core.analysis.decoy import DecoyMap, map_of
from sda_core.analysis.lessons.shop import PRICE, QUALITY, shelves_of, shopper_model
from sda_core.analysis.lessons.shopper import PLAIN, PRICES, STARS, Menu
from sda_core.analysis.lessons.tour import Step, direction
from sda_core.choices.values.cells import Floats
from sda_core.model.choice_model import ChoiceModel
from sda_core.model.explanation import TERMS
from sda_core.wording import joined

CURVE_POINTS, MAP_STEPS = 41, 46


@cache
def plain_model() -> ChoiceModel:
    """The shopper with every principle but the first switched off: a multinomial logit."""
    return shopper_model(PLAIN)


def menu_shares(model: ChoiceModel, menus: Sequence[Menu]) -> list[Floats]:
    shelves = shelves_of(menus)
    return np.split(np.exp(model.log_probability(shelves)), shelves.first_rows[1:])


def pair_share(shares: Sequence[float] | Floats) -> float:
    """The first option's share of the choices that go to the first two."""
    return float(shares[0] / (shares[0] + shares[1]))


@lru_cache(maxsize=32)
def pair_map(model: ChoiceModel, pair: Menu) -> DecoyMap:
    """The decoy map of two options over the whole plane. Dragging the decoy reuses it."""
    target, rival = pair[0].label, pair[1].label
    shelf = shelves_of([pair])
    return map_of(model, shelf, "price", "quality", target, rival, PRICES, STARS, MAP_STEPS)


class View:
    """Arrays have a row for each option. Their columns are the price and quality dimensions.

    The menu's first two options are the pair whose contest the lessons follow.
    """

    def __init__(self, model: ChoiceModel, menu: Menu) -> None:
        self.model, self.menu = model, menu
        found = model.terms(shelves_of([menu, menu[:2]]))
        size, score = len(menu), found["contribution"].sum(axis=1)
        self.terms: dict[str, Floats] = {name: found[name][:size] for name in TERMS}
        self.scores, self.shares = score[:size], found["probability"][:size]
        self.pair_share = float(expit(score[0] - score[1]))
        self.pair_share_alone = float(found["probability"][size])

    @cached_property
    def plain_shares(self) -> Floats:
        return menu_shares(plain_model(), [self.menu])[0]

    @property
    def slopes(self) -> Floats:
        """The value of $100, and of one star."""
        return self.model.scorer.get_parameter("value.slopes").numpy()

    @property
    def reference(self) -> tuple[float, float]:
        """In dollars and stars."""
        price, quality = self.terms["reference"][0] / self.slopes
        return PRICE.mean + PRICE.scale * price, QUALITY.mean + QUALITY.scale * quality

    @property
    def weights(self) -> Floats:
        return self.terms["weight"][0, :]

    def curve(self) -> "Curve":
        reach = max(2.0, float(np.abs(self.terms["relative"]).max()))
        relative = np.linspace(-reach, reach, CURVE_POINTS)
        both = torch.from_numpy(relative)[:, None].expand(-1, 2)
        return Curve(relative, self.model.scorer.felt(both).numpy())

    def sentence(self) -> str:
        first, second, *others = (option.label for option in self.menu)
        plain = f"MNL says {pair_share(self.plain_shares):.0%}"
        if not others:
            return (
                f"With only two on offer, {first} takes {self.pair_share:.0%} of the choices."
                f" {plain}, and would keep to that ratio whatever else was added."
            )
        return (
            f"Beside {joined(others)}, {first} takes {self.pair_share:.0%} of the choices between"
            f" {first} and {second}. With those two alone it takes {self.pair_share_alone:.0%}."
            f" {plain} either way."
        )


@dataclass(frozen=True)
class Reveal:
    """A's share against B, before and after a step's change."""

    before: float
    after: float

    @classmethod
    def of(cls, step: Step, model: ChoiceModel) -> Self:
        return cls(*map(pair_share, menu_shares(model, [step.before, step.after])))

    @property
    def direction(self) -> str:
        return direction(self.before, self.after)

    def __str__(self) -> str:
        if self.direction == "stays":
            return f"stays at {self.after:.0%}"
        return f"{self.direction} from {self.before:.0%} to {self.after:.0%}"


@dataclass(frozen=True, eq=False)
class Curve:
    """`perceived` has a column for each dimension."""

    relative: Floats
    perceived: Floats
