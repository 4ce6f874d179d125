"""`Cards`: what the Dimensions page says of the personal model."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from sda_core.analysis import edits
from sda_core.analysis.dimensions.browser import SetBrowser
from sda_core.analysis.dimensions.cards import sentences, weights
from sda_core.analysis.dimensions.cards.card import Card, Worths
from sda_core.analysis.dimensions.cards.one_set import OneSet, one_set
from sda_core.analysis.dimensions.cards.phrases import (
    Unit,
    cell_text,
    named,
    plain,
    unit_of,
)
from sda_core.analysis.dimensions.cards.probes import Sample
from sda_core.analysis.dimensions.cards.references import Reference, references
from sda_core.analysis.dimensions.cards.ruler import ruler_of, turning
from sda_core.analysis.dimensions.cards.sentences import Money
from sda_core.analysis.dimensions.cards.worth import Worth, worths
from sda_core.analysis.dimensions.draws import FEW_ROWS, Draws, Figures, Interval
from sda_core.analysis.dimensions.sway import Sway
from sda_core.choices.encoding.ties import Ties
from sda_core.choices.values.cells import Floats
from sda_core.errors import collecting_cautions
from sda_core.model.choice_model import ChoiceModel
from sda_core.scoring.scorer import Scorer
from sda_core.wording import counted, joined

LEADERS_NAMED = 3
# With a wider margin on the price's effect, as a share of that, sums of money say next to nothing.
WIDEST_MARGIN = 0.6


def has_cards(model: ChoiceModel) -> bool:
    """Cards need dimensions that keep their attributes under every draw of the parameters."""
    return model.offers.attribute_in_one_dimension and model.covariance is not None


@dataclass(frozen=True, eq=False, repr=False)
class Cards:
    """Made by `Dimensions.cards`. It yields cards by influence, and `cards[1]` is dimension 1's.

    Figures are for a person of average taste, with 95% intervals that take the model's structure
    as given.
    """

    sets: SetBrowser
    ties: Ties
    influence: pd.Series
    # By dimension, the main one first.
    attributes: dict[int, list[str]]
    price: str | None

    def __iter__(self) -> Iterator[Card]:
        return iter(sorted(self._cards.values(), key=lambda card: -card.influence.value))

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
        return self.sets.model

    def summary(self) -> str:
        """Which dimension matters most, or which few the data cannot put in order."""
        held_out = self.model.record.held_out
        if held_out and held_out.no_better_than_chance:
            return held_out.sentence()
        first, *rest = self
        if not rest:
            return f"The model has one dimension, “{first.name}”."
        top, count = self._influence[first.dimension - 1], counted(len(self), "dimension")
        close = [own for own in rest if not (top - self._influence[own.dimension - 1]).is_clear()]
        if not close:
            return f"Of {count}, “{first.name}” sways choices most, with {first.importance}."
        leaders = [f"“{own.name}” ({own.influence.value:.0%})" for own in (first, *close)]
        if len(leaders) > LEADERS_NAMED + 1:
            leaders[LEADERS_NAMED:] = [f"{len(leaders) - LEADERS_NAMED} others"]
        unsure = "The data cannot say which leads."
        if len(close) == len(rest):
            return f"{joined(leaders)} share the influence on choices. {unsure}"
        return f"Of {count}, {joined(leaders)} sway choices most. {unsure}"

    def basis(self) -> str:
        """What every card takes for granted: whose figures they are, and how money is reckoned."""
        said = ["Figures are for a person of average taste, with 95% intervals in brackets."]
        if self._money and self.price:
            points = self._worths[self.price].plan.points
            span = unit_of(self.model, self.price).between(
                *(plain(float(points[n])) for n in (0, -1))
            )
            price = named(self.model, self.price)
            said.append(f"Money is reckoned at the average effect of {price} {span}.")
        elif self.price:
            said.append(
                f"Nothing is in money, as the data does not pin down how much {self.price} deters."
            )
        if self.model.offers.reference_points and not self._references:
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
        if not self.model.offers.dominance:
            return ""
        effects = self._draws.figures(
            lambda scorer: scorer.get_parameter("dominance_effects").detach().numpy()
        )
        return sentences.of_dominance(*effects)

    def table(self) -> pd.DataFrame:
        """By dimension: its figures, each with `_low` and `_high`. Blank means no evidence."""
        rows = {card.dimension: card.figures() for card in self}
        return pd.DataFrame.from_dict(rows, orient="index").rename_axis("dimension")

    def worths(self) -> pd.DataFrame:
        """By attribute and `level`: its `worth` against the base, and the `unit` of that."""
        columns = ["attribute", "level", "worth", "low", "high", "unit"]
        tables = [
            own.table.assign(attribute=own.attribute, unit=own.unit)[columns]
            for card in self
            for own in card.worths
        ]
        return pd.concat(tables, ignore_index=True) if tables else pd.DataFrame(columns=columns)

    def references(self) -> pd.DataFrame:
        """By sampled set: the reference point of each attribute that has one, in its own units."""
        terms, rulers = self.sets.sampled, (own.ruler for own in self._references.values())
        by_set = terms.reference[terms.data.first_rows]
        amounts = {
            ruler.column: ruler.amounts(self.model.scorer, by_set[:, ruler.dimension - 1])
            for ruler in filter(None, rulers)
        }
        return pd.DataFrame(amounts, pd.Index(terms.data.set_names(), name="set"))

    def one_set(self, set_id: object) -> OneSet:
        """Any set of the data, as the model sees it."""
        return one_set(self._draws, self.sets, set_id, self.attributes, self._references)

    @cached_property
    def _cards(self) -> dict[int, Card]:
        # The edited copies would repeat any warning that the data has given already.
        with collecting_cautions():
            differences = weights.differences(self._draws, self._sample, self.ties)
            return {own: self._card(own, differences.get(own)) for own in self.attributes}

    def _card(self, dimension: int, difference: weights.Difference | None) -> Card:
        model, columns = self.model, self._columns(dimension)
        reference, focus, context = self._references.get(dimension), None, []
        if dimension - 1 in model.scorer.compared and columns:
            if model.offers.set_weights:
                focus = weights.focus(self._draws, self._sample, dimension, columns)
            if reference:
                context.append(sentences.of_reference(model, reference, columns))
            context += sentences.of_context(model, reference, focus)
        measured = [self._worths[name] for name in columns if name in self._worths]
        value, low, high = self._influence[dimension - 1].interval()
        return Card(
            dimension=dimension,
            name=self.sets.dimension_names[dimension],
            influence=Interval(value, max(low, 0), min(high, 1)),
            worth=" ".join(self._say_worth(name) for name in self.attributes[dimension]),
            caveat=" ".join(filter(None, (sentences.of_ties(model, own) for own in measured))),
            context=tuple(context),
            choosers=sentences.of_choosers(model, difference),
            worths=tuple(map(self._picture, measured)),
            reference=reference,
            focus=focus,
            difference=difference,
        )

    def _columns(self, dimension: int) -> list[str]:
        """The user's own columns behind a dimension. An interaction has none."""
        names = (edits.own_column(self.model, name) for name in self.attributes[dimension])
        return [name for name in dict.fromkeys(names) if name in self.model.columns.by_name]

    def _say_worth(self, attribute: str) -> str:
        model, column = self.model, edits.own_column(self.model, attribute)
        if product := model.encoding.product_named(attribute):
            factors = joined(factor.attribute for factor in product.factors)
            return f"It is an interaction of {factors}, and other cards' worths take it in."
        if column in self._worths:
            turns = attribute in turning(model)
            return sentences.of_worth(model, self._worths[column], self._money_for(column), turns)
        if others := self.ties.fixed_by(column):
            return (
                f"Here {column} never varies apart from {joined(others)}, so the data cannot say"
                " what it is worth, nor how much of their influence is its own."
            )
        return f"Here {column} hardly varies, so the data cannot say what it is worth."

    def _picture(self, worth: Worth) -> Worths:
        plan, name = worth.plan, worth.plan.attribute.name
        money = self._money_for(name)
        figures = [money.of(own) if money else own.interval() for own in worth.by_point]
        table = pd.DataFrame(figures, columns=["worth", "low", "high"])
        table.insert(0, "level", [cell_text(self.model, name, own) for own in plan.points])
        table["amount"] = np.nan if worth.slope is None else plan.points
        base = table["level"][plan.base]
        if worth.slope is None and len(table) > 2:
            table = table.sort_values("worth", ascending=False, ignore_index=True)
        measure = self.model.roles.units.get(str(self.price), self.price) if money else None
        return Worths(
            name,
            named(self.model, name),
            self.model.roles.label(name),
            base,
            measure or "log-odds",
            table,
        )

    def _money_for(self, column: str) -> Money | None:
        return None if column == self.price else self._money

    @cached_property
    def _money(self) -> Money | None:
        worth = self._worths.get(self.price or "")
        slope = worth.slope if worth else None
        if slope is None or slope.margin >= -WIDEST_MARGIN * slope.value:
            return None
        unit = unit_of(self.model, str(self.price)).name or f"in {self.price}"
        return Money(slope.times(-1), Unit(unit))

    @cached_property
    def _draws(self) -> Draws:
        return Draws(self.model)

    @cached_property
    def _sample(self) -> Sample:
        data = self.sets.sampled.data
        return Sample(edits.editable(self.model, data), data.weights)

    @cached_property
    def _worths(self) -> dict[str, Worth]:
        with collecting_cautions():
            return worths(self._draws, self._sample, self.ties, self.price)

    @cached_property
    def _references(self) -> dict[int, Reference]:
        if not self.model.offers.reference_points:
            return {}
        compared = [column + 1 for column in self.model.scorer.compared]
        rulers = {own: ruler_of(self.model, own, self.attributes[own]) for own in compared}
        with collecting_cautions():
            return references(self._draws, self._sample, self.sets.sampled, rulers)

    @cached_property
    def _influence(self) -> Figures:
        menus, _ = self._sample.copies(self._sample.some_sets(FEW_ROWS, 1))
        sway = Sway(self.model, menus, self.ties)

        def shares(scorer: Scorer) -> Floats:
            strength = sway.strength(scorer, np.ones(len(menus)))
            return np.asarray(strength / (strength.sum() or 1))

        return self._draws.figures(shares, self.influence.to_numpy())
