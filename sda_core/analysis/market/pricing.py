"""How shares answer to an attribute, and which price pays best."""

from dataclasses import dataclass, replace
from typing import Literal

import numpy as np
import pandas as pd
import torch
from torch import Tensor

from sda_core.analysis import edits, extrapolation
from sda_core.analysis.inference.figure import Figure
from sda_core.analysis.inference.population import Population
from sda_core.analysis.inference.shares import per_set, shares
from sda_core.analysis.market import rules
from sda_core.analysis.market.groups import Groups, labels
from sda_core.analysis.market.scenario import Change
from sda_core.choices.encoding.ties import with_ties
from sda_core.choices.menus import Menus
from sda_core.choices.values import cells
from sda_core.choices.values.cells import Floats
from sda_core.choices.values.transforms import undo
from sda_core.errors import SdaError, caution
from sda_core.model.choice_model import ChoiceModel
from sda_core.wording import amount, interval, no_such

NUDGE = 1e-4
PRICES_TRIED = 21


def elasticities(
    population: Population, menus: Menus, attribute: str, by: str | None
) -> pd.DataFrame:
    """d log share / d log attribute, by central differences, since a curve may have kinks."""
    model = population.model
    name, groups = edits.own_amount(model, attribute).name, Groups.of(model, menus, menus, by)
    codes, now = groups.codes(menus), menus.table[name].to_numpy()
    changed = np.unique(codes[~menus.is_none])
    nudged = [
        menus.with_values(name, codes == code, now * factor)
        for code in changed
        for factor in (1 - NUDGE, 1 + NUDGE)
    ]
    means = population.means(groups.shares, nudged)[:, 0]
    down, up = means[0::2], means[1::2]
    slopes = (up - down) / (up + down + 1e-300) / NUDGE
    index = pd.MultiIndex.from_product([groups.names[changed], groups.names])
    table = pd.DataFrame(slopes.columns("elasticity"), index.set_names(["changed", "share of"]))
    for note in elasticity_cautions(model, table, name):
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

        place = int(self.curve["setting"].searchsorted(self.setting))
        best, neighbours = self.curve.iloc[place], self.curve.iloc[max(place - 1, 0) : place + 2]
        at_the_edge = len(neighbours) < 3
        held_back = (neighbours["profit"] > best["profit"]).any()
        ends = "" if at_the_edge or held_back else interval(self.low, self.high, written)
        sentence = (
            f"For {self.option}, {self.earnings} per choice is highest at"
            f" {written(self.setting)}{ends}, where it is {amount(best['profit'])}"
            f"{interval(best['profit_low'], best['profit_high'])}."
        )
        if held_back:
            sentence += " That is where the data ends, not a peak."
        elif at_the_edge:
            sentence += " That is the edge of the range, not a peak."
        return f"{sentence} {extrapolation.BEYOND}" if self.cautions else sentence


def best_price(
    population: Population,
    menus: Menus,
    option: str,
    price: str,
    between: tuple[float, float],
    how: Literal["percent", "amount", "to"],
    unit_cost: float,
    by: str | None,
) -> BestPrice:
    if not between[0] < between[1]:
        raise SdaError("The range of prices must run from a lower figure to a higher one.")
    model, ends, option = population.model, np.array(between, dtype=float), cells.label(option)
    if how == "to" and (transform := model.encoding.transform_named(price)):
        ends = undo(ends, transform.kind)
    price = edits.own_amount(model, price).name
    settings = np.linspace(ends[0], ends[1], PRICES_TRIED)
    names = labels(model, menus, by)
    if not (is_ours := (names == option).to_numpy()).any():
        raise SdaError(no_such(by or "option", option, names.unique()))
    repriced = is_ours & edits.priced_rows(model, menus, price)
    if not repriced.any():
        raise SdaError(
            f'"{option}" never has a {price} above zero, so any price for it is beyond the data.'
            " Choose another option, or another price."
        )
    # From here on an option's name says only whether it is ours, which a sample of sets keeps.
    marked = menus.renamed(~is_ours, "rival").renamed(is_ours, "ours")
    versions = [rules.changed(model, marked, Change(price, how, at), repriced) for at in settings]

    def share_and_profit(model: ChoiceModel, menus: Menus) -> Tensor:
        share = shares(model, menus) * torch.tensor(menus.named("ours"))
        margin = torch.from_numpy(edits.takings(population.model, menus, price) - unit_cost)
        return per_set(menus, torch.column_stack([share, share * margin]))

    means = population.means(share_and_profit, versions)
    share, profit = means[:, 0], means[:, 1]
    tied = replace(model, encoding=with_ties(model.encoding, population.menus))
    beyond = np.array([extrapolation.is_noticeable(tied, each, menus) for each in versions])
    # The best of what the data supports, provided that this leaves a choice.
    eligible = ~beyond if (~beyond).sum() > 1 else np.ones_like(beyond)
    place = int(np.where(eligible, profit.value, -np.inf).argmax())
    best, (_, low, high) = float(settings[place]), _peak(settings, profit).interval()
    # The setting that is named was tried, so it may lie a little off the peak.
    low, high = np.clip([np.minimum(low, best), np.maximum(high, best)], *ends).tolist()
    columns = share.columns("share", is_share=True) | profit.columns("profit")
    return BestPrice(
        pd.DataFrame({"setting": settings, **columns, "beyond": beyond}),
        Groups.of(model, menus, menus, by).subject(option),
        "profit" if unit_cost else "revenue",
        how,
        best,
        low,
        high,
        tuple(extrapolation.cautions(tied, versions[place], menus) if beyond[place] else ()),
    )


def _peak(settings: Floats, profit: Figure) -> Figure:
    """The top of the parabola through the best setting and its neighbours."""
    best = int(profit.value.argmax())
    middle = min(max(best, 1), len(settings) - 2)
    left, centre, right = profit[middle - 1 : middle + 2]
    curvature = left - 2.0 * centre + right
    if curvature.value >= 0:
        return centre * 0.0 + float(settings[best])
    return (left - right) / curvature * float(settings[1] - settings[0]) / 2 + float(
        settings[middle]
    )
