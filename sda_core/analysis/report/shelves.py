"""A report's section on each shelf."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import pandas as pd

from sda_core.analysis import edits
from sda_core.analysis.shelf import sentences, tables
from sda_core.analysis.shelf.best import Best
from sda_core.analysis.shelf.costs import Cost
from sda_core.analysis.shelf.offer import Offer
from sda_core.analysis.shelf.saved import SavedShelf, as_typed
from sda_core.errors import collecting_cautions
from sda_core.model.choice_model import ChoiceModel, Choices
from sda_core.wording import amount, joined


@dataclass(frozen=True, eq=False)
class Priced:
    """A shelf with its price and costs, and the result of any search, or the way to get it."""

    shelf: Offer
    price: str | None
    cost: Cost | None = None
    best: Best | Callable[[], Best] | None = None


Reported = Offer | Best | SavedShelf | Priced


@dataclass(frozen=True, eq=False)
class Recommendation:
    heading: str
    summary: str
    table: pd.DataFrame
    context: str
    alternatives: pd.DataFrame
    asked: str
    how_found: str
    cautions: list[str]


@dataclass(frozen=True, eq=False)
class ShelfSection:
    name: str
    summary: str
    table: pd.DataFrame
    cautions: list[str]
    intervals_cover: str
    best: Recommendation | None


def shelf_section(
    given: Reported, model: ChoiceModel, choices: Choices, refits: Sequence[ChoiceModel]
) -> ShelfSection:
    """A saved shelf is searched if anything on it may vary."""
    # The section says all that these warnings would.
    with collecting_cautions():
        priced = _priced(given, model, choices, refits)
        shelf, price = priced.shelf, priced.price
        best = priced.best() if callable(priced.best) else priced.best
        return ShelfSection(
            shelf.name,
            sentences.shelf(shelf),
            tables.described(shelf, shelf.shares(price, priced.cost if price else None)),
            sentences.cautions(shelf),
            shelf.intervals_cover,
            None if best is None else _recommendation(best),
        )


def _priced(
    given: Reported, model: ChoiceModel, choices: Choices, refits: Sequence[ChoiceModel]
) -> Priced:
    if isinstance(given, Priced):
        return given
    if isinstance(given, Offer):
        return Priced(given, edits.likely_price(given.model))
    if isinstance(given, Best):
        space = given.space
        return Priced(space.shelf, space.price, space.costs_on(space.shelf.products), given)
    shelf, brief = given.on(model, choices, refits), given.brief
    may_vary = brief.optional or any(brief.vary.values())
    best = shelf.best_for(brief, given.costs) if may_vary else None
    return Priced(shelf, brief.price or edits.likely_price(model), given.own_costs, best)


def _asked(best: Best) -> str:
    """What the search was given: the values to try, and the costs."""
    space, said = best.space, []
    for product, varied in space.brief.vary.items():
        for column, given in varied.items():
            values = [
                edits.worded(space.shelf.model.columns.attribute(column), own) for own in given
            ]
            numbers = [float(own) for own in values if isinstance(own, int | float)]
            tried = (
                as_typed(numbers) if len(numbers) == len(values) else ", ".join(map(str, values))
            )
            said.append(f"{product}'s {column} was tried at {tried}.")
    if costs := space.costs_on(best.products):
        said.append(f"A unit costs {joined(f'{amount(n)} for {own}' for own, n in costs.items())}.")
    return " ".join(said)


def _recommendation(best: Best) -> Recommendation:
    return Recommendation(
        "Recommended line-up" if best.is_recommended else "The best line-up that was found",
        best.summary(),
        tables.described(best.shelf, best.shares(), best.space.own),
        best.context().summary(),
        tables.alternatives(best),
        _asked(best),
        best.how_found(),
        best.cautions(),
    )
