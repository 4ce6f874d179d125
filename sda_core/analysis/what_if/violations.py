"""Whether an edit breaks independence of irrelevant alternatives (IIA), or regularity."""

from collections.abc import Iterator
from typing import Literal, NamedTuple

import numpy as np
import pandas as pd

from sda_core.analysis.inference.figure import Figure
from sda_core.analysis.scenarios.outcome import Outcome
from sda_core.analysis.what_if.draft import Draft

# Smaller than this, a change in share would print as 0.0 points.
VISIBLE = 0.0005
# The change in two options' odds that counts as breaking IIA.
ODDS_CHANGE = 0.01


class Violation(NamedTuple):
    """An untouched option's share: of itself and a `rival` for IIA, and of all for regularity.

    It `is_tested` if there is an interval, which is then clear of zero.
    """

    rule: Literal["IIA", "Regularity"]
    option: str
    rival: str | None
    before: float
    after: float
    is_tested: bool


def violations(draft: Draft, shares: pd.DataFrame, outcome: Outcome) -> Iterator[Violation]:
    """The largest of each kind, if it is clear among so many. Only then are errors worked out."""
    same = shares.loc[draft.untouched]
    same = same[(same["before"] > VISIBLE) | (same["after"] > VISIBLE)]
    growth = same["after"] / same["before"]
    if len(same) > 1 and growth.max() > (1 + ODDS_CHANGE) * growth.min():
        pair = pd.Index([growth.idxmax(), growth.idxmin()])
        both = outcome.figure[:2, 0][:, shares.index.get_indexer(pair)]
        share, pairs = both[:, 0] / both.sum(axis=1), len(same) * (len(same) - 1) // 2
        if np.ptp(share.value) > 2 * VISIBLE:
            yield from _if_clear("IIA", pair[0], pair[1], share, pairs)
    sizes = len(draft.before), len(draft.after)
    if sizes[0] != sizes[1] and len(draft.untouched) == min(sizes) and len(same):
        gain = same["change"] * np.sign(sizes[1] - sizes[0])
        if gain.max() > VISIBLE:
            share = outcome.figure[:2, 0, shares.index.get_loc(gain.idxmax())]
            yield from _if_clear("Regularity", str(gain.idxmax()), None, share, len(same))


def _if_clear(
    rule: Literal["IIA", "Regularity"], option: str, rival: str | None, share: Figure, among: int
) -> Iterator[Violation]:
    before, after = share
    change = after - before
    is_tested = not np.isnan(change.margin())
    if change.is_clear(among) or not is_tested:
        yield Violation(rule, option, rival, float(before.value), float(after.value), is_tested)
