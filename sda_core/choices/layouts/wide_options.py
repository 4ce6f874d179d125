"""Which part of a wide table's names is the option. Each reading is checked against the picks."""

import re
from collections import Counter, defaultdict
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass

from sda_core.choices.layouts.picks import option_for
from sda_core.choices.layouts.wide_names import AVAILABILITY, GAP, NUMBERED, OPTION_WORD, Columns
from sda_core.choices.values import cells
from sda_core.choices.values.placeholders import are_placeholders

_USUAL_ATTRIBUTE = re.compile(r"price|cost|time|fare|quality|brand|tt|co|fee|size|rating", re.I)
_USUAL_OPTION = re.compile(rf"{OPTION_WORD}{GAP}?\w|[a-f]|left|middle|right", re.I)
_OPTION_LAST = (
    NUMBERED,
    re.compile(rf"(?P<attribute>.+?){GAP}+(?P<option>[^._\- :]+)"),
    re.compile(r"(?P<attribute>.*[a-z\d])(?P<option>[A-Z]+[a-z]*)"),
)
_OPTION_FIRST = (
    re.compile(rf"(?P<option>(?i:{OPTION_WORD}){GAP}\w|[^._\- :]+){GAP}+(?P<attribute>.+)"),
    re.compile(r"(?P<option>[A-Za-z][a-z]*\d*)(?P<attribute>[A-Z][a-z].*)"),
)
MOST_PICKS = 200


@dataclass(frozen=True)
class Reading:
    """One way to split the names.

    Attributes:
        agreement: The options that are picked, as a share of all the options and picks.
        worded: Whether it has names that attributes or options usually have.
        passed_over: Columns that look like an option's, but of one that is never picked.
    """

    options: tuple[str, ...]
    columns: Columns
    agreement: float
    worded: bool
    passed_over: tuple[str, ...]

    @property
    def names(self) -> set[str]:
        return {name for by_option in self.columns.values() for name in by_option.values()}

    @property
    def merit(self) -> tuple[float, int]:
        return self.agreement + self.worded / 2, len(self.names)

    @property
    def grouping(self) -> set[frozenset[str]]:
        return {frozenset(by_option.values()) for by_option in self.columns.values()}


def readings(names: Sequence[str], picks: Collection[str]) -> list[Reading]:
    """The likeliest reading, then any that the picks cannot rule out. Empty if none has support.

    `TRAIN_TT` could as well be the attribute TRAIN of an option TT, so each way of splitting the
    names needs a sign in its favour.
    """
    splits = [*_OPTION_LAST, *_OPTION_FIRST, *_around(picks)]
    found = list(filter(None, (_read(split, names, picks) for split in splits)))
    found = [own for own in found if not any(_lacks_an_option(own, other) for other in found)]
    supported = [own for own in found if own.merit[0] or all(map(str.isdigit, own.options))]
    if not supported:
        return []
    best = max(supported, key=lambda own: own.merit)
    return [best, *(own for own in found if _is_rival(own, best, picks))]


def runs(names: Sequence[str]) -> Columns:
    """Every attribute that the names could have, such as ch for ch.Xbox and ch.PC."""
    found: Columns = {}
    for split in (*_OPTION_LAST, *_OPTION_FIRST):
        found |= {name: own for name, own in _groups(split, names).items() if name not in found}
    return found


def columns_of(attribute: str, names: Sequence[str]) -> dict[str, str]:
    """One attribute's columns, by option. Empty if it has none."""
    found = runs(names)
    return found.get(cells.match(attribute, found) or "", {})


def _groups(split: re.Pattern[str], names: Sequence[str]) -> Columns:
    groups: Columns = defaultdict(dict)
    for parts in filter(None, map(split.fullmatch, names)):
        groups[parts["attribute"]][parts["option"]] = parts[0]
    return {name: own for name, own in groups.items() if len(own) > 1}


def _around(picks: Collection[str]) -> Iterator[re.Pattern[str]]:
    """Without a separator or a capital, only the picks show where a name splits."""
    words = sorted((pick for pick in picks if not pick.isdigit()), key=len, reverse=True)
    if 1 < len(words) <= MOST_PICKS:
        option = f"(?P<option>{'|'.join(map(re.escape, words))})"
        yield re.compile(rf"(?P<attribute>.+?){GAP}*{option}", re.I)
        yield re.compile(rf"{option}{GAP}*(?P<attribute>.+)", re.I)


def _read(split: re.Pattern[str], names: Sequence[str], picks: Collection[str]) -> Reading | None:
    groups = _groups(split, names)
    if split in _OPTION_FIRST:
        groups = {name: own for name, own in groups.items() if _could_follow(name, own, picks)}
    if not groups:
        return None
    labels = list(dict.fromkeys(option for own in groups.values() for option in own))
    picked = set(filter(None, (option_for(pick, labels) for pick in picks)))
    options = _options(groups, picked)
    own = {name: by_option for name, by_option in groups.items() if by_option.keys() & options}
    agreeing = len(picked & options)
    worded = any(map(_is_usual, own)) or (
        split in _OPTION_FIRST and all(map(_USUAL_OPTION.fullmatch, options))
    )
    return Reading(
        tuple(label for label in labels if label in options),
        {name: {key: own[name][key] for key in own[name] if key in options} for name in own},
        agreeing / (len(options) + len(picks) - agreeing),
        worded,
        tuple(name for group in own.values() for key, name in group.items() if key not in options),
    )


def _could_follow(attribute: str, options: Collection[str], picks: Collection[str]) -> bool:
    """In price_1 and price_A, price is no option with an attribute. In alt1.A, alt1 is."""
    if all(
        re.match(OPTION_WORD, option, re.I) and _USUAL_OPTION.fullmatch(option)
        for option in options
    ):
        return True
    if attribute.isdigit():
        return False
    picked = any(option_for(pick, list(options)) for pick in picks)
    return picked or not _USUAL_OPTION.fullmatch(attribute)


def _options(groups: Columns, picked: set[str]) -> set[str]:
    """Those of the attribute that agrees best with the picks, and any others described alike."""
    uses = Counter(frozenset(own) for own in groups.values())
    usual = {frozenset(own) for name, own in groups.items() if _is_usual(name)}

    def merit(own: frozenset[str]) -> tuple[float, bool, int]:
        return len(own & picked) / len(own | picked), own in usual, uses[own] * len(own)

    # A run with an option that nobody picks must describe more than any run without one.
    least = max((count for own, count in uses.items() if own <= picked), default=0)
    options = set(max((own for own in uses if own <= picked or uses[own] > least), key=merit))
    numbered = all(map(str.isdigit, options))
    for own in sorted(uses, key=merit, reverse=True):
        if own in usual and own & options:
            options |= own
        elif not numbered:
            alike = 2 * len(own & options) >= len(own)
            options |= own if alike and not picked else own & picked
        elif own <= options | picked:
            options |= own
    return options


def _is_usual(attribute: str) -> bool:
    return bool(_USUAL_ATTRIBUTE.fullmatch(attribute) or AVAILABILITY.fullmatch(attribute))


def _lacks_an_option(reading: Reading, other: Reading) -> bool:
    """A decoy that nobody picks is an option still, if it is labelled and described as the rest."""
    more = {*other.options} - {*reading.options}
    described = all(more <= own.keys() for own in other.columns.values())
    return bool(more) and reading.names < other.names and described and are_placeholders(more)


def _is_rival(other: Reading, best: Reading, picks: Collection[str]) -> bool:
    """The same columns, with options and attributes changing places."""
    if best.worded or not other.names & best.names or other.grouping & best.grouping:
        return False
    if other.agreement >= best.agreement > 0:
        return True
    # In 1_speed the number can only be the option. In car_x1 it may be the attribute's.
    leads = all(name[0].isdigit() for name in best.names)
    could_be_codes = bool(picks) and all(pick.isdigit() for pick in picks) and not leads
    return could_be_codes and (other.worded or len(other.options) == len(picks))
