"""What a scenario does to shares and revenue."""

from functools import cached_property, partial

import numpy as np
import pandas as pd

from sda_core.analysis import edits, extrapolation
from sda_core.analysis.inference.figure import Figure
from sda_core.analysis.inference.population import Population
from sda_core.analysis.market import rules
from sda_core.analysis.market.groups import OTHERS, Groups
from sda_core.analysis.market.scenario import Change, Launch, Scenario
from sda_core.analysis.market.segments import segments_of
from sda_core.choices.values.cells import Floats
from sda_core.errors import SdaError
from sda_core.wording import amount, interval, percent, signed_points

OPTIONS_LISTED = 1_000
_STAGES = ("before", "after", "change")


class Outcome:
    """Shares are of all choices, so an option counts as zero in the sets that lack it.

    Revenue is per choice made: share times price. Each figure has `_low` and `_high` columns,
    which are blank unless the model's own uncertainty is known.
    """

    def __init__(self, population: Population, scenario: Scenario, by: str | None) -> None:
        self.scenario, self._population, self._model = scenario, population, population.model
        self.before = population.menus
        self.after = rules.after(self._model, self.before, scenario.rules)
        named = [
            name
            for rule in scenario.rules
            for name in ([rule.name] if isinstance(rule, Launch) else rule.options)
        ]
        # A level of `by` may share its text with an option, and is no more than a namesake.
        self._named = named if by in (None, self._model.roles.item) else []
        self._groups = Groups.of(self._model, self.before, self.after, by, set(self._named))
        price = scenario.price
        self._price = None if price is None else edits.own_amount(self._model, price).name

    def __repr__(self) -> str:
        return f"<Outcome: {self.summary()}>"

    @cached_property
    def options(self) -> list[str]:
        """The options on offer after the rules, commonest first."""
        return [str(name) for name in self.after.option.value_counts().index[:OPTIONS_LISTED]]

    @property
    def rule_sentences(self) -> list[str]:
        return [rules.sentence(self._model, rule) for rule in self.scenario.rules]

    def shares(self) -> pd.DataFrame:
        """By option: `before`, `after` and `change`. A price adds `revenue_before` and so on."""
        return self._shares.copy()

    def total_revenue(self) -> pd.Series:
        """The whole market's `before`, `after` and `change`."""
        if self.scenario.price is None:
            raise SdaError("Revenue needs a price. Name the scenario's price attribute.")
        figures: dict[str, Floats] = {}
        for stage, revenue in zip(_STAGES, self._whole[:, 1].sum(axis=1), strict=True):
            figures |= revenue.columns(stage)
        return pd.DataFrame(figures).iloc[0].rename(None)

    def by_segment(self, column: str) -> pd.DataFrame:
        """`shares` for each `segment`: a value of a column that is constant within sets."""
        codes, names = pd.factorize(segments_of(self._model, self.before, column), sort=True)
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
        before, after = (
            self._groups.shares(self._model, each) for each in (self.before, self.after)
        )
        change = (after - before)[:, 0].numpy()
        gains, losses = change.clip(min=0), (-change).clip(min=0)
        split = gains / gains.sum(axis=1, keepdims=True).clip(min=1e-300)
        weights, names = self._population.weights, self._groups.names
        moved = (losses * (weights / weights.sum())[:, None]).T @ split
        index = pd.MultiIndex.from_product([names, names], names=["from", "to"])
        flows = pd.DataFrame({"share": moved.ravel()}, index).reset_index()
        return flows[flows["share"] > 1e-12].sort_values(
            "share", ascending=False, ignore_index=True
        )

    def cautions(self) -> list[str]:
        """Where the rules take the sets beyond what the model saw, or its answer is suspect."""
        notes = [*self._beyond, *self._dearer_gains()]
        for rule in self.scenario.rules:
            if isinstance(rule, Change) and rule.how == "percent":
                own = edits.own_column(self._model, rule.attribute)
                if own != rule.attribute:
                    notes.append(
                        f'A percentage of "{rule.attribute}" is not a percentage of "{own}". To'
                        f' change "{own}" itself by {rule.value}%, name it in the rule.'
                    )
        return notes

    def summary(self) -> str:
        table = self._shares.drop(index=OTHERS, errors="ignore")
        if not self.scenario.rules:
            leader = table.iloc[table["before"].argmax()]
            ends = interval(leader["before_low"], leader["before_high"], percent)
            return (
                f"As things stand, {self._groups.subject(str(leader.name))} leads with"
                f" {percent(leader['before'])} of all choices{ends}."
            )
        named = table.index.intersection(self._named)
        option = table["change"][named if len(named) else table.index].abs().idxmax()
        row = table.loc[[option]].iloc[0]
        sentence = (
            f"The share of {self._groups.subject(str(option))} goes from {percent(row['before'])}"
            f" to {percent(row['after'])}: {signed_points(row['change'])} points"
            f"{interval(row['change_low'], row['change_high'], signed_points)}."
        )
        beyond = extrapolation.is_noticeable(self._model, self.after, self.before)
        return f"{sentence} {extrapolation.BEYOND}" if beyond else sentence

    def revenue_summary(self) -> str:
        total = self.total_revenue().round(9)

        def figure(stage: str) -> str:
            return amount(total[stage]) + interval(total[f"{stage}_low"], total[f"{stage}_high"])

        unit = self._model.roles.units.get(str(self._price))
        start = f"Revenue per choice, over all options{f' and in {unit}' if unit else ''},"
        if not self.scenario.rules:
            return f"{start} is {figure('before')}."
        return (
            f"{start} goes from {amount(total['before'])} to {amount(total['after'])}: a change of"
            f" {figure('change')}."
        )

    def _dearer_gains(self) -> list[str]:
        """If a cost alone rose, and the options that bore it gained share. Or the reverse."""
        before, after = self.before, self.after
        if not before.option.equals(after.option):
            return []
        changed = [
            name for name in before.table if not before.table[name].equals(after.table[name])
        ]
        if len(changed) != 1 or not edits.is_a_cost(self._model, str(changed[0])):
            return []
        way = np.sign((after.table[changed[0]] - before.table[changed[0]]).fillna(0).to_numpy())
        gain = edits.shares(self._model, after) - edits.shares(self._model, before)
        weights = self._population.weights
        perverse = (way * gain) @ weights[before.set_of_row] / weights.sum() > 1e-6
        return [edits.DEARER_GAINS.format(changed[0])] if perverse else []

    @cached_property
    def _beyond(self) -> list[str]:
        if not self.scenario.rules:
            return []
        return extrapolation.cautions(self._model, self.after, since=self.before)

    @cached_property
    def _whole(self) -> Figure:
        return self._stages(self._population)

    @cached_property
    def _shares(self) -> pd.DataFrame:
        return self._table(self._whole)

    def _stages(self, population: Population) -> Figure:
        """[stages, share and revenue, groups]"""
        versions = [self.before, self.after] if self.scenario.rules else [self.before]
        means = population.means(partial(self._groups.shares, price=self._price), versions)
        return Figure.stack([means[0], means[-1], means[-1] - means[0]])

    def _table(self, stages: Figure) -> pd.DataFrame:
        columns: dict[str, Floats] = {}
        for measure, prefix in enumerate(["", "revenue_"] if self._price else [""]):
            for stage, figure in zip(_STAGES, stages[:, measure], strict=True):
                columns |= figure.columns(prefix + stage, is_share=not prefix and stage != "change")
        return pd.DataFrame(columns, self._groups.names)
