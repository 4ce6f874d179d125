"""This visitor's scenario for each run, and the markets that it is played out in."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, TypeVar

import streamlit as st

from app import state
from app.notices import tell
from app.text import markdown
from app.widgets.audience import EVERYONE
from app.widgets.price import set_price
from sda_core.analysis.edits import own_column
from sda_core.analysis.market.market import Market
from sda_core.analysis.market.outcome import Outcome
from sda_core.analysis.market.scenario import Rule, Scenario
from sda_core.analysis.people.audience import Audience
from sda_core.errors import SdaError
from sda_core.runs.scenarios import Scenarios
from sda_core.wording import counted

MANY_ROWS, QUICK_ROWS = 100_000, 5_000
ANSWERS_KEPT = 16
Answer = TypeVar("Answer")


@dataclass(frozen=True, eq=False)
class Markets:
    """Shared by every visitor. Every answer is of all the audience's sets."""

    opened: state.Opened
    audience: Audience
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
        refits = self.opened.refits if self.audience.is_everyone else ()
        return Market(self.audience.model, self.audience.data, refits)

    def _meanwhile(self, question: Callable[..., Any], given: tuple[object, ...]) -> str:
        """On large data, a sample's answer is shown until the whole one replaces it."""
        data = self.audience.data
        waiting = f"Working it out on all {len(data):,} sets."
        if len(data.table) > MANY_ROWS:
            with suppress(SdaError):
                early = question(Market(self.audience.model, data.sample_rows(QUICK_ROWS)), *given)
                if hasattr(early, "summary"):
                    return markdown(f"{waiting} So far, from a small sample: {early.summary()}")
        return waiting


@dataclass
class MarketSession:
    """The scenario on screen. A change that it cannot take raises, and leaves it as it is.

    Attributes:
        saved: The stored version that it was opened from, if any.
        picked: The name that is chosen in the list of saved scenarios.
        carried: The rules that came from What if, by the set that was edited.
    """

    opened: state.Opened
    audience: Audience
    scenario: Scenario
    saved: Scenario | None = None
    picked: str | None = None
    carried: dict[str | None, tuple[Rule, ...]] = field(default_factory=dict)

    @property
    def by(self) -> str | None:
        return self.scenario.by

    @property
    def unsaved(self) -> bool:
        return bool(self.scenario.rules) and self.scenario != self.saved

    @property
    def markets(self) -> Markets:
        return _markets(self.opened, self.audience.name, self.audience)

    @property
    def everyone(self) -> Market:
        """Rules are checked against it, so they stand whoever is chosen."""
        audience = _everyone(self.opened)
        return _markets(self.opened, audience.name, audience).whole

    @property
    def outcome(self) -> Outcome:
        return self.markets.ask(Market.simulate, self.scenario, self.by)

    @property
    def colours(self) -> dict[str, str]:
        return self.opened.colours(self.outcome.shares().index.tolist())

    def report_by(self, column: str | None) -> None:
        self._adopt(replace(self.scenario, by=column))

    def add(self, rule: Rule) -> None:
        self._adopt(replace(self.scenario, rules=(*self.scenario.rules, rule)))

    def drop(self, number: int) -> None:
        rules, undo = self.scenario.rules, self._way_back()
        self._adopt(replace(self.scenario, rules=rules[:number] + rules[number + 1 :]))
        tell(f"Removed: {rules[number]}.", undo)

    def carry(self, rules: tuple[Rule, ...], set_id: str | None, notes: Sequence[str]) -> None:
        """Add one set's edits to any unsaved rules, in place of that same set's earlier edits."""
        undo, now = self._way_back(), self.scenario
        if self.unsaved:
            others = tuple(rule for rule in now.rules if rule not in self.carried.get(set_id, ()))
            self._adopt(replace(now, rules=(*others, *rules)))
        else:
            others = ()
            self._adopt(replace(now, name="", rules=rules))
            self.saved, self.carried = None, {}
        self.carried = self.carried | {set_id: rules}
        place = f", after the {counted(len(others), 'rule')} that you had" if others else ""
        tell(" ".join([f"Your edits are now {counted(len(rules), 'rule')}{place}.", *notes]), undo)

    def open(self, scenario: Scenario) -> None:
        undo = self._way_back() if self.unsaved else None
        self._adopt(scenario)
        price = scenario.price and own_column(self.opened.model, scenario.price)
        self.saved, self.carried = scenario, {}
        set_price(self.opened, price)
        if undo:
            tell(f'"{scenario.name}" has taken the place of your unsaved rules.', undo)

    def save(self, name: str) -> None:
        named = replace(self.scenario, name=name.strip())
        Scenarios(state.workspace()).save(named, replacing=self.saved)
        self.scenario = self.saved = named
        self.picked = named.name

    def _adopt(self, scenario: Scenario) -> None:
        self.everyone.simulate(scenario)
        self.scenario = scenario

    def _way_back(self) -> Callable[[], None]:
        """To things as they are now. Rules that were added meanwhile can be had back in turn."""
        scenario, saved, carried = self.scenario, self.saved, self.carried

        def go_back() -> None:
            redo = self._way_back()
            self.scenario, self.saved, self.carried = scenario, saved, carried
            set_price(self.opened, scenario.price)
            tell("The rules are back as they were.", redo)

        return go_back


def market_session(opened: state.Opened, audience: Audience | None = None) -> MarketSession:
    sessions: dict[str, MarketSession] = st.session_state.setdefault("market", {})
    audience = audience or _everyone(opened)
    first = Scenario("", by=opened.natural_grouping)
    session = sessions.setdefault(opened.run.id, MarketSession(opened, audience, first))
    session.opened, session.audience = opened, audience
    return session


def _everyone(opened: state.Opened) -> Audience:
    return Audience(EVERYONE, opened.model, opened.data)


@st.cache_resource(max_entries=12, show_spinner=False, hash_funcs={state.Opened: id})
def _markets(opened: state.Opened, name: str, _audience: Audience) -> Markets:
    """The cache knows an audience by its name."""
    return Markets(opened, _audience)
