"""What People says where there are no tastes to show, and of those who answer at random."""

import pandas as pd

from sda_core.model.choice_model import ChoiceModel
from sda_core.wording import counted, joined, listed, quoted

# So many of a person's picks on one option would hardly come by chance.
MOSTLY = 0.85


def limits(model: ChoiceModel, names_people: bool, has_repeats: bool) -> str:
    """Why no one's own tastes can be shown, and what would show them."""
    lost = "nobody's own tastes, no segments and no random answers can be told"
    if not names_people:
        return (
            f"The data has no person column, so {lost}. Those need several choices from each"
            " person, and a column that says whose they are."
        )
    if not has_repeats:
        return f"Each person made one choice, so {lost}. Those need several choices from each."
    if model.offers.tests_context:
        return (
            "This model was fitted without personal tastes, since its people made too few choices"
            " each to show them. Three or more each are enough."
        )
    return (
        f"{model.spec.title} does not learn each person's own tastes. Train Personal SDA for those,"
        " for segments, and to find people who answer at random."
    )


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
        "People seem to have tastes of their own: each departs from this model's predictions in"
        f" the same way again and again, on {joined(names) if len(names) <= 4 else listed(names, 4)}."
    )


def of_ties(tied: list[str]) -> list[str]:
    if not tied:
        return []
    return [
        f"Within sets, {joined(tied)} {'vary' if len(tied) > 1 else 'varies'} almost wholly in step"
        " with other attributes. Few real options differ by such a step alone, so do not read its"
        " worth by itself."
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
