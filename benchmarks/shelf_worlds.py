"""Markets whose truth is known, written in NumPy so that they owe nothing to the library."""

from collections.abc import Callable
from dataclasses import dataclass
from itertools import product
from typing import Any

import numpy as np
import pandas as pd
from scipy.special import softmax

import sda_core as sda
from sda_core.choices.values.cells import Floats
from sda_core.errors import collecting_cautions

PRICES, ZOOMS = [100, 130, 160, 190, 220, 250], [2, 4, 6, 8, 10]
TODAY = pd.DataFrame(
    {"price": [130, 190, 160, 220, 130], "zoom": [4, 6, 6, 10, 2], "acme": [1, 1, 0, 0, 0]},
    index=["Basic", "Pro", "Rival", "Premium rival", "Cheap rival"],
)
VARY = {name: {"price": PRICES, "zoom": ZOOMS} for name in ("Basic", "Pro")}


def cost(camera: Any) -> float:
    return float(40 + 1.2 * camera["zoom"] ** 2)


def survey(
    options: dict[str, Floats], utility: Floats, people: int, seed: int, **traits: Floats
) -> sda.ChoiceData:
    """From [sets, options] of each attribute, and utilities that may have one more, for none."""
    sets, size = utility.shape
    luck = utility + np.random.default_rng([seed, 1]).gumbel(size=utility.shape)
    none = size - next(iter(options.values())).shape[1]
    person = np.arange(sets).repeat(size) // (sets // people)
    table = pd.DataFrame(
        {
            "task": np.arange(sets).repeat(size),
            "option": [*"abcdefgh"[: size - none], *["none"] * none] * sets,
            "person": person,
            "chosen": 1 * (luck == luck.max(axis=1, keepdims=True)).ravel(),
        }
    )
    for name, values in options.items():
        table[name] = np.column_stack([values, np.full((sets, none), np.nan)]).ravel()
    # A random design has some sets with identical options, which reading would point out.
    with collecting_cautions():
        return sda.read_choices(
            table.assign(**{name: values[person] for name, values in traits.items()}),
            set_id="task",
            item="option",
            chosen="chosen",
            person="person",
            none="none" if none else None,
            attributes=[*options, *traits],
        )


@dataclass(frozen=True)
class Cameras:
    """People who differ, of two kinds: most mind the price, and the rest want zoom.

    Their tastes are not normal, as the model takes them to be. The seed also sets the market.
    """

    seed: int

    def tastes(self, people: int, stream: int) -> Floats:
        """[people, 4]: for price, zoom, the brand, and none."""
        market = np.random.default_rng(self.seed).uniform(0.8, 1.2, 4)
        random = np.random.default_rng([self.seed, stream])
        is_keen, normal = random.random(people) < 0.35, random.normal(size=(4, people))
        price = -np.where(is_keen, 0.012, 0.024) * np.exp(0.3 * normal[0])
        zoom = np.where(is_keen, 0.35, 0.12) + 0.08 * normal[1]
        brand, none = 0.3 + 0.8 * normal[2], -2 + normal[3]
        return np.asarray(market * np.column_stack([price, zoom, brand, none]))

    def answers(self, people: int = 300, each: int = 10, with_age: bool = False) -> sda.ChoiceData:
        """Age goes with the taste for price."""
        random, shape = np.random.default_rng([self.seed, 2]), (people * each, 4)
        levels = {"price": PRICES, "zoom": ZOOMS, "acme": [0, 1]}
        options = {name: 1.0 * random.choice(own, shape) for name, own in levels.items()}
        tastes = self.tastes(people, stream=3)
        own = tastes.repeat(each, axis=0)
        utility = np.einsum("sok,sk->so", np.stack([*options.values()], axis=2), own[:, :3])
        age = {"age": 65 + 1000 * tastes[:, 0] + random.normal(0, 8, people)} if with_age else {}
        return survey(options, np.column_stack([utility, own[:, 3]]), people, self.seed, **age)

    def true_profit(self) -> Callable[[pd.DataFrame], float]:
        tastes = self.tastes(20_000, stream=4).T

        def profit(shelf: pd.DataFrame) -> float:
            utility = np.vstack([shelf[TODAY.columns].to_numpy(float) @ tastes[:3], tastes[3]])
            shares = dict(zip(shelf.index, softmax(utility, axis=0).mean(axis=1), strict=False))
            return sum(shares[n] * (shelf["price"][n] - cost(shelf.loc[n])) for n in VARY)

        return profit

    def true_best(self) -> float:
        profit, shelf, found = self.true_profit(), TODAY.copy(), []
        versions = list(product(PRICES, ZOOMS))
        for number, basic in enumerate(versions):
            for pro in versions[number:]:
                shelf.loc[["Basic", "Pro"], ["price", "zoom"]] = [basic, pro]
                found.append(profit(shelf))
        return max(found)


# Two offers that are level on a trade-off, and a third that the first beats outright.
DUEL = pd.DataFrame({"price": [200, 130], "quality": [4.0, 2.6]}, index=["Ours", "Rival"])
DECOY: dict[str, Any] = {
    "vary": {"Ours": {}, "Decoy": {"price": [205, 220], "quality": [3.0, 3.5]}},
    "price": "price",
    "cost": {"Ours": 80, "Decoy": 215},
    "optional": ["Decoy"],
}


def duel_utility(price: Floats, quality: Floats, bonus: float) -> Floats:
    """[sets, options]: a logit, but for a bonus to an option that beats another outright."""
    beats = (price[:, :, None] < price[:, None]) & (quality[:, :, None] > quality[:, None])
    return -0.02 * price + quality + bonus * beats.any(axis=2)


def duel_answers(bonus: float, seed: int = 0, sets: int = 3_000) -> sda.ChoiceData:
    random = np.random.default_rng(seed)
    price, quality = random.uniform(100, 250, (sets, 3)), random.uniform(2, 5, (sets, 3))
    utility = duel_utility(price, quality, bonus)
    return survey({"price": price, "quality": quality}, utility, sets, seed)


def duel_profit(shelf: pd.DataFrame, bonus: float) -> float:
    price, quality = (shelf[name].to_numpy(float) for name in ("price", "quality"))
    shares = softmax(duel_utility(price[None], quality[None], bonus)[0])
    return float(shares @ np.nan_to_num(price - shelf.index.map(DECOY["cost"]).to_numpy(float)))
