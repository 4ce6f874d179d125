"""The same gamble, offered to people who are used to larger gains or to smaller ones."""

from functools import cache

import numpy as np
import pandas as pd

from sda_core.analysis.inference.observed import observed_shares
from sda_core.choices.examples import load_example
from sda_core.wording import share_with_interval

GROUPS = {"gains to 20": "Among gains of 5 to 20", "gains to 40": "Among gains of 10 to 40"}
# The gambles that both groups were offered.
GAINS, LOSSES = (10, 12, 14, 16, 18, 20), tuple(range(5, 21))


@cache
def acceptance() -> pd.DataFrame:
    """By group, gain and loss: the `observed` share who took the gamble, from `low` to `high`."""
    data = load_example("gambles")
    kinds = pd.MultiIndex.from_frame(data.table[["group", "gain", "loss"]])
    _, first, cell = np.unique(kinds.factorize()[0], return_index=True, return_inverse=True)
    table = observed_shares(data, np.where(data.is_none, -1, cell))
    return table.set_axis(kinds[first[table.index]]).sort_index()


def taken(gain: int, loss: int) -> pd.DataFrame:
    """A row of `acceptance` for each group."""
    return pd.DataFrame(acceptance().xs((gain, loss), level=("gain", "loss")))


def sentence(gain: int, loss: int) -> str:
    shares = taken(gain, loss)[["observed", "low", "high"]]
    small, large = (share_with_interval(*shares.loc[group].to_numpy()) for group in GROUPS)
    return (
        f"Win {gain} shekels or lose {loss}, at even odds? {small} took it where gains ran to 20,"
        f" and {large} where they ran to 40."
    )
