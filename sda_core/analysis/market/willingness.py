"""Willingness to pay: the price rise that takes back exactly what a change gained."""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd
from scipy.optimize.elementwise import find_root

from sda_core.analysis import edits
from sda_core.analysis.edits import Cell
from sda_core.analysis.market.replicates import Replicates
from sda_core.choices.encoding.attributes import Amount
from sda_core.choices.menus import Menus
from sda_core.choices.values.cells import Flags, Floats
from sda_core.errors import SdaError, collecting_cautions
from sda_core.model.choice_model import ChoiceModel
from sda_core.wording import amount, counted, interval

# Shares of the price's whole range at which to look for the nearest price that makes up.
PROBES = (1 / 27, 1 / 9, 1 / 3, 2 / 3, 1)
# Each of the other models takes a search, so they see only so many rows.
ROWS_FOR_OTHER_MODELS = 4_000


@dataclass(frozen=True)
class Willingness:
    """`by_set` has one `option` from each `set`, and the `amount` that the change is worth there.

    The amount is NaN where no price change as large as the price's whole range makes up for it.
    `median` and its interval count such sets as beyond either end.
    """

    by_set: pd.DataFrame
    change: str
    unit: str
    median: float
    low: float
    high: float
    whose: str = "In the median set"

    def summary(self) -> str:
        amounts = self.by_set["amount"]
        if not np.isfinite(self.median):
            return (
                f"In most sets, no change of price within its range makes up for {self.change}, so"
                " this model puts no figure on it."
            )
        sentence = (
            f"{self.whose}, {self.change} is worth {amount(self.median)} {self.unit}"
            f"{interval(self.low, self.high)}."
        )
        if np.isinf([self.low, self.high]).any():
            sentence += " The effect of price is too uncertain for its interval to have ends."
        tenth, ninetieth = map(amount, amounts.quantile([0.1, 0.9]))
        if tenth != ninetieth:
            sentence += (
                f" From set to set it runs from {tenth} to {ninetieth}, leaving out a tenth at"
                " each end."
            )
        if lacking := int(amounts.isna().sum()):
            sentence += f" In {counted(lacking, 'set')}, no price within the range makes up for it."
        return sentence


@dataclass(frozen=True)
class Changed:
    """The sets `before` and `after` a change to their `rows`, of which each set has one."""

    before: Menus
    after: Menus
    rows: Flags

    def select(self, keep: Flags) -> "Changed":
        rows = self.rows[keep[self.before.set_of_row]]
        return Changed(self.before.select(keep), self.after.select(keep), rows)


def willingness_to_pay(
    menus: Menus, replicates: Replicates, attribute: str, change: Cell, price: str
) -> Willingness:
    model = replicates.model
    cost = edits.own_amount(model, price)
    changed, words = _one_change_per_set(model, menus, attribute, change, cost.name)
    sets = menus.set_of_row[changed.rows]
    own = _amounts(model, changed, cost)
    medians = [_median(own, weights[sets]) for weights in replicates.weights]

    some = replicates.some_sets(ROWS_FOR_OTHER_MODELS * len(menus) // len(sets))
    some &= menus.per_set(changed.rows) > 0
    few, weights = changed.select(some), replicates.data.weights[sets[some[sets]]]
    with collecting_cautions():
        for other in replicates.uncertainty.others:
            medians.append(_median(_amounts(other, few, cost), weights))
    with np.errstate(invalid="ignore"):
        found = replicates.estimate(np.array(medians))
    unbounded = replicates.uncertainty.others and not np.isfinite(medians).all()
    median, margin = float(found.value), np.inf if unbounded else float(found.margin)
    columns = {
        "set": replicates.data.set_names(sets),
        "option": menus.option[changed.rows].to_numpy(),
        "amount": np.where(np.isfinite(own), own, np.nan),
    }
    whose = "To a chooser of average taste" if model.offers.tastes else Willingness.whose
    unit = model.roles.units.get(cost.name, f"in {cost.name}")
    return Willingness(
        pd.DataFrame(columns), words, unit, median, median - margin, median + margin, whose
    )


def _median(amounts: Floats, weights: Floats) -> float:
    return float(np.quantile(amounts, 0.5, weights=weights, method="inverted_cdf"))


def _amounts(model: ChoiceModel, changed: Changed, cost: Amount) -> Floats:
    """For each changed row, the nearest change of price that brings its share back.

    It is infinite where none within the price's range does. Where tastes differ it is for the
    average chooser: normal tastes make some people like high prices, whom no rise would put off.
    """
    model = replace(model, scorer=model.scorer.of_average_taste())
    places, prices = np.flatnonzero(changed.rows), changed.after.table[cost.name].to_numpy()
    target = model.log_probability(changed.before)[places]
    everyone = np.arange(len(places), dtype=float)

    def surplus(rise: Floats, which: Floats) -> Floats:
        searched, raised = which.astype(int), prices.copy()
        raised[places[searched]] += rise
        dearer = changed.after.with_values(cost.name, changed.rows, raised)
        gained: Floats = model.log_probability(dearer)[places] - target
        return gained.take(searched)

    gain = surplus(np.zeros(len(places)), everyone)
    extent, way = cost.high - cost.low, np.sign(gain)
    furthest_cut = edits.least_value(model, cost.name) - prices[places]
    end = np.zeros(len(places))
    short = np.abs(gain) > 1e-12
    for probe in PROBES:
        if short.any():
            end[short] = np.maximum(way * probe * extent, furthest_cut)[short]
            short &= way * surplus(end, everyone) > 0
    bracket = (np.minimum(end, 0), np.maximum(end, 0))
    root = find_root(surplus, bracket, args=(everyone,), tolerances={"xatol": 1e-6 * extent})
    return np.where(short, np.copysign(np.inf, gain), np.where(end == 0, 0.0, root.x))


def _one_change_per_set(
    model: ChoiceModel, menus: Menus, attribute: str, change: Cell, price: str
) -> tuple[Changed, str]:
    """One option at random from each set, so that it changes among rivals that do not."""
    known = edits.attribute_named(model, attribute)
    if edits.own_column(model, attribute) == price or edits.of_the_chooser(model, attribute):
        raise SdaError("Choose an attribute of the options, other than the price.")
    value, now = edits.checked(known, change), model.encoding.values(menus, attribute)
    able = ~menus.is_none & (menus.sizes > 1)[menus.set_of_row]
    able &= (now.notna() & menus.table[price].notna()).to_numpy()
    cost = edits.amount_named(model, price)
    if cost.low == 0 and not cost.is_yes_or_no:
        # A price of zero usually says that this price does not apply, as under a season ticket.
        able &= (menus.table[price] > 0).to_numpy()
    wanted: Floats | Cell = value
    if not isinstance(known, Amount):
        words = f"a switch to {attribute} {value}"
    elif known.is_yes_or_no:
        if abs(float(value)) != 1:
            raise SdaError(
                f'"{attribute}" is yes or no. Give 1 for no to yes, or -1 for the reverse.'
            )
        wanted = 1.0 if value == 1 else 0.0
        words = f"going from {'no to yes' if wanted else 'yes to no'} on {attribute}"
    else:
        wanted = now.to_numpy() + float(value)
        able &= wanted >= edits.least_value(model, attribute)
        words = f"a change of {float(value):+g} in {model.roles.label(attribute)}"
    able &= (now != wanted).to_numpy()
    if not able.any():
        raise SdaError(f'That would change "{attribute}" for no option.')
    shuffled = np.random.default_rng(0).permutation(np.flatnonzero(able))
    _, first_in_its_set = np.unique(menus.set_of_row[shuffled], return_index=True)
    rows = np.zeros(len(able), dtype=bool)
    rows[shuffled[first_in_its_set]] = True
    return Changed(menus, edits.with_values(model, menus, attribute, rows, wanted), rows), words
