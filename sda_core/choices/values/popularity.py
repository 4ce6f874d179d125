"""How often a label is picked, against chance. A row's own pick never counts towards it."""

import numpy as np
import pandas as pd

from sda_core.choices.values import cells
from sda_core.choices.values.cells import Floats

# A label starts as if picked this often where chance expects as many, so rare ones stay near 1.
PRIOR_PICKS = 5
FOLDS = 5
MOST_REMEMBERED = 50_000


def learn(
    column: pd.Series, chooser: pd.DataFrame, picks: Floats, chance: Floats
) -> tuple[Floats, dict[str, float]]:
    """Each row's popularity among other people's sets, and each label's for new data.

        popularity = (picks + prior) / (picks that chance would give + prior)

    All go by row. `chooser` holds the ids whose rows share a fold.
    """
    codes, names = cells.levels(column)
    # Folds follow ids, so that the order of rows does not matter.
    ids = pd.DataFrame({name: cells.texts(chooser[name]) for name in chooser.columns})
    fold = (pd.util.hash_pandas_object(ids, index=False).to_numpy() % FOLDS).astype(np.intp)

    def by_label_and_fold(by_row: Floats) -> Floats:
        sums = np.bincount(codes * FOLDS + fold, by_row, len(names) * FOLDS)
        return sums.reshape(-1, FOLDS).astype(float)

    picks, chance = by_label_and_fold(picks), by_label_and_fold(chance)
    all_picks, all_chance = picks.sum(axis=1) + PRIOR_PICKS, chance.sum(axis=1) + PRIOR_PICKS
    elsewhere = (all_picks[:, None] - picks) / (all_chance[:, None] - chance)
    most_shown = np.argsort(-all_chance, kind="stable")[:MOST_REMEMBERED]
    rates = {names[place]: float(all_picks[place] / all_chance[place]) for place in most_shown}
    return elsewhere[codes, fold], rates


def recall(column: pd.Series, rates: dict[str, float]) -> Floats:
    """A label that training never saw is as popular as chance."""
    codes, names = cells.levels(column)
    return np.array([rates.get(name, 1.0) for name in names])[codes]
