"""What a wide table's column names say: TRAIN_TT, time_car, cost.car, price1."""

import re
from collections import defaultdict
from collections.abc import Collection, Iterable, Sequence

from sda_core.choices.values import cells

# Outer keys are attributes, inner keys are options, and values are the file's columns.
Columns = dict[str, dict[str, str]]

AVAILABILITY = re.compile(r"av|avail|available|availability|(is.?)?(available|shown)", re.I)
_USUAL_ATTRIBUTE = re.compile(r"price|cost|time|fare|quality|brand|tt|co|fee|size|rating", re.I)
_GAP = r"[._\- :]"
_SPLITS = [
    re.compile(pattern)
    for pattern in (
        rf"(?P<attribute>.*[^\d._\- :]){_GAP}*(?P<option>\d+)",
        rf"(?P<attribute>.+?){_GAP}+(?P<option>[^._\- :]+)",
        rf"(?P<option>[^._\- :]+){_GAP}+(?P<attribute>.+)",
    )
]


def find_options(names: Sequence[str], picks: Collection[str]) -> list[str]:
    """The options that the names repeat attributes for. Empty if the names do not say.

    `TRAIN_TT` could as well be the attribute TRAIN of an option TT, so each way of splitting the
    names needs a sign in its favour.
    """
    best: tuple[tuple[float, ...], list[str]] = ((), [])
    for split in _SPLITS:
        groups = defaultdict(list)
        for found in filter(None, map(split.fullmatch, names)):
            groups[found["attribute"]].append(found["option"])
        shared = {name: options for name, options in groups.items() if len(options) > 1}
        options = list(dict.fromkeys(option for group in shared.values() for option in group))
        if not options:
            continue
        signs = (
            sum(option_for(pick, options) is not None for pick in picks) / max(len(picks), 1),
            sum(len(shared[name]) for name in shared if AVAILABILITY.fullmatch(name)),
            sum(len(shared[name]) for name in shared if _USUAL_ATTRIBUTE.fullmatch(name)),
            all(option.isdigit() for option in options),
        )
        merit = (sum(map(bool, signs)), sum(map(len, shared.values())), *signs)
        if any(signs) and merit > best[0]:
            best = (merit, options)
    return best[1]


def find_columns(names: Iterable[str], options: Sequence[str]) -> Columns:
    """Which attribute of which option each name stands for."""
    # The longest first, so that car_pool_time is not the pool_time of car.
    longest_first = sorted(options, key=len, reverse=True)
    patterns = {option: _patterns(option) for option in longest_first}
    columns: Columns = defaultdict(dict)
    for name in names:
        for option, ways in patterns.items():
            if found := next(filter(None, (way.fullmatch(name) for way in ways)), None):
                columns[cells.match(found[1], columns) or found[1]].setdefault(option, name)
                break
    # A lone name that ends in a number, such as hsg2, describes the chooser.
    return {
        attribute: by_option
        for attribute, by_option in columns.items()
        if len(by_option) > 1 or not next(iter(by_option)).isdigit()
    }


def option_for(pick: str, options: Sequence[str]) -> str | None:
    """The option that a pick names outright: car for Car, 1 for choice1, alt1 for 1."""
    if (same := cells.match(pick, options)) is not None:
        return same
    number = _number(pick)
    numbered = [option for option in options if number is not None and _number(option) == number]
    return numbered[0] if len(numbered) == 1 else None


def _patterns(option: str) -> list[re.Pattern[str]]:
    label = re.escape(option)
    last = rf"(.*[^\d._\- :]){_GAP}*{label}" if option.isdigit() else rf"(.+?){_GAP}+{label}"
    return [re.compile(way, re.I) for way in (last, rf"{label}{_GAP}+(.+)")]


def _number(label: str) -> int | None:
    found = re.fullmatch(r"(?:[^\W\d]+[ .]?)?(\d{1,9})", label)
    return int(found[1]) if found else None
