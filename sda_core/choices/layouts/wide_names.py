"""Which attribute of which option a wide name stands for: TRAIN_TT, time_car, price1, PriceA."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence

from sda_core.choices.values import cells

# Outer keys are attributes, inner keys are options, and values are the file's columns.
Columns = dict[str, dict[str, str]]

AVAILABILITY = re.compile(r"av|avail|available|availability|(is.?)?(available|shown)", re.I)
GAP = r"[._\- :]"
OPTION_WORD = r"(?:alt|alternative|opt|option|profile|concept|product)"
QUESTION = re.compile(r"Q\d")
# Q5_1 and Q5_2 are the rows of a survey's grid, whatever the options are called.
NUMBERED = re.compile(rf"(?!Q\d+{GAP})(?P<attribute>.+?)(?:{GAP}+|(?<!\d))(?P<option>\d+)")


def find_columns(names: Iterable[str], options: Sequence[str]) -> Columns:
    """Names that show the option plainly are taken first, since the others could be chance."""
    names = list(names)
    worded = _matches(names, options, _worded)
    rest = _besides(names, worded)
    past = numbered_past(rest, options)
    rest = [name for name in rest if name not in past]
    # A lone name that ends in a number, such as hsg2, describes the chooser.
    plain = {
        attribute: by_option
        for attribute, by_option in _matches(rest, options, _separated).items()
        if len(by_option) > 1 or not next(iter(by_option)).isdigit()
    }
    if not worded and not plain:
        capitalised = _matches(rest, options, _capitalised)
        plain = capitalised if any(len(own) > 1 for own in capitalised.values()) else {}
    joined = {
        attribute: by_option
        for attribute, by_option in _matches(_besides(rest, plain), options, _joined).items()
        if len(by_option) == len(options) > 1
    }
    found = plain | worded
    return found | {name: own for name, own in joined.items() if name not in found}


def numbered_past(names: Iterable[str], options: Sequence[str]) -> list[str]:
    """Runs such as Q1 to Q12 beside two options. None are, if every run goes past the options."""
    runs: Columns = defaultdict(dict)
    for found in filter(None, map(NUMBERED.fullmatch, names)):
        runs[found["attribute"]][found["option"]] = found[0]
    shared = [run for run in runs.values() if len(run) > 1 and run.keys() & set(options)]
    past = [run for run in shared if run.keys() - set(options)]
    return [name for run in past for name in run.values()] if len(past) < len(shared) else []


def _matches(names: list[str], options: Sequence[str], ways: Callable[[str], list[str]]) -> Columns:
    # The longest first, so that car_pool_time is not the pool_time of car.
    longest_first = sorted(options, key=len, reverse=True)
    patterns = {option: [re.compile(way) for way in ways(option)] for option in longest_first}
    columns: Columns = defaultdict(dict)
    for name in names:
        for option, own in patterns.items():
            if found := next(filter(None, (way.fullmatch(name) for way in own)), None):
                columns[cells.match(found[1], columns) or found[1]].setdefault(option, name)
                break
    return dict(columns)


def _besides(names: list[str], columns: Columns) -> list[str]:
    taken = {name for by_option in columns.values() for name in by_option.values()}
    return [name for name in names if name not in taken]


def _worded(option: str) -> list[str]:
    """alt1_x2 is of option 1, and altA.x2 of option A."""
    is_short = option.isdigit() or (len(option) == 1 and option.isalpha())
    return [rf"(?i){OPTION_WORD}{GAP}?{option}{GAP}+(.+)"] if is_short else []


def _separated(option: str) -> list[str]:
    label = re.escape(option)
    last = rf"(.+?){GAP}+{label}"
    if option.isdigit():
        last = rf"(?!(?-i:Q)\d+{GAP})(.+?)(?:{GAP}+|(?<!\d)){label}"
    return [rf"(?i){last}", rf"(?i){label}{GAP}+(.+)"]


def _capitalised(option: str) -> list[str]:
    label = re.escape(option)
    return [rf"(.*[a-z\d])(?=[A-Z])(?i:{label})", rf"(?i:{label})([A-Z][a-z].*)"]


def _joined(option: str) -> list[str]:
    """co21 is the co2 of option 1, and pricea the price of option A."""
    label = re.escape(option)
    if option.isdigit():
        return [rf"(?!Q\d)(.*\D\d){label}"]
    return [rf"(?i)(.+){label}", rf"(?i){label}(\D.*)"]
