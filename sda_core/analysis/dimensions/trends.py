"""How a figure of each set varies with something else about the set."""

import numpy as np
import pandas as pd

from sda_core.choices.data import ChoiceData
from sda_core.choices.encoding.attributes import Amount
from sda_core.choices.values import cells
from sda_core.choices.values.cells import Floats
from sda_core.errors import SdaError
from sda_core.model.choice_model import ChoiceModel
from sda_core.wording import by_numbers, no_such

# Single precision, in which models are fitted, leaves errors in the seventh.
DIGITS = 5


def quantile(values: Floats, level: float | Floats, weights: Floats) -> Floats:
    """Along the first axis, with each value counted as so many copies."""
    found: Floats = np.quantile(values, level, axis=0, weights=weights, method="inverted_cdf")
    return found


def trend(
    figure: Floats, at: np.ndarray, weights: Floats, name: str, bands: int = 6
) -> pd.DataFrame:
    """The figure's mean, and its 10th and 90th percentiles, `at` each value.

    Many distinct amounts are gathered into `bands` groups of equal size.
    """
    sets = pd.DataFrame({"figure": figure, "at": at, "weight": weights}).dropna(subset="at")
    sets = sets[sets["weight"] > 0]
    if at.dtype.kind == "f":
        sets["at"] = _banded(sets["at"].to_numpy(), sets["weight"].to_numpy(), bands)
    elif at.dtype.kind in "OU":
        sets["at"] = pd.Categorical(sets["at"], sorted(set(sets["at"]), key=by_numbers))
    rows = []
    for value, group in sets.groupby("at"):
        own, counts = group["figure"].to_numpy(), group["weight"].to_numpy()
        low, high = quantile(own, np.array([0.1, 0.9]), counts)
        rows.append((value, np.average(own, weights=counts), low, high, round(counts.sum())))
    return pd.DataFrame(rows, columns=["at", name, "low", "high", "sets"])


def context_of_sets(model: ChoiceModel, data: ChoiceData, attribute: str) -> np.ndarray:
    """By set: the amount or level of an attribute of the chooser or the occasion."""
    known = {context.name: context for context in model.encoding.context}
    if attribute not in known:
        raise SdaError(no_such("attribute of the chooser", attribute, known))
    real = ~data.is_none
    column = data.table[attribute][real]
    if isinstance(known[attribute], Amount):
        by_row = pd.Series(cells.numbers(column))
    else:
        codes, levels = cells.levels(column)
        by_row = pd.Series(np.array(levels)[codes])
    return by_row.groupby(data.set_of_row[real]).first().reindex(range(len(data))).to_numpy()


def _banded(amounts: Floats, weights: Floats, bands: int) -> Floats:
    """Each amount as the mean of its band. Those that differ by rounding error are the same."""
    largest = np.abs(amounts).max(initial=1e-3)
    amounts = amounts.round(DIGITS - 1 - int(np.floor(np.log10(largest))))
    if len(np.unique(amounts)) <= 2 * bands:
        return amounts
    edges = quantile(amounts, np.arange(1, bands) / bands, weights)
    band = pd.factorize(np.searchsorted(edges, amounts))[0]
    means: Floats = np.bincount(band, weights * amounts) / np.bincount(band, weights)
    return means[band]
