"""`Card`: one dimension's answers, as sentences and as figures."""

import math
from dataclasses import dataclass, field

from sda_core.analysis.dimensions.cards.by_option import ByOption
from sda_core.analysis.dimensions.cards.references import Reference
from sda_core.analysis.dimensions.cards.weights import Difference
from sda_core.analysis.dimensions.cards.worth import AttributeWorths
from sda_core.analysis.inference.figure import Interval
from sda_core.analysis.picture import Curves
from sda_core.model.effects import LOSS_AVERSION, OWN_RANGE, PLACE
from sda_core.model.record import Effect
from sda_core.wording import share_with_interval

COLUMNS = {LOSS_AVERSION: "loss_aversion", PLACE: "reference_place", OWN_RANGE: "range_exponent"}


@dataclass(frozen=True, eq=False, repr=False)
class Card:
    """A sentence is empty where its question does not arise. A finding is None unless it is clear.

    Where a model's dimensions can change places, it has only a name, an influence and `context`.

    Attributes:
        worth: What a level or an amount is worth. `caveat` says how to read that.
        cautions: Where finding that worth takes the options beyond the data.
        context: What it is compared with, how losses count, and whether its weight moves.
        effects: The estimates behind `context`, as `ChoiceModel.effects` has them.
        choosers: For whom it matters most.
        worths: A table for each of its attributes.
        by_option: How its effect differs among options such as travel modes.
        curves: Its pictures of context, by name.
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
    effects: tuple[Effect, ...] = ()
    difference: Difference | None = None
    curves: dict[str, Curves] = field(default_factory=dict)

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
        intervals: dict[str, tuple[float, float, float] | None] = {
            "influence": self.influence,
            "reference": self.reference.typical if self.reference else None,
            **dict.fromkeys(COLUMNS.values()),
        }
        for effect in self.effects:
            if effect.measure in COLUMNS and effect.versus is None:
                level = "" if effect.condition is None else f" [{effect.condition}]"
                intervals[COLUMNS[effect.measure] + level] = effect.interval
        row: dict[str, object] = {"name": self.name}
        for name, own in intervals.items():
            columns = name, f"{name}_low", f"{name}_high"
            row |= dict(zip(columns, own or [math.nan] * 3, strict=True))
        return row | {"says": " ".join(self.sentences())}
