"""What an edit does to shares and revenue: in a market, in one set or on a shelf."""

from collections.abc import Collection
from functools import cached_property, partial

import numpy as np
import pandas as pd

from sda_core.analysis import edits, extrapolation
from sda_core.analysis.inference.figure import Figure
from sda_core.analysis.inference.population import Population
from sda_core.analysis.scenarios import sentences
from sda_core.analysis.scenarios.groups import OTHERS, Groups
from sda_core.analysis.scenarios.scenario import Launch, Scenario
from sda_core.analysis.scenarios.segments import segments_of
from sda_core.choices.menus import Menus
from sda_core.choices.values.cells import Floats
from sda_core.errors import SdaError
from sda_core.model.choice_model import ChoiceModel

OPTIONS_LISTED = 1_000
STAGES = ["before", "after", "change"]


class Outcome:
    """Shares are of all choices, so an option counts as zero in the sets that lack it.

    Revenue is per choice made: share times price. Each figure has `_low` and `_high` columns,
    which are blank unless the model's own uncertainty is known.

    Args:
        before, after: A set for each of the population's. `before` may instead have none at all.
        scenario: What led from one to the other, and how it is reported.
        listed: Options that are reported however rare they are, as are those that a rule names.
    """

    def __init__(
        self,
        population: Population,
        before: Menus,
        after: Menus,
        scenario: Scenario,
        listed: Collection[str] = (),
    ) -> None:
        self._population, self._model = population, population.model
        self.before, self.after, self.scenario = before, after, scenario
        named = [
            name
            for rule in scenario.rules
            for name in ([rule.name] if isinstance(rule, Launch) else rule.options)
        ]
        # A level of `by` may share its text with an option, and is no more than a namesake.
        self._named = named if scenario.by in (None, self._model.roles.item) else []
        self.groups = Groups.of(self._model, before, after, scenario.by, [*self._named, *listed])
        price = scenario.price
        self._price = None if price is None else edits.own_amount(self._model, price).name

    def __repr__(self) -> str:
        return f"<Outcome: {self.summary()}>"

    @cached_property
    def options(self) -> list[str]:
        """The options on offer after the rules, commonest first."""
        return [str(name) for name in self.after.option.value_counts().index[:OPTIONS_LISTED]]

    @cached_property
    def figure(self) -> Figure:
        """[stages, share and any revenue, groups]"""
        return self._stages(self._population)

    def shares(self) -> pd.DataFrame:
        """By option: `before`, `after` and `change`. A price adds `revenue_before` and so on."""
        return self._table(self.figure)

    def shares_under(self, model: ChoiceModel) -> pd.DataFrame:
        """`before`, `after` and `change` under any model. It is quick, since it has no errors."""
        before, after = (self._weights @ by_set for by_set in self._by_set(model))
        stages = np.column_stack([before, after, after - before])
        return pd.DataFrame(stages, self.groups.names, STAGES)

    def total_revenue(self) -> pd.Series:
        """The whole market's `before`, `after` and `change`."""
        if self.scenario.price is None:
            raise SdaError("Revenue needs a price. Name the scenario's price attribute.")
        figures: dict[str, Floats] = {}
        for stage, revenue in zip(STAGES, self.figure[:, 1].sum(axis=1), strict=True):
            figures |= revenue.columns(stage)
        return pd.DataFrame(figures).iloc[0].rename(None)

    def by_segment(self, column: str) -> pd.DataFrame:
        """`shares` for each `segment`: a value of a column that is constant within sets."""
        segments = segments_of(self._model, self._population.menus, column)
        codes, names = pd.factorize(segments, sort=True)
        tables = {
            str(name): self._table(self._stages(segment))
            for code, name in enumerate(names)
            if (segment := self._population.within(codes == code)).weights.any()
        }
        return pd.concat(tables, names=["segment"])

    def flows(self) -> pd.DataFrame:
        """The `share` that moves `from` each option `to` each other.

        Within a set, each loser's loss is shared among the gainers in proportion to their gains.
        """
        before, after = self._by_set(self._model)
        gains, losses = (after - before).clip(min=0), (before - after).clip(min=0)
        split = gains / gains.sum(axis=1, keepdims=True).clip(min=1e-300)
        moved, names = (losses * self._weights[:, None]).T @ split, self.groups.names
        index = pd.MultiIndex.from_product([names, names], names=["from", "to"])
        flows = pd.DataFrame({"share": moved.ravel()}, index).reset_index()
        return flows[flows["share"] > 1e-12].sort_values(
            "share", ascending=False, ignore_index=True
        )

    @cached_property
    def perverse_cost(self) -> str | None:
        """The cost, if it alone changed and the options that bore it moved the same way."""
        before, after = self.before, self.after
        if not before.option.equals(after.option):
            return None
        changed = [
            name for name in before.table if not before.table[name].equals(after.table[name])
        ]
        if len(changed) != 1 or not edits.is_a_cost(self._model, cost := str(changed[0])):
            return None
        way = np.sign((after.table[cost] - before.table[cost]).fillna(0).to_numpy())
        gain = edits.shares(self._model, after) - edits.shares(self._model, before)
        return cost if (way * gain) @ self._weights[before.set_of_row] > 1e-6 else None

    @property
    def rule_sentences(self) -> list[str]:
        return [sentences.rule(self._model, rule) for rule in self.scenario.rules]

    def cautions(self) -> list[str]:
        """Where the rules take the sets beyond what the model saw, or its answer is suspect."""
        suspect = sentences.dearer_gains(self.perverse_cost)
        return [*self._beyond, *suspect, *sentences.percentages(self._model, self.scenario)]

    def summary(self) -> str:
        return sentences.outcome(self._model, self.scenario, self._headline, self._is_beyond)

    def revenue_summary(self) -> str:
        return sentences.revenue(self._model, self.scenario, self.total_revenue())

    @cached_property
    def _headline(self) -> pd.Series:
        """The named option that moves most, or else any that does. Without rules, the leader."""
        table = self.shares().drop(index=OTHERS, errors="ignore")
        if len(named := table.index.intersection(self._named)):
            table = table.loc[named]
        return table.iloc[table["change" if self.scenario.rules else "before"].abs().argmax()]

    @cached_property
    def _is_beyond(self) -> bool:
        is_edited = self.after is not self.before
        return is_edited and extrapolation.is_noticeable(self._model, self.after, self.before)

    @cached_property
    def _beyond(self) -> list[str]:
        if self.after is self.before:
            return []
        return extrapolation.cautions(self._model, self.after, since=self.before)

    @property
    def _weights(self) -> Floats:
        weights: Floats = self._population.weights / self._population.weights.sum()
        return weights

    def _by_set(self, model: ChoiceModel) -> tuple[Floats, Floats]:
        """[sets, groups]: the shares before, and after."""
        after = self.groups.shares(model, self.after)[:, 0].numpy()
        if not self.before:
            return np.zeros_like(after), after
        return self.groups.shares(model, self.before)[:, 0].numpy(), after

    def _stages(self, population: Population) -> Figure:
        versions = [menus for menus in dict.fromkeys([self.before, self.after]) if menus]
        means = population.means(partial(self.groups.shares, price=self._price), versions)
        before, after = means[0] * float(bool(self.before)), means[-1]
        return Figure.stack([before, after, after - before])

    def _table(self, stages: Figure) -> pd.DataFrame:
        columns: dict[str, Floats] = {}
        for measure, prefix in enumerate(["", "revenue_"] if self._price else [""]):
            for stage, figure in zip(STAGES, stages[:, measure], strict=True):
                columns |= figure.columns(prefix + stage, is_share=not prefix and stage != "change")
        return pd.DataFrame(columns, self.groups.names)
