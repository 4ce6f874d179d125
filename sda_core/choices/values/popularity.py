"""How often a label is picked, against chance. A row's own pick never counts towards it."""

from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from sda_core.choices.values import cells
from sda_core.choices.values.cells import Floats

if TYPE_CHECKING:
    from sda_core.choices.data import ChoiceData

# A label starts as if picked this often where chance expects as many, so rare ones stay near 1.
PRIOR_PICKS = 5
FOLDS = 5
MOST_REMEMBERED = 50_000


def learn(data: "ChoiceData", column: str) -> tuple[Floats, dict[str, float]]:
    """Each row's popularity among other people's sets, and each label's for new data."""
    codes, names = cells.levels(data.table[column])
    # Folds follow ids, so that the order of rows does not matter.
    groups = pd.DataFrame({name: cells.texts(data.table[name]) for name in data.grouped_by})
    fold = (pd.util.hash_pandas_object(groups, index=False).to_numpy() % FOLDS).astype(np.intp)
    weights = data.weights[data.set_of_row]
    picks, chance = (
        np.bincount(codes * FOLDS + fold, weights * by_row, len(names) * FOLDS).reshape(-1, FOLDS)
        for by_row in (data.picks, 1 / data.sizes[data.set_of_row])
    )
    all_picks, all_chance = picks.sum(axis=1) + PRIOR_PICKS, chance.sum(axis=1) + PRIOR_PICKS
    elsewhere = (all_picks[:, None] - picks) / (all_chance[:, None] - chance)
    most_shown = np.argsort(-all_chance, kind="stable")[:MOST_REMEMBERED]
    rates = {names[place]: float(all_picks[place] / all_chance[place]) for place in most_shown}
    return elsewhere[codes, fold], rates


def recall(column: pd.Series, rates: dict[str, float]) -> Floats:
    """A label that training never saw is as popular as chance."""
    codes, names = cells.levels(column)
    return np.array([rates.get(name, 1.0) for name in names])[codes]
