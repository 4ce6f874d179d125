"""`Market`: a model's answers for a whole population of sets."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from functools import cached_property

import pandas as pd

from sda_core.analysis.inference.population import Population
from sda_core.analysis.inference.worth import Worth, Worths
from sda_core.analysis.market import pricing
from sda_core.analysis.scenarios import rules, segments
from sda_core.analysis.scenarios.outcome import Outcome
from sda_core.analysis.scenarios.price_curve import PriceCurve
from sda_core.analysis.scenarios.scenario import How, Rule, Scenario
from sda_core.choices.menus import Menus
from sda_core.errors import SdaError
from sda_core.model.choice_model import ChoiceModel, Choices


class Market:
    """Sets count by their weights. Intervals need a covariance, members or `refits`.

    Wherever there is `by`, results are gathered by that column's levels instead of by option.
    Wherever there is `under`, the question is put to the market as that scenario leaves it.
    """

    def __init__(
        self, model: ChoiceModel, choices: Choices, refits: Sequence[ChoiceModel] = ()
    ) -> None:
        self.model, self.refits = model, tuple(refits)
        self.population = Population.of(model, choices, refits)
        self.data, self.uncertainty = self.population.data, self.population.uncertainty

    def __repr__(self) -> str:
        return f"<Market of {len(self.data):,} sets under {self.model.spec.name}>"

    @property
    def intervals_cover(self) -> str:
        """What the intervals do and do not cover, in words."""
        return self.population.intervals_cover

    @cached_property
    def segment_columns(self) -> list[str]:
        """The columns that can define segments: those that are constant within every set."""
        return segments.segment_columns(self.model, self.data)

    def sampled(self, rows: int) -> "Market":
        """The same market on a random sample of sets, with about this many rows."""
        return Market(self.model, self.data.sample_rows(rows), self.refits)

    def can_run(self, scenario: Scenario) -> bool:
        """Whether this data has the columns and options that a scenario names."""
        try:
            self.simulate(scenario)
        except SdaError:
            return False
        return True

    def rules_here(self, given: Iterable[Rule]) -> list[Rule | None]:
        """What a whole market's rules come to in this part of it: None where they match nothing."""
        return rules.narrowed(self.model, self.population.menus, given)

    def simulate(self, scenario: Scenario, by: str | None = None) -> Outcome:
        """Shares and revenue before and after a scenario's rules. `by` overrides its own."""
        before, after = self.population.menus, self._under(scenario)
        return Outcome(self.population, before, after, replace(scenario, by=by or scenario.by))

    def compare(self, scenarios: Iterable[Scenario], by: str | None = None) -> pd.DataFrame:
        """Several scenarios' shares, by `scenario` and `option`. A `by` that all share applies."""
        scenarios = list(scenarios)
        if len({scenario.by for scenario in scenarios}) > 1:
            scenarios = [replace(scenario, by=None) for scenario in scenarios]
        tables = {scenario.name: self.simulate(scenario, by).shares() for scenario in scenarios}
        if not tables:
            raise SdaError("Name at least one scenario to compare.")
        return pd.concat(tables, names=["scenario"])

    def elasticities(
        self, attribute: str, by: str | None = None, under: Scenario | None = None
    ) -> pd.DataFrame:
        """The percent change in the `share of` each option for a 1% rise in the `changed` one."""
        return pricing.elasticities(self.population, self._under(under), attribute, by)

    def willingness_to_pay(
        self,
        attribute: str,
        change: float | str | None,
        price: str,
        under: Scenario | None = None,
        base: float | str | None = None,
        option: str | None = None,
    ) -> Worth:
        """The price rise that, made with the change, leaves the option's total share where it was.

        `change` is added to an amount, or is a level to switch to from `base`. None is a step
        that the data has. Without an `option`, one that can take the change is drawn from each set.
        For an amount, a `base` confines that to the options at about that amount.
        """
        worths = Worths(self.population, self._under(under))
        return worths.of(attribute, change, price, base=base, option=option)

    def best_price(
        self,
        option: str,
        price: str,
        between: tuple[float, float] = (-50, 50),
        how: How = "percent",
        unit_cost: float = 0.0,
        under: Scenario | None = None,
        by: str | None = None,
    ) -> PriceCurve:
        """The most profitable of 21 evenly spaced settings, with rivals' prices held still.

        With `by`, `option` is a level of that column, such as a brand, wherever it is shown.
        """
        menus = self._under(under)
        return pricing.best_price(
            self.population, menus, option, price, between, how, unit_cost, by
        )

    def _under(self, scenario: Scenario | None) -> Menus:
        return rules.after(self.model, self.population.menus, scenario.rules if scenario else ())
