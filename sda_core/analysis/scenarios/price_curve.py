"""`PriceCurve`: what one option makes at each of some prices, and which of them pays best."""

from dataclasses import dataclass
from functools import cached_property
from typing import Literal

import numpy as np
import pandas as pd

from sda_core.analysis.inference.figure import NEGLIGIBLE, Figure
from sda_core.analysis.scenarios import sentences
from sda_core.analysis.scenarios.scenario import How
from sda_core.choices.values.cells import Flags, Floats

PRICES_TRIED = 21
# A smaller rise in share, from one price to the next, is not worth a caution.
NOTICEABLE_RISE = 1e-3


@dataclass(frozen=True, eq=False, repr=False)
class PriceCurve:
    """Rivals stand still. Money is `per` choice in a market, and per chooser on a shelf.

    Attributes:
        option: As a sentence names it.
        settings: In rising order. `how` says whether each is a price, or a change in the price.
        beyond: The settings that take the option outside what the model saw.
        notes: What else is to be said of the best setting.
    """

    option: str
    price: str
    how: How
    settings: Floats
    share: Figure
    revenue: Figure
    unit_cost: Floats | float
    beyond: Flags
    per: Literal["choice", "chooser"]
    notes: tuple[str, ...] = ()

    def __repr__(self) -> str:
        return f"<PriceCurve: {self.summary()}>"

    @cached_property
    def profit(self) -> Figure:
        return self.revenue - self.share * self.unit_cost

    @property
    def earnings(self) -> str:
        """Without costs, there is no profit to tell from revenue."""
        return "profit" if np.any(self.unit_cost) else "revenue"

    @property
    def curve(self) -> pd.DataFrame:
        """By setting: `share`, `revenue` and `profit`, each with its interval, and `beyond`."""
        table = shares_table(self.share, revenue=self.revenue, profit=self.profit)
        name = self.price if self.how == "to" else "setting"
        return table.assign(beyond=self.beyond).set_axis(pd.Index(self.settings, name=name))

    @property
    def place(self) -> int:
        """Of the best setting that the data supports, provided that this leaves a choice."""
        eligible = ~self.beyond if (~self.beyond).sum() > 1 else np.ones_like(self.beyond)
        return int(np.where(eligible, self.profit.value, -np.inf).argmax())

    @property
    def setting(self) -> float:
        return float(self.settings[self.place])

    @property
    def low(self) -> float:
        return self._ends[0]

    @property
    def high(self) -> float:
        return self._ends[1]

    @property
    def limit(self) -> Literal["data", "range"] | None:
        """What ends at the best setting, if that is no peak."""
        around = self.profit.value[max(self.place - 1, 0) : self.place + 2]
        if around.max() > self.profit.value[self.place]:
            return "data"
        return "range" if len(around) < 3 else None

    def summary(self) -> str:
        measure, best = f"{self.earnings} per {self.per}", self.curve.iloc[self.place]
        setting = (self.setting, self.low, self.high)
        return sentences.best_price(self.option, measure, self.how, setting, best, self.limit)

    def cautions(self) -> list[str]:
        rises = (np.diff(self.share.value) > NOTICEABLE_RISE).any()
        return [*self.notes, *sentences.dearer_gains(self.price if rises else None)]

    @cached_property
    def _ends(self) -> tuple[float, float]:
        """Of the top of the parabola through the most profitable setting and its neighbours."""
        if len(self.settings) < 3:
            return np.nan, np.nan
        best = int(self.profit.value.argmax())
        first = min(max(best - 1, 0), len(self.settings) - 3)
        offsets = self.settings[first : first + 3] - self.settings[best]
        bend, slope, _ = np.linalg.inv(np.vander(offsets)) @ self.profit[first : first + 3]
        top = slope / bend * -0.5 if bend.value < 0 else slope * 0.0
        _, low, high = (top + float(self.settings[best])).interval()
        # It is no finer than the settings that were tried, and the one that is named was.
        around = self.settings[max(self.place - 1, 0) : self.place + 2]
        below, above = (around[[0, -1]] + self.setting) / 2
        ends = [np.minimum(low, below), np.maximum(high, above)]
        low, high = np.clip(ends, self.settings[0], self.settings[-1])
        return float(low), float(high)


def shares_table(share: Figure, **money: Figure) -> pd.DataFrame:
    """`share`, `low` and `high`, and each sum of money that it brings, with `_low` and `_high`.

    A sum's interval is lopsided as its share's is, so a small revenue's stays above zero.
    """
    (low, high), margin = share.bounds(is_share=True), share.margin()
    columns = {"share": share.value, "low": low, "high": high}
    is_certain = margin < NEGLIGIBLE * share.value + 1e-300
    reaches = np.array([low, high]) - share.value
    reaches = np.where(is_certain, [[-1.0], [1.0]], reaches / np.where(is_certain, 1, margin))
    for name, figure in money.items():
        ends = np.sort(figure.value + reaches * np.copysign(figure.margin(), figure.value), axis=0)
        columns |= {name: figure.value, f"{name}_low": ends[0], f"{name}_high": ends[1]}
    return pd.DataFrame(columns)
