"""Interactions. Each is the product of two features, and is worked out whenever sets are scored."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import product

import numpy as np
import pandas as pd

from sda_core.choices.encoding.attributes import Amount, Attribute
from sda_core.choices.values import cells
from sda_core.choices.values.cells import Floats
from sda_core.errors import DataError

MOST_PRODUCTS = 200


@dataclass(frozen=True)
class Factor:
    """An amount, or one level of a category: the attribute's input at `place`."""

    attribute: str
    place: int = 0

    def values(self, known: Attribute, column: pd.Series) -> Floats:
        """In the user's units, or 1 at the level. A missing amount counts as its mean."""
        if isinstance(known, Amount):
            return np.nan_to_num(cells.numbers(column), nan=known.mean)
        return known.encode(column)[:, self.place] + known.shares[self.place]


@dataclass(frozen=True)
class Product:
    name: str
    factors: tuple[Factor, Factor]


def products_of(first: Attribute, second: Attribute) -> list[Product]:
    """One for each level of a category but its base."""
    found = [
        Product(f"{left} × {right}", (one, other))
        for (left, one), (right, other) in product(_factors(first), _factors(second))
    ]
    if len(found) > MOST_PRODUCTS:
        raise DataError(
            f'The interaction of "{first.name}" and "{second.name}" has {len(found):,} terms, and'
            f" the limit is {MOST_PRODUCTS}. Keep fewer levels, or leave it out."
        )
    return found


def _factors(attribute: Attribute) -> Iterator[tuple[str, Factor]]:
    if isinstance(attribute, Amount):
        yield attribute.name, Factor(attribute.name)
    else:
        for place, name in enumerate(attribute.inputs[1:], 1):
            yield f"({name})", Factor(attribute.name, place)
