"""`Cards`: what a model has learned, dimension by dimension."""

import math
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import cast

import pandas as pd
from torch import Tensor

from sda_core.analysis import edits
from sda_core.analysis.dimensions.browser import SetBrowser
from sda_core.analysis.dimensions.cards import sentences
from sda_core.analysis.dimensions.cards.card import Card
from sda_core.analysis.dimensions.cards.findings import Findings
from sda_core.analysis.dimensions.cards.one_set import OneSet, one_set
from sda_core.analysis.dimensions.cards.phrases import named, share
from sda_core.analysis.dimensions.cards.ruler import turning
from sda_core.analysis.dimensions.cards.worth import AttributeWorths
from sda_core.analysis.inference.figure import Interval
from sda_core.analysis.inference.uncertainty import estimate
from sda_core.model.choice_model import ChoiceModel
from sda_core.wording import counted, joined, percent

LEADERS_NAMED = 3
# With a wider margin on the price's effect, as a share of that, sums of money say next to nothing.
WIDEST_MARGIN = 0.6


@dataclass(frozen=True, eq=False, repr=False)
class Cards:
    """Made by `Dimensions.cards`. It yields cards by influence, and `cards[1]` is dimension 1's.

    Intervals are 95%, and take the model's structure as given.
    """

    findings: Findings
    # Called when they are needed, which they are not for worths alone.
    get_sets: Callable[[], SetBrowser]
    get_overview: Callable[[], pd.DataFrame]
    price: str | None

    def __iter__(self) -> Iterator[Card]:
        return (self._cards[dimension] for dimension in self._ranked)

    def __len__(self) -> int:
        return len(self.influence)

    def __getitem__(self, dimension: int) -> Card:
        self.model.check_dimension(dimension)
        return self._cards[dimension]

    def __repr__(self) -> str:
        return "\n\n".join(
            filter(None, [self.summary(), self.dominance(), *map(str, self), self.basis()])
        )

    @property
    def model(self) -> ChoiceModel:
        return self.findings.model

    @property
    def sets(self) -> SetBrowser:
        return self.get_sets()

    @cached_property
    def overview(self) -> pd.DataFrame:
        return self.get_overview()

    @property
    def influence(self) -> pd.Series:
        return self.overview["influence"]

    @property
    def attributes(self) -> dict[int, list[str]]:
        """By dimension, the main one first."""
        return self.findings.attributes

    def summary(self) -> str:
        """Which dimension matters most, or which few the data cannot put in order."""
        held_out = self.model.record.held_out
        if held_out and held_out.no_better_than_chance:
            return held_out.sentence()
        first, *rest = self._ranked
        if not rest:
            verb, what = self.overview["rewards"][first].split(" ", 1)
            return f"The model has one dimension. It {verb.lower()} {what}"
        names, count = self.overview["name"], counted(len(self), "dimension")
        close = [other for other in rest if not self._may_be_ranked(first, other)]
        if not close:
            importance = f"{share(self._influence_of(first))} of the influence"
            return f"Of {count}, “{names[first]}” sways choices most, with {importance}."
        leaders = [f"“{names[n]}” ({percent(self.influence[n], 0)})" for n in (first, *close)]
        if len(leaders) > LEADERS_NAMED + 1:
            leaders[LEADERS_NAMED:] = [f"{len(leaders) - LEADERS_NAMED} others"]
        unsure = "The data cannot say which leads."
        if len(close) == len(rest):
            return f"{joined(leaders)} share the influence on choices. {unsure}"
        return f"Of {count}, {joined(leaders)} sway choices most. {unsure}"

    def basis(self) -> str:
        """What every card takes for granted: whose figures they are, and how money is reckoned."""
        if not self.findings.has_intervals:
            return ""
        said = [
            "Worths are over all the people and sets, and other figures are for a person of average"
            " taste. Brackets hold 95% intervals."
        ]
        if self._money:
            said.append(
                f"Money is the rise in {named(self.model, self._money)} that, made with the change,"
                " leaves the option's total share where it was."
            )
        elif self.price:
            said.append(
                f"Nothing is in money, as the data does not pin down how much {self.price} deters."
            )
        if self.model.offers.reference_points and not self.findings.references:
            said.append("Reference points help overall, but on no one dimension is that clear.")
        amounts = self.model.columns.quantities
        if bare := [own.name for own in amounts if own.name not in self.model.roles.units]:
            said.append(f"No unit is given for {joined(bare, 'or')}: amounts are as in the table.")
        if not self.model.encoding.context:
            said.append(
                "The data does not describe the choosers, so no card says for whom it matters most."
            )
        return " ".join(said)

    def dominance(self) -> str:
        """What it does to an option to dominate a rival, or be dominated. Empty if that is off."""
        if not (self.findings.has_intervals and self.model.offers.dominance):
            return ""
        effects = estimate(
            lambda model: cast(Tensor, model.scorer.dominance_effects), self.findings.typical
        )
        return sentences.of_dominance(*effects)

    def table(self) -> pd.DataFrame:
        """By dimension: its figures, each with `_low` and `_high`. Blank means no evidence."""
        rows = {card.dimension: card.figures() for card in self}
        return pd.DataFrame.from_dict(rows, orient="index").rename_axis("dimension")

    def worths(self) -> pd.DataFrame:
        """By attribute and `level`: its `worth` against the base, and the `unit` of that."""
        columns = ["attribute", "level", "worth", "low", "high", "unit"]
        # A position, or a label that stands in for one, is on no card.
        place = self.model.spec.structure.position
        position = None if place is None else self.model.encoding.attributes[place].name
        names = [attribute.name for attribute in self.model.columns.attributes]
        tables = [
            worths.table.assign(attribute=worths.attribute, unit=worths.unit)[columns]
            for worths in self._worths_on(name for name in names if name != position)
        ]
        return pd.concat(tables, ignore_index=True) if tables else pd.DataFrame(columns=columns)

    def references(self) -> pd.DataFrame:
        """By sampled set: the reference point of each attribute that has one, in its own units."""
        terms = self.sets.sampled
        rulers = (reference.ruler for reference in self.findings.references.values())
        by_set = terms.reference[terms.data.first_rows]
        amounts = {
            ruler.column: ruler.amounts(self.model.scorer, by_set[:, ruler.dimension - 1])
            for ruler in filter(None, rulers)
        }
        return pd.DataFrame(amounts, pd.Index(terms.data.set_names(), name="set"))

    def one_set(self, set_id: object) -> OneSet:
        """Any set of the data, as the model sees it."""
        return one_set(self.findings, self.sets, set_id)

    @cached_property
    def _ranked(self) -> list[int]:
        return self.influence.sort_values(ascending=False, kind="stable").index.tolist()

    def _may_be_ranked(self, one: int, other: int) -> bool:
        if not self.findings.has_intervals:
            return True
        return (self.findings.influence[one - 1] - self.findings.influence[other - 1]).is_clear()

    def _influence_of(self, dimension: int) -> Interval:
        if not self.findings.has_intervals:
            return Interval(self.influence[dimension], math.nan, math.nan)
        value, low, high = self.findings.influence[dimension - 1].interval()
        return Interval(value, max(low, 0), min(high, 1))

    @cached_property
    def _cards(self) -> dict[int, Card]:
        return {dimension: self._card(dimension) for dimension in self.attributes}

    def _card(self, dimension: int) -> Card:
        model, findings, row = self.model, self.findings, self.overview.iloc[dimension - 1]
        heading = dimension, row["name"], self._influence_of(dimension)
        if not findings.has_intervals:
            return Card(*heading, context=sentences.of_a_fitted_shape(model, row))
        reference, focus = findings.references.get(dimension), findings.focuses.get(dimension)
        difference, context = findings.differences.get(dimension), []
        if dimension in findings.compared and (columns := findings.columns(dimension)):
            if reference:
                context.append(sentences.of_reference(model, reference, columns))
            context += sentences.of_context(model, reference, focus)
        worths = self._worths_on(findings.columns(dimension))
        return Card(
            *heading,
            worth=" ".join(self._say_worth(name) for name in self.attributes[dimension]),
            caveat=" ".join(filter(None, map(sentences.of_ties, worths))),
            context=tuple(context),
            choosers=sentences.of_choosers(model, difference),
            worths=worths,
            reference=reference,
            focus=focus,
            difference=difference,
        )

    def _worths_on(self, columns: Iterable[str]) -> tuple[AttributeWorths, ...]:
        """For each that varies by itself."""
        if not self.findings.has_intervals:
            return ()
        asked = (self.findings.worths_of(column, self._money) for column in columns)
        return tuple(worths for worths in asked if worths.changes)

    def _say_worth(self, attribute: str) -> str:
        model, column = self.model, edits.own_column(self.model, attribute)
        if product := model.encoding.product_named(attribute):
            factors = joined(factor.attribute for factor in product.factors)
            return f"It is an interaction of {factors}, and other cards' worths take it in."
        if (worths := self.findings.worths_of(column, self._money)).changes:
            return sentences.of_worth(worths, turns=attribute in turning(model))
        if others := self.findings.ties.fixed_by(column):
            return (
                f"Here {column} never varies apart from {joined(others)}, so the data cannot say"
                " what it is worth, nor how much of their influence is its own."
            )
        return f"Here {column} hardly varies, so the data cannot say what it is worth."

    @cached_property
    def _money(self) -> str | None:
        """The price, if it clearly deters."""
        for step in self.findings.worths_of(self.price, None).changes if self.price else ():
            deterrence = -math.copysign(1, float(step.contrast.change)) * step.estimate
            if step.figure.margin() < WIDEST_MARGIN * deterrence:
                return self.price
        return None
