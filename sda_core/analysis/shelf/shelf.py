"""`Shelf`: named products, offered to the people in the data."""

from collections.abc import Mapping, Sequence
from contextlib import nullcontext
from typing import Any

import pandas as pd

from sda_core.analysis.shelf import sentences
from sda_core.analysis.shelf.best import Best
from sda_core.analysis.shelf.brief import Brief, Objective
from sda_core.analysis.shelf.costs import Cost, by_name
from sda_core.analysis.shelf.offer import Offer
from sda_core.analysis.shelf.search import Method, Progress, search
from sda_core.analysis.shelf.space import Space
from sda_core.choices.values import cells
from sda_core.errors import SdaError, caution
from sda_core.training.progress import share_bar


class Shelf(Offer):
    """A row of `products` for each product, indexed by its name, and a column for each attribute.

        shelf = sda.Shelf(model, products, choosers=data)
        shelf.shares()
        shelf.best({"Ours": {"price": [129, 159, 179]}}, price="price", cost=90).products

    Each person in `choosers` counts once, or by their weight. They choose by their own tastes if
    the model has been `given` their answers. Every product stands at the average position.
    `references` gives everyone the same reference for an amount, in place of their own.
    Intervals need a model with a covariance or members, or else `refits`.
    """

    def summary(self) -> str:
        return sentences.shelf(self)

    def cautions(self) -> list[str]:
        """Where the shelf goes beyond the data, or asks what the model cannot tell."""
        return sentences.cautions(self)

    def best(
        self,
        vary: Mapping[str, Mapping[str, Any]],
        price: str | None = None,
        cost: Cost = 0.0,
        *,
        maximise: Objective = "profit",
        optional: Sequence[str] = (),
        price_order: Sequence[str] = (),
        forbid: Sequence[Mapping[str, Any]] = (),
        least_share: float | Mapping[str, float] = 0.0,
        distinct: bool = True,
        extrapolate: bool = False,
        method: Method = "auto",
        seed: int = 0,
        on_progress: Progress | None = None,
    ) -> Best:
        """The line-up of your own products that does best against the rest of the shelf.

        Args:
            vary: Your own products, each with the values that its attributes may take. The rest
                stay as they are. A new name is a new product, and needs every attribute.
            price: The attribute that a sale brings in. By default, one that is named like a price.
            cost: Of one unit: a number, a number by product, `Costs`, or a function of the product.
            maximise: "profit", "revenue" or "share", of your products together.
            optional: Those of your products that may be left off.
            price_order: Products, yours or not, each of which must be dearer than those before it.
            forbid: Combinations of values that none of your products may have.
            least_share: Of your products together, or by product.
            distinct: No two of your products may be identical. A model overrates copies.
            extrapolate: Also try values, combinations and sizes that the data does not cover.
            method: "exhaustive", "evolution", or "auto" for the former where it is affordable.
            seed: For evolution.
            on_progress: Given the share done, in place of the progress bar. It may raise to stop.
        """
        brief = Brief(
            vary=vary,  # type: ignore[arg-type]
            price=price,
            maximise=maximise,
            optional=_names(optional),
            price_order=_names(price_order),
            forbid=(forbid,) if isinstance(forbid, Mapping) else tuple(forbid),  # type: ignore[arg-type]
            least_share=by_name(least_share) if isinstance(least_share, Mapping) else least_share,
            distinct=distinct,
            extrapolate=extrapolate,
        )
        return self.best_for(brief, cost, method=method, seed=seed, on_progress=on_progress)

    def best_for(
        self,
        brief: Brief,
        cost: Cost = 0.0,
        *,
        method: Method = "auto",
        seed: int = 0,
        on_progress: Progress | None = None,
    ) -> Best:
        """`best`, given its question whole, as a saved shelf has it."""
        space = Space(self, brief, cost)
        with nullcontext(on_progress) if on_progress else share_bar("Searching") as report:
            found = Best(space, search(space, method, seed, report), method, seed)
        for note in found.left_out():
            caution(note)
        return found

    def compare(self, *others: Offer, price: str | None = None) -> pd.DataFrame:
        """`shares` by `shelf` and `product`, for this one and others with names of their own."""
        shelves = {shelf.name: shelf for shelf in (self, *others)}
        if len(shelves) <= len(others):
            raise SdaError("To compare shelves, give each a name of its own (`name`).")
        return pd.concat(
            {name: own.shares(price) for name, own in shelves.items()}, names=["shelf"]
        )


def _names(given: Sequence[str]) -> tuple[str, ...]:
    return tuple(map(cells.label, [given] if isinstance(given, str) else given))
