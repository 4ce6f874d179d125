"""One menu as a shopper sees it, and what the lessons say about that."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache, cached_property
from typing import Self

import numpy as np
from scipy.special import expit

from sda_core.analysis.what_if.stage import Stage
from sda_core.choices.values.cells import Floats
from sda_core.model.choice_model import ChoiceModel
from sda_core.teaching.shop import PRICE, QUALITY, shelves_of, shopper_model
from sda_core.teaching.shopper import PLAIN, Menu
from sda_core.teaching.storefront import USUAL, Storefront
from sda_core.teaching.tour import Step, direction
from sda_core.wording import joined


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


class View(Stage):
    """The stage of a shopper's shelf. The lessons follow the contest of its first two options."""

    def __init__(self, model: ChoiceModel, menu: Menu) -> None:
        super().__init__(model, shelves_of([menu]), (PRICE.name, QUALITY.name))
        self.menu = menu
        self.pair_share = float(expit(self.scores[0] - self.scores[1]))

    @cached_property
    def plain_shares(self) -> Floats:
        return menu_shares(plain_model(), [self.menu])[0]

    @cached_property
    def shares_alone(self) -> Floats:
        return menu_shares(self.model, [self.menu[:2]])[0]

    @property
    def pair_share_alone(self) -> float:
        return float(self.shares_alone[0])

    def sentence(self, store: Storefront = USUAL) -> str:
        """The `contest`, and what a decoy does to its target's share of all choices."""
        if (target := self._target_of_the_decoy()) is None:
            return self.contest(store)
        name, decoy = (store.name(self.menu[place].label) for place in (target, 2))
        gain = Reveal(self.shares_alone[target], self.shares[target])
        return (
            f"{self.contest(store)} Of all choices, {decoy} takes {self.shares[2]:.0%}, and"
            f" {name}'s share {gain}."
        )

    def contest(self, store: Storefront = USUAL) -> str:
        """A's share against B, beside the logit's."""
        first, second, *others = (store.name(option.label) for option in self.menu)
        against = f"{first}'s share against {second} is {self.pair_share:.0%}"
        plain = f"The logit says {pair_share(self.plain_shares):.0%}"
        if not others:
            return (
                f"With only two on offer, {first} takes {self.pair_share:.0%} of the choices."
                f" {plain}, and would keep to that ratio whatever else was added."
            )
        if (target := self._target_of_the_decoy()) is not None:
            name = (first, second)[target]
            return (
                f"{others[0]} is a decoy, with nothing to offer over {name}. {against}. {plain},"
                f" with or without {others[0]}."
            )
        return (
            f"Beside {joined(others)}, {against}. With those two alone it is"
            f" {self.pair_share_alone:.0%}. {plain} either way."
        )

    def _target_of_the_decoy(self) -> int | None:
        """On a menu of three: which of the pair dominates the third option, if just one does."""
        if len(self.menu) != 3:
            return None
        beats = [option.dominates(self.menu[2]) for option in self.menu[:2]]
        return beats.index(True) if sum(beats) == 1 else None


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
