"""How shares answer to an attribute, and which price pays best."""

from dataclasses import replace

import numpy as np
import pandas as pd
import torch
from torch import Tensor

from sda_core.analysis import edits, extrapolation
from sda_core.analysis.inference.population import Population
from sda_core.analysis.inference.shares import per_set, shares
from sda_core.analysis.market.sentences import elasticity_cautions
from sda_core.analysis.scenarios import rules
from sda_core.analysis.scenarios.groups import Groups, labels
from sda_core.analysis.scenarios.price_curve import PRICES_TRIED, PriceCurve
from sda_core.analysis.scenarios.scenario import Change, How
from sda_core.analysis.scenarios.sentences import spoken
from sda_core.choices.encoding.ties import with_ties
from sda_core.choices.menus import Menus
from sda_core.choices.values import cells
from sda_core.choices.values.transforms import undo
from sda_core.errors import SdaError, caution
from sda_core.model.choice_model import ChoiceModel
from sda_core.wording import no_such

NUDGE = 1e-4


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


def best_price(
    population: Population,
    menus: Menus,
    option: str,
    price: str,
    between: tuple[float, float],
    how: How,
    unit_cost: float,
    by: str | None,
) -> PriceCurve:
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

    def share_and_revenue(model: ChoiceModel, menus: Menus) -> Tensor:
        share = shares(model, menus) * torch.tensor(menus.named("ours"))
        takings = torch.from_numpy(edits.takings(population.model, menus, price))
        return per_set(menus, torch.column_stack([share, share * takings]))

    means = population.means(share_and_revenue, versions)
    tied = replace(model, encoding=with_ties(model.encoding, population.menus))
    beyond = np.array([extrapolation.is_noticeable(tied, each, menus) for each in versions])
    curve = PriceCurve(
        option=spoken(model, option, by),
        price=price,
        how=how,
        settings=settings,
        share=means[:, 0],
        revenue=means[:, 1],
        unit_cost=unit_cost,
        beyond=beyond,
        per="choice",
    )
    if not beyond[curve.place]:
        return curve
    return replace(curve, notes=tuple(extrapolation.cautions(tied, versions[curve.place], menus)))
