"""What a scenario does to shares and revenue."""

from functools import cached_property

import numpy as np
import pandas as pd

from sda_core.analysis import edits
from sda_core.analysis.market.groups import MOST_GROUPS, OTHERS, Groups
from sda_core.analysis.market.intervals import Figures, Uncertainty, weighted_mean
from sda_core.analysis.market.offers import Offers
from sda_core.analysis.market.scenario import Launch, Scenario
from sda_core.choices.values import cells
from sda_core.choices.values.cells import Floats
from sda_core.errors import SdaError
from sda_core.model.choice_model import ChoiceModel
from sda_core.wording import amount

BANDS = 4
OPTIONS_LISTED = 1_000
_STAGES = ("before", "after", "change")


class Outcome:
    """Shares are of all choices, so an option counts as zero in the sets that lack it.

    Revenue is per choice made: share times price. Each figure has `_low` and `_high` columns.
    """

    def __init__(
        self, offers: Offers, uncertainty: Uncertainty, scenario: Scenario, by: str | None
    ) -> None:
        self.scenario = scenario
        self.before, self.after = offers, offers.after(scenario.rules)
        self._uncertainty = uncertainty
        self._named = [
            name
            for rule in scenario.rules
            for name in ([rule.name] if isinstance(rule, Launch) else rule.options)
        ]
        self._groups = Groups.of(self.before, self.after, by, None if by else set(self._named))
        self._scored: dict[ChoiceModel, Floats] = {}
        if scenario.price is not None:
            edits.amount_named(offers.model, scenario.price)

    def __repr__(self) -> str:
        return f"<Outcome: {self.summary()}>"

    @cached_property
    def options(self) -> list[str]:
        """The options on offer after the rules, commonest first."""
        return [str(name) for name in self.after.groups(None).value_counts().index[:OPTIONS_LISTED]]

    def shares(self) -> pd.DataFrame:
        """By option: `before`, `after` and `change`. A price adds `revenue_before` and so on."""
        return self._shares.copy()

    def total_revenue(self) -> pd.Series:
        """The whole market's `before`, `after` and `change`."""
        if self.scenario.price is None:
            raise SdaError("Revenue needs a price. Name the scenario's price attribute.")
        found = self._uncertainty.estimate(
            lambda m: self._by_set(m)[:, 1].sum(axis=2), weighted_mean
        )
        columns = (found.columns(stage, number) for number, stage in enumerate(_STAGES))
        return pd.Series({name: value[0] for part in columns for name, value in part.items()})

    def by_segment(self, column: str) -> pd.DataFrame:
        """`shares` for each `segment`: a value of a column that is constant within sets."""
        codes, names = pd.factorize(self._segments(column), sort=True)
        members = [np.flatnonzero(codes == code) for code in range(len(names))]

        def figures(by_set: Floats, weights: Floats) -> Floats:
            return np.stack(
                [weighted_mean(by_set[sets], weights[sets]) for sets in members], axis=2
            )

        index = pd.MultiIndex.from_product([names.astype(str), self._groups.names])
        return self._table(figures, index.set_names(["segment", "option"]))

    def flows(self) -> pd.DataFrame:
        """The `share` that moves `from` each option `to` each other.

        Within a set, each loser's loss is shared among the gainers in proportion to their gains.
        """
        change = self._by_set(self._uncertainty.model)[:, 0, 2]
        gains, losses = change.clip(min=0), (-change).clip(min=0)
        split = gains / gains.sum(axis=1, keepdims=True).clip(min=1e-300)
        weights, names = self.before.data.weights, self._groups.names
        moved = (losses * (weights / weights.sum())[:, None]).T @ split
        index = pd.MultiIndex.from_product([names, names], names=["from", "to"])
        flows = pd.DataFrame({"share": moved.ravel()}, index).reset_index()
        return flows[flows["share"] > 1e-12].sort_values(
            "share", ascending=False, ignore_index=True
        )

    def cautions(self) -> list[str]:
        """Where the rules take the sets beyond what the model was trained on."""
        return self.after.cautions(since=self.before)

    def summary(self) -> str:
        table = self._shares.drop(index=OTHERS, errors="ignore")
        if not self.scenario.rules:
            leader = table.iloc[table["before"].argmax()]
            return (
                f"As things stand, {leader.name} leads with {leader['before']:.1%} of all choices"
                f" ({leader['before_low']:.1%} to {leader['before_high']:.1%})."
            )
        named = table.index.intersection(self._named)
        option = table["change"][named if len(named) else table.index].abs().idxmax()
        row = table.loc[[option]].iloc[0]
        return (
            f"The share of {option} goes from {row['before']:.1%} to {row['after']:.1%}:"
            f" {row['change'] * 100:+z.1f} points ({row['change_low'] * 100:+z.1f} to"
            f" {row['change_high'] * 100:+z.1f})."
        )

    def revenue_summary(self) -> str:
        total = self.total_revenue().round(9).map(amount)
        unit = self.before.model.roles.units.get(str(self.scenario.price))
        start = f"Revenue per choice, over all options{f' and in {unit}' if unit else ''},"
        if not self.scenario.rules:
            return (
                f"{start} is {total['before']} ({total['before_low']} to {total['before_high']})."
            )
        return (
            f"{start} goes from {total['before']} to {total['after']}: a change of"
            f" {total['change']} ({total['change_low']} to {total['change_high']})."
        )

    @cached_property
    def _shares(self) -> pd.DataFrame:
        return self._table(weighted_mean, self._groups.names)

    def _table(self, figures: Figures, index: pd.Index) -> pd.DataFrame:
        found = self._uncertainty.estimate(self._by_set, figures)
        columns: dict[str, Floats] = {}
        for measure, prefix in enumerate(["", "revenue_"][: len(found.value)]):
            for number, stage in enumerate(_STAGES):
                columns |= found.columns(prefix + stage, (measure, number))
        table = pd.DataFrame(columns, index)
        bounded = ["before_low", "before_high", "after_low", "after_high"]
        return table.assign(**{name: table[name].clip(0, 1) for name in bounded})

    def _by_set(self, model: ChoiceModel) -> Floats:
        """[sets, share and revenue, stages, groups]"""
        if model not in self._scored:
            before, after = (self._measures(model, offers) for offers in (self.before, self.after))
            self._scored[model] = np.stack([before, after, after - before], axis=2)
        return self._scored[model]

    def _measures(self, model: ChoiceModel, offers: Offers) -> Floats:
        by_row = [offers.shares(model)]
        if self.scenario.price is not None:
            by_row.append(
                by_row[0] * edits.takings(offers.model, offers.table, self.scenario.price)
            )
        return np.stack([self._groups.totals(offers, measure) for measure in by_row], axis=1)

    def _segments(self, column: str) -> pd.Series:
        """Each set's segment. Many amounts are banded, and many labels cut to the commonest."""
        offers = self.before
        values = offers.column(column)
        by_set = values[offers.real].groupby(offers.set_of_row[offers.real])
        if (by_set.nunique(dropna=False) > 1).any():
            raise SdaError(f'"{column}" differs within sets, so it cannot define segments.')
        firsts = by_set.first().reindex(range(len(offers.data)))
        if cells.holds_amounts(firsts) and firsts.nunique() > MOST_GROUPS:
            bands = pd.qcut(firsts, BANDS, duplicates="drop")
            ends = firsts.groupby(bands, observed=False).agg(["min", "max"])
            spans = [f"{low:g} to {high:g}" for low, high in ends.to_numpy()]
            return (
                bands.cat.rename_categories(spans).cat.add_categories("(blank)").fillna("(blank)")
            )
        names = edits.labels(firsts).replace("", "(blank)")
        return names.where(names.isin(names.value_counts().index[:MOST_GROUPS]), OTHERS)
