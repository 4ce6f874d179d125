"""What stops a table from being read, and the ways out."""

from dataclasses import dataclass, field

from sda_core.choices.values.cells import Flags

MOST_TO_DROP = 0.5
_RECHECK = "That is every set, so check which columns are named as the set, the item and the pick."


@dataclass(frozen=True)
class Offer:
    """Another reading: an argument of `read_choices` and its value, with `advice` in words.

    `column` is for the arguments that take their values by column.
    """

    label: str
    argument: str
    value: str | tuple[str, ...] | None
    advice: str
    column: str = ""


@dataclass(frozen=True, eq=False)
class Problem:
    """The `repair` blanks the `rows` of `column`, or with no column drops them.

    `offer` is a likelier reading of the table. Beside one, a repair that loses much is not
    `advised`. Where the problem is a question, `answers` are the readings to choose from.
    """

    fault: str
    remedy: str = ""
    repair: str | None = None
    rows: Flags | None = field(default=None, repr=False)
    column: str | None = None
    offer: Offer | None = None
    answers: tuple[Offer, ...] = ()

    @property
    def advised(self) -> str | None:
        if self.rows is None or self.column:
            return self.repair
        lost = self.rows.mean()
        return None if lost == 1 or (self.offer and lost > MOST_TO_DROP) else self.repair

    @property
    def text(self) -> str:
        """For a page, where buttons stand for the repair, the offer and the answers."""
        if self.offer is None:
            dropping_all = self.repair and not self.advised
            return f"{self.fault} {_RECHECK if dropping_all else self.remedy}".strip()
        otherwise = f" Otherwise: {self.remedy}" if self.advised else ""
        return f"{self.fault} {self.offer.advice}{otherwise}"

    def __str__(self) -> str:
        repair = [f'The repair "{self.repair}" does that.'] if self.advised else []
        return " ".join([self.text, *repair, *(answer.advice for answer in self.answers)])
