"""This visitor's scenario for each run, and the markets that it is played out in."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, TypeVar

import streamlit as st

from app import state
from app.text import markdown
from app.widgets.price import price_key
from sda_core.analysis.edits import own_column
from sda_core.analysis.market.market import Market
from sda_core.analysis.market.outcome import Outcome
from sda_core.analysis.market.scenario import Rule, Scenario
from sda_core.errors import SdaError
from sda_core.runs.scenarios import Scenarios

MANY_ROWS, QUICK_ROWS = 100_000, 5_000
ANSWERS_KEPT = 16
Answer = TypeVar("Answer")


@dataclass(frozen=True, eq=False)
class Markets:
    """Shared by every visitor. Every answer is of all the sets, as the report's are."""

    opened: state.Opened
    answers: dict[str, Any] = field(default_factory=dict)

    def ask(self, question: Callable[..., Answer], *given: object) -> Answer:
        """A question put to the market, answered once."""
        key = repr((question.__name__, given))
        found: Answer | None = self.answers.get(key)
        if found is None:
            with st.spinner(self._meanwhile(question, given)):
                found = question(self.whole, *given)
                # An outcome works its figures out on first use.
                repr(found)
            if len(self.answers) >= ANSWERS_KEPT:
                self.answers.clear()
            self.answers[key] = found
        return found

    @cached_property
    def whole(self) -> Market:
        return Market(self.opened.model, self.opened.data, self.opened.refits)

    def _meanwhile(self, question: Callable[..., Any], given: tuple[object, ...]) -> str:
        """On large data, a sample's answer is shown until the whole one replaces it."""
        data = self.opened.data
        waiting = f"Working it out on all {len(data):,} sets."
        if len(data.table) > MANY_ROWS:
            with suppress(SdaError):
                early = question(Market(self.opened.model, data.sample_rows(QUICK_ROWS)), *given)
                if hasattr(early, "summary"):
                    return markdown(f"{waiting} So far, from a small sample: {early.summary()}")
        return waiting


@dataclass
class MarketSession:
    """`saved` is the stored version that this one was opened from, if any."""

    opened: state.Opened
    scenario: Scenario
    saved: Scenario | None = None
    by: str | None = None
    problem: str = ""

    @property
    def markets(self) -> Markets:
        return _markets(self.opened)

    @property
    def outcome(self) -> Outcome:
        return self.markets.ask(Market.simulate, self.scenario, self.by)

    @property
    def colours(self) -> dict[str, str]:
        return self.opened.colours(self.outcome.shares().index.tolist())

    def begin(self, rules: tuple[Rule, ...] = ()) -> None:
        if self._try(Scenario("", rules, self.scenario.price)):
            self.saved = None

    def add(self, rule: Rule) -> None:
        self._try(replace(self.scenario, rules=(*self.scenario.rules, rule)))

    def drop(self, number: int) -> None:
        rules = self.scenario.rules
        self._try(replace(self.scenario, rules=rules[:number] + rules[number + 1 :]))

    def open(self, scenario: Scenario) -> None:
        if self._try(scenario):
            self.saved = scenario
            price = scenario.price and own_column(self.opened.model, scenario.price)
            st.session_state[price_key(self.opened)] = price

    def save(self, name: str) -> None:
        named = replace(self.scenario, name=name.strip())
        try:
            Scenarios(state.workspace()).save(named, replacing=self.saved)
            self.scenario = self.saved = named
        except SdaError as error:
            self.problem = str(error)

    def _try(self, scenario: Scenario) -> bool:
        """Adopt a scenario only if it can be played out. Otherwise say why, and keep this one."""
        try:
            self.markets.whole.simulate(scenario)
        except SdaError as error:
            self.problem = str(error)
            return False
        self.scenario = scenario
        return True


def market_session(opened: state.Opened) -> MarketSession:
    sessions: dict[str, MarketSession] = st.session_state.setdefault("market", {})
    session = sessions.setdefault(opened.run.id, MarketSession(opened, Scenario("")))
    session.opened = opened
    return session


@st.cache_resource(max_entries=6, show_spinner=False, hash_funcs={state.Opened: id})
def _markets(opened: state.Opened) -> Markets:
    return Markets(opened)
