"""Willingness to pay: the price rise that takes back exactly what a change gained."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy.optimize.elementwise import find_root

from sda_core.analysis import edits
from sda_core.analysis.edits import OPTION, Cell
from sda_core.analysis.market.intervals import Uncertainty
from sda_core.analysis.market.offers import Offers
from sda_core.choices.encoding.attributes import Amount
from sda_core.choices.values.cells import Flags, Floats
from sda_core.errors import SdaError
from sda_core.model.choice_model import ChoiceModel
from sda_core.wording import amount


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

    def summary(self) -> str:
        amounts = self.by_set["amount"]
        if not np.isfinite([self.median, self.low, self.high]).all():
            return f"Price matters too little in this model to put a figure on {self.change}."
        tenth, ninetieth = amounts.quantile([0.1, 0.9])
        return (
            f"In the median set, {self.change} is worth {amount(self.median)} {self.unit}"
            f" ({amount(self.low)} to {amount(self.high)}). From set to set it runs from"
            f" {amount(tenth)} to {amount(ninetieth)}, leaving out a tenth at each end."
        )


def willingness_to_pay(
    offers: Offers, uncertainty: Uncertainty, attribute: str, change: Cell, price: str
) -> Willingness:
    cost = edits.amount_named(offers.model, price)
    rows, changed = _one_change_per_set(offers, attribute, change, price)
    sets = offers.set_of_row[rows]
    reach = np.full(len(sets), cost.high - cost.low)

    def amounts(model: ChoiceModel) -> Floats:
        target = offers.shares(model)[rows]

        def surplus(rise: Floats, which: Floats) -> Floats:
            rises = np.zeros(len(rows))
            rises[np.flatnonzero(rows)[which.astype(int)]] = rise
            dearer = changed.with_values(price, rows, changed.table[price] + rises)
            gained: Floats = (dearer.shares(model)[rows] - target)[which.astype(int)]
            return gained

        everyone = np.arange(len(sets), dtype=float)
        root = find_root(
            surplus, (-reach, reach), args=(everyone,), tolerances={"xatol": 1e-6 * reach[0]}
        )
        beyond = np.copysign(np.inf, surplus(np.zeros(len(sets)), everyone))
        return np.where(root.success, root.x, beyond)

    def median(by_set: Floats, weights: Floats) -> Floats:
        return np.quantile(by_set, [0.5], weights=weights[sets], method="inverted_cdf")

    own = amounts(offers.model)
    with np.errstate(invalid="ignore"):
        found = uncertainty.estimate(lambda m: own if m is offers.model else amounts(m), median)
        figures = [float(column[0]) for column in found.columns("median").values()]
    columns = {
        "set": offers.data.set_names(sets),
        "option": offers.table[OPTION][rows].to_numpy(),
        "amount": np.where(np.isfinite(own), own, np.nan),
    }
    roles = offers.model.roles
    if attribute in roles.categories:
        words = f"a switch to {attribute} {change}"
    else:
        words = f"a change of {float(change):+g} in {roles.label(attribute)}"
    return Willingness(
        pd.DataFrame(columns), words, roles.units.get(price, f"in {price}"), *figures
    )


def _one_change_per_set(
    offers: Offers, attribute: str, change: Cell, price: str
) -> tuple[Flags, Offers]:
    """One option at random from each set, so that it changes among rivals that do not."""
    known = offers.model.encoding.attribute(attribute)
    if attribute == price or known not in offers.model.encoding.attributes:
        raise SdaError("Choose an attribute of the options, other than the price.")
    value, now = edits.checked(known, change), offers.table[attribute]
    wanted = now + float(value) if isinstance(known, Amount) else value
    contested = np.bincount(offers.set_of_row)[offers.set_of_row] > 1
    able = offers.real & contested & (now.notna() & (now != wanted) & offers.table[price].notna())
    if not able.any():
        raise SdaError(f'That would change "{attribute}" for no option.')
    shuffled = np.random.default_rng(0).permutation(np.flatnonzero(able))
    rows = np.zeros(len(able), dtype=bool)
    rows[shuffled[np.unique(offers.set_of_row[shuffled], return_index=True)[1]]] = True
    return rows, offers.with_values(attribute, rows, wanted)
