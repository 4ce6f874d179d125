"""A report's section on each shelf."""

from collections.abc import Sequence
from dataclasses import dataclass

import pandas as pd

from sda_core.analysis import edits
from sda_core.analysis.shelf import tables
from sda_core.analysis.shelf.best import Best
from sda_core.analysis.shelf.costs import Cost
from sda_core.analysis.shelf.offer import Offer
from sda_core.analysis.shelf.saved import SavedShelf
from sda_core.errors import collecting_cautions
from sda_core.model.choice_model import ChoiceModel, Choices

Reported = Offer | Best | SavedShelf


@dataclass(frozen=True, eq=False)
class Recommendation:
    summary: str
    table: pd.DataFrame
    context: str
    alternatives: pd.DataFrame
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
        if isinstance(given, Offer):
            return _section(given, edits.likely_price(given.model), None, None)
        if isinstance(given, Best):
            space = given.space
            return _section(space.shelf, space.price, space.costs_on(space.shelf.products), given)
        shelf, brief = given.on(model, choices, refits), given.brief
        best = None
        if brief.optional or any(brief.vary.values()):
            best = shelf.best_for(brief, given.costs)
        return _section(shelf, brief.price or edits.likely_price(model), given.own_costs, best)


def _section(shelf: Offer, price: str | None, cost: Cost | None, best: Best | None) -> ShelfSection:
    table = tables.described(shelf, shelf.shares(price, cost if price else None))
    recommendation = (
        None
        if best is None
        else Recommendation(
            best.summary(),
            tables.described(best.shelf, best.shares()),
            best.context().summary(),
            tables.alternatives(best),
            best.how_found(),
            best.cautions(),
        )
    )
    return ShelfSection(
        shelf.name, shelf.summary(), table, shelf.cautions(), shelf.intervals_cover, recommendation
    )
