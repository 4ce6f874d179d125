"""What a search found, and how far it can be trusted. Each figure is worked out on first use."""

import math
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np
import pandas as pd

from sda_core.analysis.inference.figure import Figure
from sda_core.analysis.shelf import changes, gains
from sda_core.analysis.shelf.brief import Objective
from sda_core.analysis.shelf.context import ContextWorth, context_worth
from sda_core.analysis.shelf.gains import Gain
from sda_core.analysis.shelf.levers import TO_EXTRAPOLATE
from sda_core.analysis.shelf.offer import Offer
from sda_core.analysis.shelf.search import Method, Progress, Ranking, written
from sda_core.analysis.shelf.space import SIZE, UNSEEN, Space
from sda_core.choices.values import cells
from sda_core.choices.values.cells import Floats
from sda_core.wording import counted, interval, joined, percent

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
    def changes(self) -> list[str]:
        """What to do to today's shelf."""
        return changes.changes(self.space.shelf.model, self.space.shelf.products, self.products)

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
        return bool(self.changes) and self.gain.value > 0 and not self.gain.low <= 0

    def shares(self) -> pd.DataFrame:
        """`Shelf.shares` for the best line-up, with revenues, and the user's own profits."""
        price = self.space.price
        return self.shelf.shares(price, self.space.costs_on(self.products) if price else None)

    def alternatives(self) -> pd.DataFrame:
        """The next best, by rank: how each `differs` from the best, and how far it is `behind`."""
        rows, values = {}, self._objective
        for rank, table in enumerate(self._finalists[1:], 2):
            behind = gains.gain_from(self.space, values[1] - values[rank])
            steps = changes.changes(self.space.shelf.model, self.products, table)
            rows[rank] = (changes.sentence(steps), behind.value, behind.low, behind.high)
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
        objective = self.space.brief.maximise
        level, style, unit = gains.styles(objective, self.ranking)
        measure = "share" if objective == "share" else f"{objective} per chooser"
        today, best = self._totals(objective)
        if not self.changes:
            return f"Today's shelf is the best that was found. Your {measure} is {level(best)}."
        gain = self.gain
        ends = interval(gain.low, gain.high, style)
        opening = changes.sentence(self.changes)
        if not self.is_recommended:
            opening = (
                "Nothing that you allowed is clearly better than today's shelf. The best found is"
                f" to {'; '.join(self.changes)}."
            )
        sentences = [
            opening,
            f"The model puts your {measure} at {level(best)}, against {level(today)} today.",
            f"The gain to expect is {style(gain.value)}{unit}{ends}.",
        ]
        if not math.isnan(gain.chance):
            chance = percent(float(np.clip(gain.chance, 0.001, 0.999)), 0)
            sentences.append(f"The chance that it is a gain is {chance}.")
        return " ".join(sentences)

    def how_found(self) -> str:
        """How the search went, and how the gain was estimated."""
        ranking, size = self.ranking, written(self.space.size)
        if ranking.is_exhaustive:
            said = [f"The search was exhaustive, over {counted(self.space.size, 'line-up')}."]
        else:
            said = [
                f"There are {size} line-ups, too many to try. Differential evolution and a climb"
                f" made {ranking.scored:,} trials, so a better one may exist."
            ]
        if ranking.rechecked:
            said.append(
                f"They were scored on a condensed crowd, and the best {ranking.rechecked:,} again"
                " on everyone."
            )
        if self.changes:
            _, style, unit = gains.styles(self.space.brief.maximise, self.ranking)
            if self.space.shelf.model.offers.tastes:
                said.append("The gain is estimated on draws of tastes that the search did not use.")
            if self.space.shelf.population.uncertainty.source is None:
                said.append("A search picks what the model's errors favour, so it may be too high.")
            elif self.optimism > 0.005 * abs(self.gain.value):
                said.append(
                    f"A search picks what the model's errors favour, so"
                    f" {style(self.optimism)}{unit} has been taken off the gain."
                )
        return " ".join(said)

    def left_out(self) -> list[str]:
        """What was not tried because the data does not cover it."""
        notes = [note for levers in self.space.levers for note in levers.notes]
        excluded = self.ranking.excluded
        for rule in (UNSEEN, SIZE):
            if excluded[rule]:
                notes.append(
                    f"The search left out line-ups that {rule} ({excluded[rule]:,} of"
                    f" {self.ranking.scored:,}). {TO_EXTRAPOLATE}"
                )
        return notes

    def cautions(self) -> list[str]:
        space, notes = self.space, [*self.left_out(), *self.shelf.cautions()]
        if by_chance := self._bought_by_chance():
            notes.append(
                f"Most sales of {joined(by_chance)} come from people whom the model takes to answer"
                " at random, and who would buy at any price. Do not count on those sales."
            )
        if space.brief.maximise == "share":
            return notes
        if not len(space.rivals) and not space.shelf.model.encoding.has_none:
            notes.append(
                'The shelf has no rival, and the model no "none of these". Everyone must buy from'
                " you at any price, so these prices are too high. Add the rivals."
            )
        elif at_the_top := self._at_the_highest_price():
            notes.append(
                f"The price of {joined(at_the_top)} is the highest that was tried, so it is a limit"
                " and may not be a peak."
            )
        return notes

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

    def _bought_by_chance(self) -> list[str]:
        shelf, own = self.shelf, self.space.own
        each = shelf.simulator.guessing / len(shelf.options)
        shares = dict(zip(own, self._shares[1], strict=False))
        return [name for name in own if name in self.products.index and each > shares[name] / 2]

    def _at_the_highest_price(self) -> list[str]:
        price, found = str(self.space.price), []
        now = dict(zip(self.products.index, cells.numbers(self.products[price]), strict=True))
        for levers in self.space.levers:
            tried = cells.numbers(pd.Series(levers.values[price]))
            if len(tried) > 1 and now.get(levers.name) == tried.max():
                found.append(levers.name)
        return found
