"""What `People` says of the spread, of those who answer at random, and of what it cannot tell."""

from collections.abc import Mapping
from functools import partial
from typing import Any

import pandas as pd

from sda_core.analysis.people.steps import Step
from sda_core.choices.encoding.encoding import NONE_INPUT
from sda_core.model.choice_model import ChoiceModel
from sda_core.wording import counted, interval, joined, listed, percent, quoted

# So many of a person's picks on one option would hardly come by chance.
MOSTLY = 0.85
# People are divided on a step if at least this share are on each side of it.
MINORITY = 0.25
PROBABLY_GUESSING = (
    "This person probably answered at random, so the model draws their shares towards even ones."
)

Rows = dict[Step, dict[Any, Any]]


def of_spread(steps: list[Step], spread: pd.DataFrame, collinear: list[str], is_panel: bool) -> str:
    rows = zip(steps, spread.to_dict("records"), strict=True)
    clear = {step: row for step, row in rows if row["differ"]}
    names = list(dict.fromkeys(step.attribute for step in clear))
    if not clear and is_panel:
        return "There is no clear evidence that people differ in what any one attribute is worth."
    if not clear:
        return "No one attribute's worth clearly goes with what is known of the chooser."
    is_all = len(names) > 2 and len(names) == len({step.attribute for step in steps})
    what = "every attribute" if is_all else _some(names)
    free = {step: row for step, row in clear.items() if step.attribute not in collinear}
    if is_panel:
        return f"People clearly differ on {what}.{_division(free) or _difference_in_degree(free)}"
    return f"Choosers with different attributes differ on {what}.{_for_whom(free)}"


def _division(rows: Rows) -> str:
    """Any level has about half on each side of the average, which is no news."""
    shares = {
        step: row["share_for"]
        for step, row in rows.items()
        if step.kind not in ("level", "none") and MINORITY <= row["share_for"] <= 1 - MINORITY
    }
    if not shares:
        return ""
    # Where both sides feel most strongly. Indifference would split people evenly too.
    step = max(shares, key=lambda own: min(rows[own]["high"], -rows[own]["low"]))
    liking = {
        "amount": "prefer it higher",
        "yes": f"prefer an option with it to one{step.proviso or ' without'}",
        "either": f"prefer {step.thing} to the other{step.proviso}",
    }
    return (
        f" They are divided on {step.attribute}: by this model, about"
        f" {5 * round(20 * shares[step])}% {liking[step.kind]}."
    )


def _difference_in_degree(rows: Rows) -> str:
    ratios = {
        step: max(row["low"] / row["median"], row["high"] / row["median"])
        for step, row in rows.items()
        if step.kind in ("amount", "yes") and not MINORITY <= row["share_for"] <= 1 - MINORITY
    }
    if not ratios:
        return ""
    step = max(ratios, key=ratios.__getitem__)
    return (
        f" To one person in ten, {step.thing} counts {times(ratios[step])} as much as to the"
        " median person, or more."
    )


def _for_whom(rows: Rows) -> str:
    linked = [step for step, row in rows.items() if pd.notna(row["higher_with"])]
    if not linked:
        return ""
    step = max(linked, key=lambda own: rows[own]["high"] - rows[own]["low"])
    thing, whom = step.thing, rows[step]["higher_with"]
    if step.kind != "amount":
        return f" For example, {thing} fares better among those with {whom}."
    effect = "counts for more" if rows[step]["median"] > 0 else "is less of a drawback"
    return f" For example, higher {thing} {effect} among those with {whom}."


def times(ratio: float) -> str:
    """`about 2.5 times`: to the nearest half, unless that would hide it."""
    rounded = round(2 * ratio) / 2 if ratio > 1.75 else round(ratio, 1)
    return "about twice" if rounded == 2 else f"about {rounded:g} times"


def _some(names: list[str]) -> str:
    # "People differ on none of these" would say the opposite.
    names = [f'their taste for "{name}"' if name == NONE_INPUT else name for name in names]
    return joined(names) if len(names) <= 5 else listed(names, 4)


def limits(model: ChoiceModel, people: int, has_repeats: bool) -> str:
    """Why no one's own tastes can be shown, and what would show them."""
    lost = "nobody's own tastes, no segments and no random answers can be told"
    if not people:
        return (
            f"The data has no person column, so {lost}. Those need several choices from each"
            " person, and a column that says whose they are."
        )
    if not has_repeats:
        return f"Each person made one choice, so {lost}. Those need several choices from each."
    if people == 1:
        return "All the choices are one person's, so there is nobody to compare them with."
    if model.offers.tests_context:
        return (
            "This model was fitted without personal tastes. To learn them, it needs people who"
            " made three or more choices each, on average."
        )
    return (
        f"{model.spec.title} does not learn each person's own tastes. Train Personal SDA for those,"
        " for segments, and to find people who answer at random."
    )


def of_choosers(model: ChoiceModel) -> str:
    """For data in which nobody chooses twice, under a model with no spread to show."""
    if not (known := [own.name for own in model.columns.context]):
        return (
            "This model knows nothing that tells one chooser from another, so it gives them all"
            " the same chances. Its predictions are shares of a crowd, who may still differ."
        )
    more = "" if model.offers.tests_context else " Personal SDA shows how tastes vary with these."
    return f"This model's data tells choosers apart only by {_some(known)}.{more}"


def too_few(people: int, answers: int) -> str:
    return (
        f"No segments were looked for. That needs at least {people} people, who made {answers} or"
        " more choices each on average."
    )


def of_habits(model: ChoiceModel, habits: pd.DataFrame) -> str:
    owner = {name: own.name for own in model.encoding.attributes for name in own.inputs}
    names = list(dict.fromkeys(owner.get(name, name) for name in habits.index[habits["clear"]]))
    if not names:
        return (
            "There is no clear sign of personal tastes: how someone departs from this model in one"
            " choice says little of how they do in another."
        )
    return (
        "People seem to have tastes of their own: someone who departs from this model in one choice"
        f" tends to depart the same way in their others, on {_some(names)}."
    )


def of_size(segment: Mapping[Any, Any]) -> str:
    """`34% (30% to 38%)`, from a row of `Segments.table`."""
    whole = partial(percent, decimals=0)
    return whole(segment["size"]) + interval(segment["size_low"], segment["size_high"], whole)


def of_collinear(names: list[str]) -> list[str]:
    if not names:
        return []
    return [
        f"Within sets, {_some(names)} {'move' if len(names) > 1 else 'moves'} almost wholly with"
        " other attributes. Few real options differ in just that, so the worth of such a step"
        " rests on the model more than on the data."
    ]


def of_guessers(guessers: pd.DataFrame, chances: pd.Series) -> str:
    everyone = counted(len(chances), "person", "people")
    if guessers.empty:
        found = f"Of {everyone}, none is more likely than not to have answered at random."
    else:
        found = (
            f"For {len(guessers):,} of {everyone}, picking at random is the likelier account of"
            " their answers."
        )
    if ruled := int((guessers["share"] >= MOSTLY).sum()):
        found += f" But {ruled:,} of those nearly always picked the same option, which is a rule."
    if (expected := round(chances.sum())) > len(guessers):
        found += f" Counting doubtful cases by their chances, the model expects about {expected:,}."
    return found


def no_such_person(name: str, ids: pd.Index) -> str:
    return f'There is no person "{name}". The ids are {quoted(ids, 3)}.'
