"""What a search found, and how far it can be trusted. Each figure is worked out on first use."""

from dataclasses import dataclass, field
from functools import cached_property

import numpy as np
import pandas as pd

from sda_core.analysis.inference.figure import Figure
from sda_core.analysis.scenarios.scenario import Rule
from sda_core.analysis.shelf import gains, sentences
from sda_core.analysis.shelf.brief import Objective
from sda_core.analysis.shelf.context import ContextWorth, context_worth
from sda_core.analysis.shelf.gains import Gain
from sda_core.analysis.shelf.offer import Offer
from sda_core.analysis.shelf.search import Method, Progress, Ranking
from sda_core.analysis.shelf.space import Space
from sda_core.choices.values import cells
from sda_core.choices.values.cells import Floats

ALTERNATIVES = 5


@dataclass(frozen=True, eq=False, repr=False)
class Best:
    """`profit`, `revenue` and `share` are per chooser, of the user's own products together."""

    space: Space
    ranking: Ranking
    method: Method = "auto"
    seed: int = 0
    _context: list[ContextWorth] = field(default_factory=list)

    def __repr__(self) -> str:
        return self.summary()

    @cached_property
    def products(self) -> pd.DataFrame:
        """The whole shelf at its best, rivals included."""
        return self.space.products(self.ranking.versions[0])

    @cached_property
    def shelf(self) -> Offer:
        """A `Shelf` of those products, before the same people."""
        return self.space.shelf.with_products(self.products, "The best line-up")

    @property
    def profit(self) -> float:
        return self._total("profit")

    @property
    def revenue(self) -> float:
        return self._total("revenue")

    @property
    def share(self) -> float:
        return self._total("share")

    @property
    def is_exhaustive(self) -> bool:
        return self.ranking.is_exhaustive

    @cached_property
    def changes(self) -> list[Rule]:
        """What to do to today's shelf."""
        return self.space.changes(self.space.shelf.products, self.products)

    @cached_property
    def optimism(self) -> float:
        """What has been taken off the gain, because a search picks what errors favour."""
        today = self.space.shelf.products
        return gains.optimism(self.space, self.ranking, today) if self.changes else 0.0

    @cached_property
    def gain(self) -> Gain:
        """In the objective, over today's shelf: on new draws of tastes, and less the `optimism`."""
        values = self._objective
        return gains.gain_from(self.space, values[1] - values[0] - self.optimism)

    @property
    def is_recommended(self) -> bool:
        """Whether it gains on today's shelf, and any interval of that gain stays above zero."""
        return bool(self.changes) and self.gain.is_clear

    def shares(self) -> pd.DataFrame:
        """`Shelf.shares` for the best line-up, with revenues, and the user's own profits."""
        price = self.space.price
        return self.shelf.shares(price, self.space.costs_on(self.products) if price else None)

    def alternatives(self) -> pd.DataFrame:
        """The next best, by rank: how each `differs` from the best, and how far it is `behind`."""
        rows, values = {}, self._objective
        for rank, table in enumerate(self._finalists[1:], 2):
            behind = gains.gain_from(self.space, values[1] - values[rank])
            differs = sentences.orders(self.space, self.products, table)
            rows[rank] = (differs, behind.value, behind.low, behind.high)
        columns = ["differs", "behind", "behind_low", "behind_high"]
        return pd.DataFrame.from_dict(rows, orient="index", columns=columns).rename_axis("rank")

    def context(self, on_progress: Progress | None = None) -> ContextWorth:
        """What context effects are worth. Where the model has any, this takes a second search."""
        if not self._context:
            report = on_progress or (lambda _: None)
            found = context_worth(self.space, self.ranking, self.method, self.seed, report)
            self._context.append(found)
        return self._context[0]

    def summary(self) -> str:
        totals = self._totals(self.space.brief.maximise)
        gain = self.gain if self.changes else None
        return sentences.best(self.space, self.ranking, self.products, totals, gain)

    def how_found(self) -> str:
        """How the search went, and how the gain was estimated."""
        gain = self.gain if self.changes else None
        return sentences.how_found(self.space, self.ranking, gain, self.optimism)

    def left_out(self) -> list[str]:
        """What was not tried because the data does not cover it."""
        return sentences.left_out(self.space, self.ranking)

    def cautions(self) -> list[str]:
        doubts = sentences.doubts(self.space, self.bought_by_chance, self.at_the_highest_price)
        return [*self.left_out(), *sentences.cautions(self.shelf), *doubts]

    @property
    def bought_by_chance(self) -> list[str]:
        """The user's own products that sell mostly to people who answer at random."""
        shelf, names = self.shelf, self.space.own
        each = shelf.simulator.guessing / len(shelf.options)
        shares = dict(zip(names, self._shares[1], strict=False))
        return [name for name in names if name in self.products.index and each > shares[name] / 2]

    @property
    def at_the_highest_price(self) -> list[str]:
        """Those whose price is the highest that was tried, in a search for money."""
        if self.space.brief.maximise == "share":
            return []
        price, names = str(self.space.price), []
        now = dict(zip(self.products.index, cells.numbers(self.products[price]), strict=True))
        for levers in self.space.levers:
            tried = cells.numbers(pd.Series(levers.values[price]))
            if len(tried) > 1 and now.get(levers.name) == tried.max():
                names.append(levers.name)
        return names

    @cached_property
    def _finalists(self) -> list[pd.DataFrame]:
        return [*map(self.space.products, self.ranking.versions[: 1 + ALTERNATIVES])]

    @cached_property
    def _objective(self) -> Figure:
        """For today's shelf, and then by rank."""
        tables = [self.space.shelf.products, *self._finalists]
        return gains.objective(self.space, tables)

    @cached_property
    def _shares(self) -> Floats:
        shelf = self.space.shelf
        line_ups = self.space.priced([shelf.products, self.products], "share").line_ups
        return shelf.simulator.shares(line_ups)

    def _totals(self, objective: Objective) -> Floats:
        """Today's, and the best line-up's. Money is NaN without a price."""
        if objective != "share" and self.space.price is None:
            return np.full(2, np.nan)
        tables = [self.space.shelf.products, self.products]
        return self.space.priced(tables, objective).values(self._shares)

    def _total(self, objective: Objective) -> float:
        return float(self._totals(objective)[1])
