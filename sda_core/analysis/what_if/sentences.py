"""What an edit did, in words."""

from collections.abc import Iterator

import pandas as pd

from sda_core.analysis import edits
from sda_core.analysis.what_if.draft import Draft
from sda_core.wording import joined, points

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
        return f"This set is led by {leader}, with {share:.1%}. Edit it to see what moves."
    option = lead_option(draft, shares)
    before, after, change = shares.loc[[option]].to_numpy()[0]
    name = edits.spoken(draft.model, option)
    if abs(change) < VISIBLE:
        return "No share moves by as much as a tenth of a point."
    if option not in draft.before.index:
        return f"On joining the set, {name} takes {after:.1%}."
    if option not in draft.after.index:
        return f"With {name} gone, its {before:.1%} goes to the others."
    moves = f"The share of {name} {'rises' if change > 0 else 'falls'} from {before:.1%} to"
    if parts is None:
        return f"{moves} {after:.1%}."
    causes = parts.loc[[option]].iloc[0]
    main = str((causes * change).idxmax())
    sentence = f"{moves} {after:.1%}, mostly because {_CAUSES[main]} ({points(causes[main])})."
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


def broken_rules(draft: Draft, shares: pd.DataFrame) -> Iterator[str]:
    same = shares.loc[_untouched(draft)]
    same = same[(same["before"] > VISIBLE) | (same["after"] > VISIBLE)]
    growth = same["after"] / same["before"]
    if len(same) > 1 and growth.max() > (1 + ODDS_CHANGE) * growth.min():
        pair = same.loc[[growth.idxmax(), growth.idxmin()]]
        first, second = pair.index
        before, after = (pair[side].iloc[0] / pair[side].sum() for side in ("before", "after"))
        if f"{before:.1%}" != f"{after:.1%}":
            yield (
                f"IIA is broken: neither {first} nor {second} changed, yet {first}'s share of the"
                f" two goes from {before:.1%} to {after:.1%}. A plain logit cannot do that, but"
                " differing tastes or context can."
            )
    smaller = min(len(draft.before), len(draft.after))
    grew = len(draft.after) > len(draft.before)
    if len(draft.before) != len(draft.after) and len(_untouched(draft)) == smaller and len(same):
        gain = same["change"] if grew else -same["change"]
        if gain.max() > VISIBLE:
            verb = (
                f"gains {points(gain.max())} when rivals join"
                if grew
                else (f"loses {points(gain.max())} when rivals leave")
            )
            yield (
                f"Regularity is broken: {gain.idxmax()} {verb}."
                " No logit allows that, even with differing tastes."
            )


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
