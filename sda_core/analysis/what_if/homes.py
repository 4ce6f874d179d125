"""Which dimension each amount moves, so that a plane of amounts can show dimensions."""

from dataclasses import dataclass
from functools import lru_cache

import numpy as np
import pandas as pd

from sda_core.analysis import edits
from sda_core.analysis.dimensions.attributes import value_curves
from sda_core.analysis.dimensions.cards.ruler import Ruler
from sda_core.model.choice_model import ChoiceModel

# With a smaller part of a dimension, an amount does not say on which side of the reference it is.
MOST_OF_IT = 0.75


@dataclass(frozen=True)
class Home:
    """An amount's `dimension`, from zero. It has a `ruler` if each is mostly the other.

    Attributes:
        size: How far the amount moves the dimension's value.
        way: 1 if more of it has more value, and -1 if less has.
    """

    dimension: int
    size: float
    way: int
    ruler: Ruler | None


@lru_cache(maxsize=32)
def homes(model: ChoiceModel) -> dict[str, list[Home]]:
    """By the user's own column: the dimensions that it moves, those most its own first."""
    curves, found = _usual_curves(model), dict[str, list[Home]]()
    sizes = _sizes(model)
    parts = sizes / sizes.groupby("dimension").transform("sum")
    for amount in model.encoding.quantities:
        its_sizes = sizes[sizes.index.get_level_values("attribute") == amount.name]
        ranked = (its_sizes * parts).dropna().sort_values(ascending=False, kind="stable")
        for number, _ in ranked.index:
            is_own = (curves["dimension"] == number) & (curves["attribute"] == amount.name)
            steps = np.diff(curves["value"][is_own])
            is_one_way = (steps > 0).all() or (steps < 0).all()
            size, part = sizes[number, amount.name], parts[number, amount.name]
            is_the_same = is_one_way and part >= MOST_OF_IT and size > its_sizes.sum() / 2
            ruler = Ruler(model, number, amount) if is_the_same else None
            home = Home(number - 1, size, int(np.sign(steps.sum())), ruler)
            found.setdefault(edits.own_column(model, amount.name), []).append(home)
    return found


def usual_axes(model: ChoiceModel) -> tuple[str, ...]:
    """The price, and the amount that moves values most. Empty without two amounts."""
    price, known = edits.likely_price(model), homes(model)

    def rank(name: str) -> tuple[bool, float]:
        return name != price, -sum(home.size for home in known.get(name, ()))

    names = [amount.name for amount in model.columns.quantities]
    best = sorted(names, key=rank)[:2]
    return tuple(edits.price_first(model, sorted(best, key=names.index))) if names[1:] else ()


@lru_cache(maxsize=32)
def plain_names(model: ChoiceModel) -> tuple[str, ...]:
    """By dimension, where there is no data to name it from: the user's name, or its main part."""
    sizes, names = _sizes(model), list[str]()
    main = dict(sizes[sizes > 0].sort_values().index.tolist())
    for number in range(1, model.dimensions + 1):
        name = model.names.get(number) or main.get(number, f"dimension {number}")
        names.append(f"{name} ({number})" if name in names else name)
    return tuple(names)


def _sizes(model: ChoiceModel) -> pd.Series:
    """By dimension and attribute."""
    by_both = _usual_curves(model).astype({"value": float}).groupby(["dimension", "attribute"])
    return by_both["value"].std(ddof=0)


@lru_cache(maxsize=1)
def _usual_curves(model: ChoiceModel) -> pd.DataFrame:
    curves = value_curves(model)
    return curves[curves["usual"].astype(bool)]
