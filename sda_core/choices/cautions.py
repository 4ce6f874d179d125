"""What deserves a warning before a fit, without stopping it."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from sda_core.choices import cells
from sda_core.choices.checks import some_sets
from sda_core.choices.data import ChoiceData
from sda_core.wording import counted

# With fewer sets than this, a column can match every pick by luck.
SETS_TO_SUSPECT_A_LEAK = 20


def cautions(data: ChoiceData) -> Iterator[str]:
    """Missing values, options that cannot be told apart, and columns that leak the answer."""
    roles = data.roles
    for name in roles.features:
        if name not in roles.categories:
            missing = int((np.isnan(cells.numbers(data.table[name])) & ~data.is_none).sum())
            if missing:
                yield (
                    f'"{name}" is missing in {counted(missing, "row")}. Those rows take its mean,'
                    " and being missing gets an effect of its own."
                )
        if _gives_the_answer_away(data, name):
            yield (
                f'"{name}" singles out the chosen option in every set. If it was recorded after'
                " the choice, leave it out of the features."
            )
    attributes = pd.util.hash_pandas_object(data.table[list(roles.features)], index=False)
    twins = pd.DataFrame({"set": data.set_of_row, "row": attributes.to_numpy()}).duplicated()
    if (affected := data.per_set(twins.to_numpy()) > 0).any():
        fault = "options with identical attributes"
        yield f"{some_sets(data, affected, fault)} Such options get equal shares."


def _gives_the_answer_away(data: ChoiceData, name: str) -> bool:
    contested = (data.sizes > 1)[data.set_of_row]
    if data.roles.chosen is None or (data.sizes > 1).sum() < SETS_TO_SUSPECT_A_LEAK:
        return False
    picked, passed = contested & (data.picks == 1), contested & (data.picks == 0)
    if name in data.roles.categories:
        codes, levels = cells.levels(data.table[name])
        recurring = len(levels) < len(data)
        return recurring and not np.intersect1d(codes[picked], codes[passed]).size
    values = np.nan_to_num(cells.numbers(data.table[name]), nan=-np.finfo(float).max / 4)
    lead = (data.per_set(values * data.picks)[data.set_of_row] - values)[passed]
    return bool((lead > 0).all() or (lead < 0).all())
