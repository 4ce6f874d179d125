"""Stata and SPSS label their codes. For picks and amounts, the number can be what is meant."""

import re

import numpy as np
import pandas as pd

from sda_core.choices.layouts import survey_answers
from sda_core.choices.recipes.recipe import Long, Qualtrics, Survey, Wide
from sda_core.choices.recipes.roles import Roles
from sda_core.choices.sources.binary import Labels
from sda_core.choices.sources.tables import Table
from sda_core.choices.values import cells
from sda_core.choices.values.spelling import looks_numeric
from sda_core.errors import caution
from sda_core.wording import listed, quoted

_NO_ANSWER = re.compile(
    r"refus|declined|(do ?n.?t|do not|not) know|unknown|not sure|missing|skipped|inapplicable"
    r"|no (answer|response|opinion)|not (applicable|answered|asked|stated)|(prefer|rather) not"
    r"|^(dk|n/?a)$",
    re.I,
)
_USUAL_CODE = re.compile(r"-\d+|9+[6-9]|8{2,}|7{2,}")
_AMOUNT_NAME = re.compile(
    r"price|cost|(\b|_)(fee|fare|rent|wage)s?(\b|_|\d)|time|duration|distance|minutes|hours", re.I
)
# With fewer unlabelled values, a labelled one beyond them may be the end of a scale.
_FEWEST_UNLABELLED = 5


def with_labels_read(table: Table, roles: Roles) -> pd.DataFrame:
    """With numbers for picks and amounts, and blanks for an amount's refusals."""
    columns = {name: own for name, own in table.codes.items() if _goes_by_code(name, table, roles)}
    amounts, refusals, partly = [], [], []
    for name, labels in table.labels.items():
        numbers, shown = table.codes.get(name, table.frame[name]), table.frame[name]
        if name not in columns and _is_open(name, roles):
            refused = numbers.isin(codes := _no_answers(numbers, labels))
            if name in table.codes and not looks_numeric(shown[~refused]):
                if not _are_amounts(name, labels, roles):
                    continue
                shown = numbers
                amounts.append(name)
            numbers, columns[name] = numbers[~refused], shown.mask(refused)
            refusals += [f'{code:g} ("{labels[code]}") in "{name}"' for code in codes]
        if name not in table.codes and numbers.isin(list(labels)).any():
            partly.append(name)
    if amounts:
        caution(
            f"{quoted(amounts)}: read as the numbers behind the labels. For the labels, declare"
            " categories."
        )
    if refusals:
        caution(f"Read as missing, going by the labels: {listed(refusals)}.")
    if partly:
        caution(f"Only some values of {quoted(partly)} have labels, so the codes are kept.")
    return table.frame.assign(**columns) if columns else table.frame


def _is_open(name: str, roles: Roles) -> bool:
    """Whether nothing in the roles says already what this column's values mean."""
    recipe = roles.recipe
    taken = [*roles.ids, *roles.categories, *recipe.only, *recipe.exclude, *recipe.base]
    taken += filter(None, [roles.chosen, roles.position, recipe.available])
    if isinstance(layout := recipe.layout, Qualtrics) and name.startswith(layout.answers or ()):
        return False
    return not (recipe.verbatim or cells.match(name, taken))


def _no_answers(numbers: pd.Series, labels: Labels) -> list[float]:
    """The codes that occur, and that stand for no value: by their words, or in any language."""
    present = numbers.dropna().unique()
    plain = np.sort([number for number in present if number not in labels])

    def stands_apart(code: float) -> bool:
        if len(plain) < _FEWEST_UNLABELLED or re.search(r"\d", labels[code]):
            return False
        gap = max(plain[0] - code, code - plain[-1])
        is_apart = code < 0 <= plain[0] or gap > np.median(np.diff(plain))
        return bool(is_apart and _USUAL_CODE.fullmatch(cells.label(code)))

    found = [code for code in labels if code in present]
    return [code for code in found if _NO_ANSWER.search(labels[code]) or stands_apart(code)]


def _are_amounts(name: str, labels: Labels, roles: Roles) -> bool:
    """Whether fully labelled numbers measure something. Categories are the safer reading."""
    declared = [*roles.less_is_better, *roles.more_is_better, *roles.recipe.transformed_amounts]
    if isinstance(roles.recipe.layout, Survey):
        declared += roles.recipe.layout.amounts
    if cells.match(name, [*declared, *roles.weighting]):
        return True
    # By all the labels, so that every file of a survey is read alike.
    codes = np.sort([code for code, label in labels.items() if not _NO_ANSWER.search(label)])
    if (codes % 1).any():
        return True
    if len(codes) < 2 or (codes[0] in (0, 1) and codes[1] == codes[0] + 1):
        return False
    # As in "10 dollars a month", which is the number and then the same words every time.
    endings = {labels[code].removeprefix(cells.label(code)) for code in codes}
    return len(endings) == 1 or bool(_AMOUNT_NAME.search(name))


def _goes_by_code(name: str, table: Table, roles: Roles) -> bool:
    recipe, labels = roles.recipe, table.frame[name]
    if isinstance(recipe.layout, Survey):
        return survey_answers.is_answer(name, recipe.layout)
    if isinstance(recipe.layout, Wide | Qualtrics) or not cells.match(name, [roles.chosen or ""]):
        return False
    if not isinstance(recipe.layout, Long):
        return True
    if recipe.pick is not None:
        return not cells.is_label(labels, recipe.pick).any()
    names_items = roles.item in table.frame and labels.isin(table.frame[roles.item]).any()
    understood = names_items or not np.isnan(cells.marks(labels)).any()
    return not understood and not np.isnan(cells.marks(table.codes[name])).any()
