"""What an answer such as 2, "Flat B" or "car" stands for, where a cell holds a whole set's pick."""

import re
from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace

import pandas as pd

from sda_core.choices.recipes.recipe import NONE, Codes
from sda_core.choices.recipes.roles import Roles
from sda_core.choices.values import cells
from sda_core.errors import DataError
from sda_core.wording import no_such, quoted

OPT_OUT = re.compile(
    r"none( of (these|them|the above))?|no.?(choice|purchase)|opt.?out|neither", re.I
)
Namer = Callable[[str, Sequence[str]], str | None]


class UnexplainedPicksError(DataError):
    """Some answers name no option. `named` has every answer, with any option that it does name."""

    def __init__(self, message: str, named: Codes, options: Sequence[str]) -> None:
        super().__init__(message)
        self.named, self.options = named, tuple(options)

    def __reduce__(self) -> tuple[type, tuple[object, ...]]:
        return type(self), (str(self), self.named, self.options)


def as_texts(column: pd.Series) -> pd.Series:
    """A program that found a blank among whole numbers wrote 1 as 1.0."""
    return cells.texts(column).str.replace(r"^(\d+)[.,]0+$", r"\1", regex=True)


def distinct(columns: Iterable[pd.Series]) -> list[str]:
    """The answers that were given, without blanks."""
    found = {pick for column in columns for pick in cells.levels(as_texts(column))[1]}
    return sorted(found - set(cells.MISSING), key=lambda pick: (len(pick), pick))


def option_for(pick: str, options: Sequence[str]) -> str | None:
    """The option that a pick names outright: car for Car, 1 for choice1, alt1 for 1."""
    if (same := cells.match(pick, options)) is not None:
        return same
    number = _number(pick)
    numbered = [option for option in options if number is not None and _number(option) == number]
    return numbered[0] if len(numbered) == 1 else None


def profile_for(pick: str, profiles: Sequence[str]) -> str | None:
    """Where the options are numbered in the order shown, "Flat B" is the second as well."""
    lettered = re.fullmatch(r"(?:[^\W\d]+ ){0,2}([A-Z])", pick, re.I)
    place = str(ord(lettered[1].upper()) - ord("A") + 1) if lettered else pick
    return option_for(pick, profiles) or option_for(place, profiles)


def with_opt_out(roles: Roles, codes: Codes, options: Sequence[str]) -> Roles:
    """A code that is said to mean "none" brings that option with it."""
    for meant in filter(None, codes.values()):
        if roles.none is None and OPT_OUT.fullmatch(meant) and not cells.match(meant, options):
            return replace(roles, none=meant)
    return roles


def meanings(
    picks: Iterable[str],
    options: Sequence[str],
    codes: Codes,
    none: str | None,
    named: Namer = option_for,
) -> Codes:
    """The option for each pick, or None for no answer. Picks that nothing explains are left out."""

    def option(text: str) -> str | None:
        return none if none and cells.match(text, [none]) else named(text, options)

    found: Codes = {}
    for pick in picks:
        if (code := cells.match(pick, codes)) is None:
            if pick and (own := option(pick)):
                found[pick] = own
        elif meant := codes[code]:
            if (own := option(meant)) is None:
                raise DataError(no_such("option", meant, [*options, none or NONE]))
            found[pick] = own
        else:
            found[pick] = None
    return found


def ask_for_codes(holder: str, named: Codes, options: Sequence[str]) -> str:
    """`holder` is the subject and verb of the message: '"choice" holds'."""
    unknown = [pick for pick, option in named.items() if option is None]
    message = (
        f"{holder} {quoted(unknown, 12)}, which the file does not explain. Give the codes: for"
        f' each, one of the options {quoted(options, 12)}, "{NONE}" for "none of these", or'
        " nothing for no answer, which drops the set."
    )
    unpicked = [option for option in options if option not in named.values()]
    if 0 < len(unpicked) < len(options):
        message += f" No answer names {quoted(unpicked)}, so every code may mean another option."
    return message


def _number(label: str) -> int | None:
    found = re.fullmatch(r"(?:[^\W\d]+[ .#]{0,2})?(\d{1,9})", label)
    return int(found[1]) if found else None
