"""Numbers in the user's units, with no more digits than their intervals support."""

import math
import re
from dataclasses import dataclass

from sda_core.analysis.dimensions.draws import Interval
from sda_core.analysis.edits import Cell
from sda_core.choices.encoding.attributes import Amount
from sda_core.model.choice_model import ChoiceModel

BEFORE_THE_NUMBER = ("$", "€", "£", "¥", "₹")
MOST_DIGITS = 3
# A unit of four words or more, or one that starts with a number, such as "0 mini to 3 large".
_DESCRIPTION = re.compile(r"\W?\d|(\S+\s+){3}")
_PLURAL = re.compile(r"^([a-z]{2,}(?:[dknrty]|th|[lrt]e))s\b")


@dataclass(frozen=True)
class Unit:
    """Such as "min" or "$". It is empty where there is none that can go with a number."""

    name: str = ""

    def on(self, number: str) -> str:
        if self.name in BEFORE_THE_NUMBER:
            digits = number.lstrip("+−")
            return f"{number.removesuffix(digits)}{self.name}{digits}"
        if self.name == "%":
            return f"{number}%"
        name = _PLURAL.sub(r"\1", self.name) if number == "1" else self.name
        return f"{number} {name}".strip()

    def exact(self, amount: float) -> str:
        return self.on(plain(amount))

    def between(self, low: str, high: str) -> str:
        first = self.on(low) if self.name in BEFORE_THE_NUMBER else low
        return f"between {first} and {self.on(high)}"

    def figure(self, figure: Interval, signed: bool = False) -> str:
        """`12 CHF (10 to 15)`."""
        value, low, high = (rounded(number, figure, signed) for number in figure)
        return f"{self.on(value)} ({low} to {high})"


def unit_of(model: ChoiceModel, column: str) -> Unit:
    name = model.roles.units.get(column, "")
    return Unit("" if _DESCRIPTION.match(name) else name)


def named(model: ChoiceModel, column: str) -> str:
    """A column's name, with its unit if that cannot go with its numbers."""
    return column if unit_of(model, column).name else model.roles.label(column)


def cell_text(model: ChoiceModel, column: str, cell: Cell) -> str:
    attribute = (model.encoding.by_name | model.columns.by_name)[column]
    if not isinstance(attribute, Amount):
        return str(cell) or "(blank)"
    if math.isnan(float(cell)):
        return "missing"
    if attribute.is_yes_or_no and cell in (0, 1):
        return "yes" if cell else "no"
    return unit_of(model, column).exact(float(cell))


def rounded(number: float, like: Interval, signed: bool = False) -> str:
    """To the first digit of the interval's margin, or to its second in a short number."""
    size = max(abs(like.low), abs(like.high))
    if not 0 < size < math.inf:
        return plain(number)
    margin = max((like.high - like.low) / 2, 1e-9 * size)
    places = -math.floor(math.log10(margin / 4))
    if margin > 10.0**-places * 10 and size * 10.0**places >= 10**MOST_DIGITS:
        places -= 1
    sign = "+" if signed and round(number, places) else ""
    return f"{round(number, places):{sign}z,.{max(places, 0)}f}".replace("-", "−")


def plain(amount: float) -> str:
    """An amount from the data, to four figures."""
    text = f"{amount:z,.0f}" if abs(amount) >= 1000 else f"{amount:z.4g}"
    return text.replace("-", "−")


def percent(figure: Interval) -> str:
    """`39% (35% to 43%)`, with a decimal where it would read as certain or as having no margin."""
    if figure.high - figure.low < 1e-9:
        return f"{figure.value:.0%}"
    if figure.value < 0.0005:
        return f"under 0.1% (at most {max(figure.high, 0.001):.1%})"
    middle, bottom, top = (round(100 * number) for number in figure)
    places = int(bottom == top or middle in (0, 100))
    value, low, high = (f"{number:.{places}%}" for number in figure)
    return f"{value} ({low} to {high})"


def times(figure: Interval) -> str:
    """`2.4 times as much (2.0 to 2.8)`, with two decimals where one would hide the margin."""
    gaps = abs(figure.low - 1), abs(figure.high - 1), figure.low, (figure.high - figure.low) / 4
    places = 2 if min(gaps) < 0.05 else 1
    value, low, high = (f"{number:,.{places if number < 10 else 0}f}" for number in figure)
    return f"{value} times as much ({low} to {high})"
