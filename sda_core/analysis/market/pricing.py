"""How shares answer to an attribute, and which price pays best."""

from dataclasses import dataclass
from typing import Literal

import numpy as np
import pandas as pd

from sda_core.analysis import edits, extrapolation
from sda_core.analysis.market import rules
from sda_core.analysis.market.groups import Groups
from sda_core.analysis.market.replicates import Replicates
from sda_core.analysis.market.scenario import Change
from sda_core.choices.menus import Menus
from sda_core.choices.values.cells import Flags, Floats
from sda_core.choices.values.transforms import undo
from sda_core.errors import SdaError, caution
from sda_core.model.choice_model import ChoiceModel
from sda_core.wording import amount, interval

NUDGE = 1e-4
PRICES_TRIED = 21


def elasticities(
    menus: Menus, replicates: Replicates, attribute: str, by: str | None
) -> pd.DataFrame:
    """d log share / d log attribute, by central differences."""
    name = edits.own_amount(replicates.model, attribute).name
    groups = Groups.of(replicates.model, menus, menus, by)
    codes, now = groups.codes(menus), menus.table[name].to_numpy()

    def shares(rows: Flags, factor: float) -> Floats:
        nudged = menus.with_values(name, rows, now * factor)
        return replicates.means(nudged, codes, len(groups.names))[:, 0, 0]

    changed, slopes = np.unique(codes[~menus.is_none]), []
    for code in changed:
        down, up = shares(codes == code, 1 - NUDGE), shares(codes == code, 1 + NUDGE)
        slopes.append((up - down) / (up + down).clip(min=1e-300) / NUDGE)
    index = pd.MultiIndex.from_product([groups.names[changed], groups.names])
    columns = replicates.estimate(np.stack(slopes, axis=1)).columns("elasticity")
    table = pd.DataFrame(columns, index.set_names(["changed", "share of"]))
    for note in elasticity_cautions(replicates.model, table, name):
        caution(note)
    return table


def elasticity_cautions(model: ChoiceModel, table: pd.DataFrame, attribute: str) -> list[str]:
    known = edits.own_amount(model, attribute)
    if known.is_yes_or_no:
        return [f'"{known.name}" is yes or no, so 1% more of it means nothing.']
    own = table["elasticity"][[changed == other for changed, other in table.index]]
    perverse = edits.is_a_cost(model, attribute) and (own > 1e-6).any()
    return [edits.DEARER_GAINS.format(known.name)] if perverse else []


@dataclass(frozen=True)
class BestPrice:
    """`curve` has the `share` and the `profit` per choice at each `setting` that was tried.

    A setting is `beyond` if it takes the sets outside what the model saw.
    """

    curve: pd.DataFrame
    option: str
    earnings: str
    how: str
    setting: float
    low: float
    high: float
    cautions: tuple[str, ...]

    def summary(self) -> str:
        def written(setting: float) -> str:
            return f"{setting:+.0f}%" if self.how == "percent" else amount(setting)

        at_the_edge = self.setting in self.curve["setting"].iloc[[0, -1]].tolist()
        ends = "" if at_the_edge else interval(self.low, self.high, written)
        best = self.curve.iloc[self.curve["profit"].argmax()]
        sentence = (
            f"For {self.option}, {self.earnings} per choice is highest at"
            f" {written(self.setting)}{ends}, where it is {amount(best['profit'])}"
            f"{interval(best['profit_low'], best['profit_high'])}."
        )
        if at_the_edge:
            sentence += " That is the edge of the range, not a peak."
        return f"{sentence} {extrapolation.BEYOND}" if self.cautions else sentence


def best_price(
    menus: Menus,
    replicates: Replicates,
    option: str,
    price: str,
    between: tuple[float, float],
    how: Literal["percent", "amount", "to"],
    unit_cost: float,
) -> BestPrice:
    if not between[0] < between[1]:
        raise SdaError("The range of prices must run from a lower figure to a higher one.")
    model, ends = replicates.model, np.array(between, dtype=float)
    if how == "to" and (transform := model.encoding.transform_named(price)):
        ends = undo(ends, transform.kind)
    price = edits.own_amount(model, price).name
    settings = np.linspace(ends[0], ends[1], PRICES_TRIED)
    is_ours = rules.matching(model, menus, [option]).astype(np.intp)

    def priced(setting: float) -> Menus:
        return rules.after(model, menus, [Change(price, how, setting, (option,))])

    def share_and_profit(trial: Menus) -> Floats:
        margin = edits.takings(model, trial, price) - unit_cost
        return replicates.means(trial, is_ours, 2, [margin])[:, :, 0, 1]

    # [replicates, share and profit, settings]
    figures = np.stack([share_and_profit(priced(at)) for at in settings.tolist()], axis=2)
    found = replicates.estimate(figures)
    curve = pd.DataFrame(
        {"setting": settings, **found[0].columns("share"), **found[1].columns("profit")}
    )
    curve["beyond"] = [bool(extrapolation.cautions(model, priced(at), menus)) for at in settings]
    best = float(settings[curve["profit"].argmax()])
    peak = replicates.estimate(_peaks(settings, figures[:, 1]))
    # The setting that is named was tried, so it may lie a little off the peak.
    low = np.minimum(peak.value - peak.margin, best).clip(*ends)
    high = np.maximum(peak.value + peak.margin, best).clip(*ends)
    cautions = tuple(extrapolation.cautions(model, priced(best), since=menus))
    earnings = "profit" if unit_cost else "revenue"
    return BestPrice(curve, option, earnings, how, best, float(low), float(high), cautions)


def _peaks(settings: Floats, profits: Floats) -> Floats:
    """By row of profits: the top of the parabola through the best setting and its neighbours."""
    best = profits.argmax(axis=1)
    middle, rows = best.clip(1, len(settings) - 2), np.arange(len(profits))
    left, centre, right = [profits[rows, middle + step] for step in (-1, 0, 1)]
    curvature = left - 2 * centre + right
    concave = curvature < 0
    steps = (left - right) / (2 * np.where(concave, curvature, -1))
    top = settings[middle] + steps * (settings[1] - settings[0])
    peaks: Floats = np.where(concave, top, settings[best]).clip(settings[0], settings[-1])
    return peaks
