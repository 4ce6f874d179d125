"""Small phrases, and the one way in which each kind of number is written."""

import re
from collections.abc import Callable, Iterable
from decimal import Decimal
from difflib import get_close_matches
from math import inf, isfinite


def by_numbers(label: str) -> tuple[list[float], str]:
    """A sort key that puts "to 24" before "25 to 39", and labels without a number last."""
    numbers = re.findall(r"\d+(?:\.\d+)?", label.replace(",", ""))
    return [*map(float, numbers)] or [inf], label


def counted(number: int, noun: str, plural: str | None = None) -> str:
    """`1 set`, `1,200 sets`."""
    return f"{number:,} {noun if number == 1 else plural or noun + 's'}"


def listed(names: Iterable[object], most: int = 5) -> str:
    """`17, 42, 96 and 8 more`."""
    names = list(names)
    shown = ", ".join(map(str, names[:most]))
    return shown if len(names) <= most else f"{shown} and {len(names) - most:,} more"


def quoted(names: Iterable[object], most: int = 5) -> str:
    """`"price", "time"`."""
    return listed((f'"{name}"' for name in names), most)


def joined(phrases: Iterable[str], conjunction: str = "and") -> str:
    """`a, b and c`."""
    *others, last = phrases
    return f"{', '.join(others)} {conjunction} {last}" if others else last


def no_such(kind: str, name: object, valid: Iterable[str]) -> str:
    """Say that a name is unknown, with the likeliest correction or else the valid names."""
    valid = list(valid)
    by_lower_case = {known.lower(): known for known in valid}
    close = get_close_matches(str(name).lower(), by_lower_case, n=1, cutoff=0.75)
    hint = f' Did you mean "{by_lower_case[close[0]]}"?' if close else ""
    choices = f" Choose from {quoted(valid, 30)}." if valid else ""
    return f'There is no {kind} "{name}".{hint}{choices}'


def amount(number: float) -> str:
    """A number to about three figures, never in scientific notation. Rounding error reads as 0."""
    if abs(number) >= 100 or not isfinite(number):
        return f"{number:,.0f}"
    return f"{Decimal(f'{round(number, 12):z.3g}'):f}"


def percent(share: float, decimals: int = 1) -> str:
    """`21.8%`. Only the impossible reads as 0%, and only the certain as 100%."""
    unit = 10.0 ** -(decimals + 2)
    if 0 < share < unit / 2:
        return f"under {unit:.{decimals}%}"
    if 1 - unit / 2 <= share < 1 - 1e-12:
        return f"over {1 - unit:.{decimals}%}"
    return f"{share:z.{decimals}%}"


def whole_percent(share: float) -> str:
    """`22%`."""
    return percent(share, 0)


def signed_amount(change: float) -> str:
    """`+2.52`. No change has no sign."""
    return f"+{amount(change)}" if round(change, 12) > 0 else amount(change)


def points(change: float, decimals: int = 1) -> str:
    """The size of a change in share: `1.8 points`."""
    return f"{abs(change) * 100:.{decimals}f} points"


def signed_points(change: float, decimals: int = 1) -> str:
    """`+1.8`, for a change in share."""
    return f"{change * 100:+z.{decimals}f}"


def about_times(ratio: float) -> str:
    """`about 2.5 times`: to the nearest half, unless that would hide it."""
    rounded = round(2 * ratio) / 2 if ratio > 1.75 else round(ratio, 1)
    return "about twice" if rounded == 2 else f"about {rounded:g} times"


def interval(low: float, high: float, style: Callable[[float], str] = amount) -> str:
    """` (1.2 to 3.4)`, to follow a figure. Empty if there is none, or its ends read the same."""
    if not (isfinite(low) and isfinite(high)) or style(low) == style(high):
        return ""
    return f" ({style(low)} to {style(high)})"


def with_interval(
    estimate: float, low: float, high: float, style: Callable[[float], str] = amount
) -> str:
    """`2.3 (1.2 to 3.4)`."""
    return style(estimate) + interval(low, high, style)


def share_with_interval(share: float, low: float, high: float) -> str:
    """`39% (35% to 43%)`, with a decimal where its ends would otherwise read the same."""
    return with_interval(share, low, high, percent if 0 < high - low < 0.01 else whole_percent)
