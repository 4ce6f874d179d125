"""Which of a survey's columns answer which task: random tasks, fixed tasks and follow-ups."""

import re
from dataclasses import replace

import numpy as np
import pandas as pd

from sda_core.choices.layouts import picks, respondents
from sda_core.choices.recipes.recipe import Survey
from sda_core.choices.recipes.roles import Roles
from sda_core.choices.values import cells
from sda_core.choices.values.cells import Floats
from sda_core.errors import DataError
from sda_core.wording import listed, quoted

_RANDOM = re.compile(r"(.*?)(ran(?:dom)?)([._ ]?)", re.I)
_FOLLOW_UP = re.compile(r"(.*\d)[._ ]none", re.I)
_SAWTOOTH_ANSWER = re.compile(r".*(ran(dom)?|fix(ed)?)_?\d+(_none)?", re.I)


def is_answer(name: str, layout: Survey) -> bool:
    starts = layout.answers or ()
    return bool(_SAWTOOTH_ANSWER.fullmatch(name)) or name.startswith(starts)


def settled(answers: pd.DataFrame, tasks: list[str], layout: Survey) -> Survey:
    """With the answer columns found, or spelt as the file has them."""
    if isinstance(layout.answers, tuple):
        if len(layout.answers) != len(tasks):
            raise DataError(
                f"The design has {len(tasks)} tasks, and {len(layout.answers)} answer columns are"
                " named. Name one for each, in task order."
            )
        return replace(layout, answers=tuple(respondents.listed_columns(layout.answers, answers)))
    if layout.answers is not None:
        return replace(layout, answers=respondents.stem_for(layout.answers, answers))
    found = respondents.families(answers)
    fitting = [stem for stem, numbers in found.items() if set(tasks) <= set(numbers)]
    fitting = list(filter(_RANDOM.fullmatch, fitting)) or fitting
    if len(fitting) != 1:
        raise DataError(
            f"The answers need one run of columns numbered like the tasks ({listed(tasks)})"
            f" and have {len(fitting)}. Set the answers option to what their names start with:"
            f" {quoted(fitting or found, 12) or 'no name ends in a number'}."
        )
    return replace(layout, answers=fitting[0])


def random_columns(answers: pd.DataFrame, tasks: list[str], layout: Survey) -> dict[str, str]:
    """By task."""
    if isinstance(layout.answers, tuple):
        return dict(zip(tasks, layout.answers, strict=True))
    return respondents.families(answers)[str(layout.answers)]


def fixed_columns(answers: pd.DataFrame, layout: Survey) -> dict[str, str]:
    """By task: CBC_Fixed1 beside CBC_Random1."""
    if not (parts := _stem_parts(layout)):
        return {}
    found = respondents.families(answers)
    stems = (cells.match(f"{parts[1]}{word}{parts[3]}", found) for word in ("fixed", "fix"))
    return found.get(next(filter(None, stems), ""), {})


def own_version(answers: pd.DataFrame, layout: Survey) -> str | None:
    """Sawtooth has a version column for each exercise in a questionnaire."""
    parts = _stem_parts(layout)
    return cells.match(f"sys_CBCVersion_{parts[1].rstrip('_')}", answers.columns) if parts else None


def follow_ups(answers: pd.DataFrame, columns: list[str], roles: Roles) -> dict[str, str]:
    """By answer column, the one that says whether they would really buy their pick."""
    asked = _follow_ups(answers)
    found = {name: asked[own] for name in columns if (own := cells.match(name, asked))}
    named = {*roles.features, *roles.recipe.chooser}
    return {} if named & set(found.values()) else found


def follow_up_answers(answers: pd.DataFrame) -> list[str]:
    """All that was answered to whether a pick would really be bought."""
    return picks.distinct(answers[name] for name in _follow_ups(answers).values())


def _follow_ups(answers: pd.DataFrame) -> dict[str, str]:
    return {
        parts[1]: parts[0] for parts in filter(None, map(_FOLLOW_UP.fullmatch, answers.columns))
    }


def usual_yes(given: list[str]) -> tuple[str, ...]:
    """Sawtooth writes 1 for yes and 2 for no. Any other scale is asked about."""
    for yes, no in (("1", "2"), ("yes", "no")):
        if all(cells.match(answer, [yes, no]) for answer in given):
            return (cells.match(yes, given) or yes,)
    return ()


def with_would_buy(layout: Survey, follow_ups: pd.DataFrame) -> Survey:
    given = picks.distinct(follow_ups[name] for name in follow_ups)
    if layout.would_buy:
        if layout.would_buy != usual_yes(given) and not any(
            cells.match(answer, given) for answer in layout.would_buy
        ):
            raise DataError(
                f'"{follow_ups.columns[0]}" and its like hold {quoted(given)}, and never'
                f" {quoted(layout.would_buy)}. Correct the answers that mean yes (`would_buy`)."
            )
        return layout
    if yes := usual_yes(given):
        return replace(layout, would_buy=yes)
    raise DataError(
        f'"{follow_ups.columns[0]}" and its like say whether the pick would really be bought, and'
        f" hold {quoted(given)}. Name the answers that mean yes (`would_buy`)."
    )


def buys(column: pd.Series, layout: Survey) -> Floats:
    """1 where the pick would be bought, 0 where not, and NaN where that was not answered."""
    texts = picks.as_texts(column)
    yes = np.any([cells.is_label(texts, answer) for answer in layout.would_buy], axis=0)
    return np.where(cells.missing(texts), np.nan, yes)


def _stem_parts(layout: Survey) -> re.Match[str] | None:
    first = layout.answers[0].rstrip("0123456789") if isinstance(layout.answers, tuple) else None
    return _RANDOM.fullmatch(first or str(layout.answers))
