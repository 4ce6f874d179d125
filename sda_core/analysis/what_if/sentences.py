"""What an edit did, in words."""

from collections.abc import Callable, Iterator

import numpy as np
import pandas as pd

from sda_core.analysis import edits
from sda_core.analysis.inference.figure import Figure
from sda_core.analysis.what_if.draft import Draft
from sda_core.wording import joined, percent, points

# Smaller than this, a change in share would print as 0.0 points.
VISIBLE = 0.0005
# The change in two options' odds that counts as breaking IIA.
ODDS_CHANGE = 0.01
_CAUSES = {
    "own values": "its own values changed",
    "rivals": "its rivals changed",
    "reference points": "the reference points moved",
    "weights": "the weights shifted",
    "dominance": "of which options now beat a rival outright",
}


def summary(draft: Draft, shares: pd.DataFrame, parts: pd.DataFrame | None) -> str:
    if not draft.edited or not len(draft.before):
        leader, share = (
            edits.spoken(draft.model, str(shares["after"].idxmax())),
            shares["after"].max(),
        )
        return f"This set is led by {leader}, with {percent(share)}. Edit it to see what moves."
    option = lead_option(draft, shares)
    before, after, change = shares.loc[[option]].to_numpy()[0]
    name = edits.spoken(draft.model, option)
    if abs(change) < VISIBLE:
        return "No share moves by as much as a tenth of a point."
    if option not in draft.before.index:
        return f"On joining the set, {name} takes {percent(after)}."
    if option not in draft.after.index:
        return f"With {name} gone, its {percent(before)} goes to the others."
    moves = f"The share of {name} {'rises' if change > 0 else 'falls'} from {percent(before)} to"
    if parts is None:
        return f"{moves} {percent(after)}."
    causes = parts.loc[[option]].iloc[0]
    main = str((causes * change).idxmax())
    sentence = f"{moves} {percent(after)}, mostly because {_CAUSES[main]} ({points(causes[main])})."
    of_context = causes.drop(["own values", "rivals"])
    context = of_context.sum()
    if abs(context) < VISIBLE or main in of_context.index:
        return sentence
    verb = "add" if context * change > 0 else "give back"
    return f"{sentence} {joined(list(of_context.index)).capitalize()} {verb} {points(context)}."


def lead_option(draft: Draft, shares: pd.DataFrame) -> str:
    """The edited option that moves most; failing that, whichever stayed and moves most."""
    stayed = draft.before.index.intersection(draft.after.index)
    changed = stayed.difference(_untouched(draft))
    candidates = next(names for names in (changed, stayed, shares.index) if len(names))
    return str(shares["change"][candidates].abs().idxmax())


def broken_rules(
    draft: Draft, shares: pd.DataFrame, estimates: Callable[[], Figure]
) -> Iterator[str]:
    """`estimates` gives the shares before and after with their errors, if they are needed."""
    same = shares.loc[_untouched(draft)]
    same = same[(same["before"] > VISIBLE) | (same["after"] > VISIBLE)]
    growth = same["after"] / same["before"]
    if len(same) > 1 and growth.max() > (1 + ODDS_CHANGE) * growth.min():
        first, second = pair = pd.Index([growth.idxmax(), growth.idxmin()])
        both = estimates()[:, shares.index.get_indexer(pair)]
        before, after = both[:, 0] / both.sum(axis=1)
        start, end = percent(float(before.value)), percent(float(after.value))
        claim = _claim("IIA", after - before, len(same) * (len(same) - 1) // 2)
        if claim and start != end:
            yield (
                f"{claim}: neither {first} nor {second} changed, yet {first}'s share of the two"
                f" goes from {start} to {end}. A plain logit cannot do that, but differing tastes"
                " or context can."
            )
    smaller = min(len(draft.before), len(draft.after))
    grew = len(draft.after) > len(draft.before)
    if len(draft.before) != len(draft.after) and len(_untouched(draft)) == smaller and len(same):
        gain = same["change"] if grew else -same["change"]
        if gain.max() > VISIBLE:
            before, after = estimates()[:, shares.index.get_loc(gain.idxmax())]
            verb = "gains {} when rivals join" if grew else "loses {} when rivals leave"
            if claim := _claim("Regularity", after - before, len(same)):
                yield (
                    f"{claim}: {gain.idxmax()} {verb.format(points(gain.max()))}."
                    " No logit allows that, even with differing tastes."
                )


def _claim(rule: str, change: Figure, comparisons: int) -> str | None:
    """As strong as the evidence, for the largest change among so many."""
    if np.isnan(change.margin()):
        return f"{rule} fails under this model, with no interval to rule out chance"
    return f"{rule} is broken" if change.is_clear(comparisons) else None


def dearer_gains(draft: Draft, shares: pd.DataFrame) -> Iterator[str]:
    """If one option's cost is all that changed, and its share moved the same way."""
    if not draft.before.index.equals(draft.after.index):
        return
    changed = draft.before.compare(draft.after)
    if changed.shape == (1, 2) and edits.is_a_cost(draft.model, name := changed.columns[0][0]):
        before, after = changed.iloc[0]
        if (after - before) * shares["change"][changed.index[0]] > 1e-9:
            yield edits.DEARER_GAINS.format(name)


def _untouched(draft: Draft) -> pd.Index:
    """The options that are in both sets, with the same attributes and the same chooser."""
    stayed = draft.before.index.intersection(draft.after.index)
    before, after = draft.before.loc[stayed], draft.after.loc[stayed]
    return stayed[((before == after) | (before.isna() & after.isna())).all(axis=1)]
