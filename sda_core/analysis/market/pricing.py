"""How shares answer to an attribute, and which price pays best."""

from dataclasses import dataclass
from typing import Literal

import numpy as np
import pandas as pd

from sda_core.analysis import edits
from sda_core.analysis.market.groups import Groups
from sda_core.analysis.market.intervals import Uncertainty, weighted_mean
from sda_core.analysis.market.offers import Offers
from sda_core.analysis.market.scenario import Change
from sda_core.choices.values.cells import Floats
from sda_core.errors import SdaError
from sda_core.model.choice_model import ChoiceModel
from sda_core.wording import amount

NUDGE = 1e-4
PRICES_TRIED = 21


def elasticities(
    offers: Offers, uncertainty: Uncertainty, attribute: str, by: str | None
) -> pd.DataFrame:
    edits.amount_named(offers.model, attribute)
    groups = Groups.of(offers, offers, by)
    codes, now = groups.codes(offers), offers.table[attribute]
    changed = np.unique(codes[offers.real])
    nudged = [
        [offers.with_values(attribute, codes == code, now * (1 + way * NUDGE)) for way in (-1, 1)]
        for code in changed
    ]

    def by_set(model: ChoiceModel) -> Floats:
        """[changed, down and up, sets, groups], with the sets moved to the front."""
        shares = [[groups.totals(offers, way.shares(model)) for way in pair] for pair in nudged]
        return np.ascontiguousarray(np.moveaxis(np.array(shares), 2, 0))

    def figures(shares: Floats, weights: Floats) -> Floats:
        down, up = weighted_mean(shares, weights).swapaxes(0, 1)
        slope: Floats = (up - down) / (up + down).clip(min=1e-300) / NUDGE
        return slope

    index = pd.MultiIndex.from_product([groups.names[changed], groups.names])
    columns = uncertainty.estimate(by_set, figures).columns("elasticity")
    return pd.DataFrame(columns, index.set_names(["changed", "share of"]))


@dataclass(frozen=True)
class BestPrice:
    """`curve` has the `share` and the `profit` per choice at each `setting` that was tried."""

    curve: pd.DataFrame
    option: str
    earnings: str
    how: str
    setting: float
    low: float
    high: float
    cautions: tuple[str, ...]

    def summary(self) -> str:
        setting, low, high = (
            f"{value:+.0f}%" if self.how == "percent" else amount(value)
            for value in (self.setting, self.low, self.high)
        )
        best = self.curve.iloc[self.curve["profit"].argmax()]
        sentence = (
            f"For {self.option}, {self.earnings} per choice is highest at {setting}"
            f" ({low} to {high}), where it"
            f" is {amount(best['profit'])} ({amount(best['profit_low'])} to"
            f" {amount(best['profit_high'])})."
        )
        at_the_edge = self.setting in self.curve["setting"].iloc[[0, -1]].tolist()
        return f"{sentence} That is the edge of the range, not a peak." if at_the_edge else sentence


def best_price(
    offers: Offers,
    uncertainty: Uncertainty,
    option: str,
    price: str,
    between: tuple[float, float],
    how: Literal["percent", "amount", "to"],
    unit_cost: float,
) -> BestPrice:
    if not between[0] < between[1]:
        raise SdaError("The range of prices must run from a lower figure to a higher one.")
    settings = np.linspace(*between, PRICES_TRIED)
    rows, sets = offers.matching([option], []), offers.set_of_row
    tried = [offers.after([Change(price, how, float(s), (option,))]) for s in settings]
    margins = [edits.takings(offers.model, trial.table, price) - unit_cost for trial in tried]

    def by_set(model: ChoiceModel) -> Floats:
        """[sets, share and profit, settings]"""
        found = np.zeros((len(offers.data), 2, len(settings)))
        for number, (trial, margin) in enumerate(zip(tried, margins, strict=True)):
            share = trial.shares(model)[rows]
            found[sets[rows], :, number] = np.column_stack([share, share * margin[rows]])
        return found

    def figures(outcomes: Floats, weights: Floats) -> Floats:
        share, profit = weighted_mean(outcomes, weights)
        return np.array([share, profit, np.full(len(settings), settings[profit.argmax()])])

    found = uncertainty.estimate(by_set, figures)
    curve = pd.DataFrame(
        {"setting": settings, **found.columns("share", 0), **found.columns("profit", 1)}
    )
    best, low, high = (float(np.clip(c[0], *between)) for c in found.columns("best", 2).values())
    winner = tried[int(curve["profit"].argmax())]
    earnings = "profit" if unit_cost else "revenue"
    return BestPrice(
        curve, option, earnings, how, best, low, high, tuple(winner.cautions(since=offers))
    )
