"""The shares that people really chose, with intervals that need no model."""

import numpy as np
import pandas as pd
from pandas.util import hash_array, hash_pandas_object
from scipy.special import betaincinv

from sda_core.choices.data import ChoiceData
from sda_core.choices.menus import Menus
from sda_core.choices.values.cells import Floats, Ints


def hashes(menus: Menus, columns: list[str]) -> tuple[np.ndarray, np.ndarray]:
    """By row and by set: numbers shared by those that are alike in these columns, in any order.

    "None of these" is the same option, whatever its cells hold.
    """
    by_row = hash_pandas_object(menus.table[columns], index=False).to_numpy()
    options = hash_array(np.where(menus.is_none, np.uint64(1), by_row))
    return options, np.add.reduceat(options[menus.order], menus.sizes.cumsum() - menus.sizes)


def observed_shares(data: ChoiceData, cell: Ints, **others: Floats) -> pd.DataFrame:
    """By cell: its share of the `choices` in the sets that offered it, with a 95% interval.

    `cell` numbers each row's, or is negative to leave the row out. `others` are shares by row, such
    as a model's, to be averaged over the same sets. The interval is Clopper and Pearson's, for a
    sample that is made smaller as far as one person's choices are alike (Korn and Graubard 1998).
    """
    rows = pd.DataFrame({"cell": cell, "set": data.set_of_row, "observed": data.picks, **others})
    by_set = rows[cell >= 0].groupby(["cell", "set"]).sum()
    cells, sets = (by_set.index.get_level_values(name).to_numpy() for name in ("cell", "set"))
    weight = pd.Series(data.weights[sets], by_set.index)
    total = weight.groupby("cell").sum()
    table = by_set.mul(weight, axis=0).groupby("cell").sum().div(total, axis=0)
    share = table["observed"].clip(0, 1)

    # Kish's effective number of choices, where survey weights are unequal.
    sample = total**2 / (weight * data.survey_weights[sets]).groupby("cell").sum()
    if data.roles.person:
        errors = weight * (by_set["observed"] - share[cells].to_numpy())
        by_person = errors.groupby([cells, data.person_of_set[sets]]).sum()
        people = by_person.groupby(level=0).size()
        variance = (by_person**2).groupby(level=0).sum() / total**2 * people / (people - 1)
        # Where nobody differs, the data says nothing of how alike one person's choices are.
        sample = sample.clip(upper=(share * (1 - share) / variance).where(variance > 1e-12, people))
    wins, losses = share * sample, (1 - share) * sample
    low = np.where(wins > 0, betaincinv(wins, losses + 1, 0.025), 0)
    high = np.where(losses > 0, betaincinv(wins + 1, losses, 0.975), 1)
    choices = pd.Series(data.frequencies[sets]).groupby(cells).sum()
    table = table.assign(choices=choices, low=low, high=high)
    return table[["choices", "observed", "low", "high", *others]]
