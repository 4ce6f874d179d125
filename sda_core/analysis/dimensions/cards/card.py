"""`Card`: one dimension's answers, as sentences and as figures."""

import math
from dataclasses import dataclass

from sda_core.analysis.dimensions.cards.by_option import ByOption
from sda_core.analysis.dimensions.cards.references import Reference
from sda_core.analysis.dimensions.cards.weights import Difference, Focus
from sda_core.analysis.dimensions.cards.worth import AttributeWorths
from sda_core.analysis.inference.figure import Interval
from sda_core.wording import share_with_interval


@dataclass(frozen=True, eq=False, repr=False)
class Card:
    """A sentence is empty where its question does not arise. A finding is None without evidence.

    Where a model's dimensions can change places, it has only a name, an influence and `context`.

    Attributes:
        worth: What a level or an amount is worth. `caveat` says how to read that.
        cautions: Where finding that worth takes the options beyond the data.
        context: What it is compared with, how losses count, and whether its weight moves.
        choosers: For whom it matters most.
        worths: A table for each of its attributes.
        by_option: How its effect differs among options such as travel modes.
    """

    dimension: int
    name: str
    influence: Interval
    worth: str = ""
    caveat: str = ""
    cautions: tuple[str, ...] = ()
    context: tuple[str, ...] = ()
    choosers: str = ""
    worths: tuple[AttributeWorths, ...] = ()
    by_option: ByOption | None = None
    reference: Reference | None = None
    focus: Focus | None = None
    difference: Difference | None = None

    def __repr__(self) -> str:
        return "\n".join([f"{self.name}: {self.importance}", *self.sentences()])

    @property
    def importance(self) -> str:
        return f"{share_with_interval(*self.influence)} of the influence"

    def sentences(self) -> list[str]:
        said = (self.worth, self.caveat, *self.cautions, *self.context, self.choosers)
        return [sentence for sentence in said if sentence]

    def figures(self) -> dict[str, object]:
        """Its row of `Cards.table`."""
        intervals = {
            "influence": self.influence,
            "reference": self.reference.typical if self.reference else None,
            "loss_aversion": self.reference.loss_aversion if self.reference else None,
            "weight_if_doubled": self.focus.factor if self.focus else None,
        }
        row: dict[str, object] = {"name": self.name}
        for name, own in intervals.items():
            columns = name, f"{name}_low", f"{name}_high"
            row |= dict(zip(columns, own or [math.nan] * 3, strict=True))
        return row | {"says": " ".join(self.sentences())}
