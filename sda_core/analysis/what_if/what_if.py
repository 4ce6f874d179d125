"""`WhatIf`: a draft, and what its edits do to the shares."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd
from scipy.optimize import brentq

from sda_core.analysis import edits, extrapolation
from sda_core.analysis.decoy import DecoyMap, map_of
from sda_core.analysis.inference.population import Population
from sda_core.analysis.inference.uncertainty import Uncertainty
from sda_core.analysis.scenarios.outcome import Outcome
from sda_core.analysis.scenarios.scenario import Scenario
from sda_core.analysis.scenarios.sentences import dearer_gains
from sda_core.analysis.what_if import sentences
from sda_core.analysis.what_if.draft import Draft
from sda_core.analysis.what_if.observed import Observations, Observed
from sda_core.analysis.what_if.split import Side, causes_of, split
from sda_core.analysis.what_if.stage import Stage
from sda_core.analysis.what_if.violations import VISIBLE, Violation, violations
from sda_core.choices.menus import Menus
from sda_core.choices.values.cells import Floats
from sda_core.errors import SdaError
from sda_core.model.choice_model import ChoiceModel, Choices
from sda_core.model.tensors import encode

NO_DIMENSION = 0
SWEEP_POINTS, SEARCH_POINTS = 61, 401


@dataclass(frozen=True, eq=False, repr=False)
class WhatIf(Draft):
    """Edit one set and see why its shares move.

    >>> edit = WhatIf.start(model, one_set).change("train", {"cost": 40}).remove("car")
    >>> edit.shares(), edit.parts(), edit.summary()
    """

    def __repr__(self) -> str:
        return f"<WhatIf: {self.summary()}>"

    def outcome(self, refits: Sequence[ChoiceModel] = ()) -> Outcome:
        """As for a market of this one set, in which every option is listed."""
        self._check_not_empty()
        if (key := tuple(refits)) not in self._outcomes:
            chooser = Population(Uncertainty.of(self.model, refits), None, self.current, np.ones(1))
            sets = self.original, self.current
            self._outcomes[key] = Outcome(chooser, *sets, Scenario(""), listed=self.names)
        return self._outcomes[key]

    def shares(self, model: ChoiceModel | None = None) -> pd.DataFrame:
        """By option: `before`, `after` and `change`, under this model or another.

        An absent option has a share of zero.
        """
        return self._shares.copy() if model is None else self.outcome().shares_under(model)

    def bands(self, refits: Sequence[ChoiceModel] = ()) -> pd.DataFrame:
        """`shares`, with `_low` and `_high` columns for the model's uncertainty.

        From `refits` or a logit's covariance they are 95% intervals. From an ensemble's members
        they show only how far those disagree.
        """
        if Uncertainty.of(self.model, refits).source is None:
            raise SdaError(
                f"{self.model.spec.title} has no members or covariance. Give it refits for bands."
            )
        return self.outcome(refits).shares()

    def stage(self, axes: Sequence[str] | None = None, names: Sequence[str] | None = None) -> Stage:
        """The edited set as the model sees it, on a plane of two amounts."""
        self._check_not_empty()
        return Stage(self.model, self.current, axes, names)

    def observed(self, choices: Choices) -> Observed | None:
        """What people chose from the edited set. None if these choices do not hold it."""
        return Observations(self.model, choices).of(self.current)

    @property
    def can_split(self) -> bool:
        """Only an aggregator has reference points and weights to tell apart."""
        return self.model.offers.causes

    def parts(self) -> pd.DataFrame:
        """By option: the causes of its change in share, which sum to that change."""
        return pd.DataFrame(self._split.sum(axis=2), self._everyone, self._causes)

    def parts_by_dimension(self, option: str) -> pd.DataFrame:
        """One option's causes, by dimension. Row 0 is for the rest, such as joining or leaving."""
        if option not in self._everyone:
            self._check_present(option)
        numbers = pd.Index([*range(1, self.model.dimensions + 1), NO_DIMENSION], name="dimension")
        return pd.DataFrame(self._split[self._everyone.get_loc(option)].T, numbers, self._causes)

    def contributions(self) -> pd.DataFrame:
        """What each dimension adds to each option's score, after the edits.

        "None of these" has no dimensions. If it is on offer, its score is in a row numbered 0.
        A model that has terms outside its dimensions gives each a row by name, that one included.
        """
        terms, is_none = self.model.terms(self.current), self.current.is_none
        numbers = pd.RangeIndex(1, self.model.dimensions + 1, name="dimension")
        table = pd.DataFrame(terms["contribution"].T * ~is_none, numbers, self.after.index)
        for name, term in zip(self.model.scorer.other_terms, terms["others"].T, strict=True):
            table.loc[name] = term
        if is_none.any() and not self.model.scorer.other_terms:
            table.loc[NO_DIMENSION] = terms["contribution"].sum(axis=1) * is_none
        return table

    def lead_option(self) -> str:
        """The edited option that moves most; failing that, whichever stayed and moves most."""
        stayed = self.before.index.intersection(self.after.index)
        groups = stayed.difference(self.untouched), stayed, self._everyone
        return str(self._shares["change"][next(filter(len, groups))].abs().idxmax())

    def violations(self, refits: Sequence[ChoiceModel] = ()) -> list[Violation]:
        """Each of IIA and regularity that the edit breaks by more than its error."""
        return list(violations(self, self._shares, self.outcome(refits)))

    def summary(self) -> str:
        parts = self.parts() if self.can_split else None
        return sentences.summary(self, self._shares, self.lead_option(), parts)

    def broken_rules(self, refits: Sequence[ChoiceModel] = ()) -> list[str]:
        return [sentences.violation(each) for each in self.violations(refits)]

    def cautions(self) -> list[str]:
        """Where the edited set goes beyond what the model saw, or a dearer option gains."""
        suspect = dearer_gains(self.outcome().perverse_cost)
        return extrapolation.cautions(self.model, self.current) + suspect

    def view_range(self, attribute: str, close: bool = False) -> tuple[float, float]:
        """An axis that shows this set, and the training range less any long tail.

        A `close` one keeps within a standard deviation of the starting set.
        """
        known = edits.amount_named(self.model, attribute)
        low, high = edits.usual_range(known)
        before, after = (
            self._values(self.original, attribute),
            self._values(self.current, attribute),
        )
        if close and len(before):
            low, high = max(low, before.min() - known.scale), min(high, before.max() + known.scale)
        ends = [low, high, *before, *after]
        return float(min(ends)), float(max(ends))

    def sweep(
        self,
        option: str,
        attribute: str,
        values: Sequence[float] | Floats | None = None,
        price: str | None = None,
    ) -> pd.DataFrame:
        """Every `option`'s `share` at each `value` of one option's attribute.

        Values span `view_range` by default. With a `price`, there is `revenue` per choice. A
        value is `beyond` if it makes the option unlike any that the model saw.
        """
        self._check_present(option)
        span = self.view_range(attribute)
        grid = np.linspace(*span, SWEEP_POINTS) if values is None else np.asarray(values, float)
        copies = self.current.repeated(len(grid))
        value = grid[copies.set_of_row]
        swept = edits.with_values(self.model, copies, attribute, copies.named(option), value)
        share = edits.shares(self.model, swept)
        result = pd.DataFrame({"value": value, "option": swept.option, "share": share})
        if price is not None:
            result["revenue"] = share * edits.takings(self.model, swept, price)
        unseen = extrapolation.unseen_options(self.model, swept) & swept.named(option)
        return result.assign(beyond=(swept.per_set(unseen) > 0)[swept.set_of_row])

    def sweep_cautions(self, sweep: pd.DataFrame, option: str, attribute: str) -> list[str]:
        """What a reader of that sweep should be told: an unseen set size, or a cost that helps."""
        rises = sweep["share"][sweep["option"] == option].diff().clip(lower=0).sum()
        is_perverse = edits.is_a_cost(self.model, attribute) and rises > VISIBLE
        size = extrapolation.unseen_size(self.model, self.current)
        return ([size] if size else []) + dearer_gains(attribute if is_perverse else None)

    def reach(self, option: str, attribute: str, share: float) -> float | None:
        """The nearest value of an attribute that gives an option this share.

        None if no value within the training range does.
        """
        if not 0 < share < 1:
            raise SdaError("A target share must lie between 0% and 100%.")
        self._check_present(option)
        known = edits.amount_named(self.model, attribute)
        values = self.model.encoding.values(self.current, attribute).fillna(known.mean)
        now = float(values[self.current.named(option)].iloc[0])

        def gaps(values: Sequence[float] | Floats) -> Floats:
            swept = self.sweep(option, attribute, values)
            return swept["share"][swept["option"] == option].to_numpy() - share

        grid = np.unique([*np.linspace(known.low, known.high, SEARCH_POINTS), *known.knots])
        sides = np.sign(gaps(grid))
        crossings = np.flatnonzero(sides[:-1] != sides[1:])
        roots = [brentq(lambda value: gaps([value])[0], grid[i], grid[i + 1]) for i in crossings]
        return min(roots, key=lambda root: abs(root - now), default=None)

    def decoy_map(self, target: str, rival: str, x: str, y: str) -> DecoyMap:
        """What one more option, placed anywhere on two attributes, does to the edited set."""
        return map_of(self.model, self.current, x, y, target, rival)

    def _check_not_empty(self) -> None:
        if not self.options:
            raise SdaError("The set is empty. Add an option to see its share.")

    @cached_property
    def _outcomes(self) -> dict[tuple[ChoiceModel, ...], Outcome]:
        return {}

    @cached_property
    def _shares(self) -> pd.DataFrame:
        return self.outcome().shares_under(self.model)

    @property
    def _everyone(self) -> pd.Index:
        return self.outcome().groups.names

    @property
    def _causes(self) -> list[str]:
        return list(causes_of(self.model.scorer))

    @cached_property
    def _split(self) -> Floats:
        if not self.can_split:
            raise SdaError(
                f"{self.model.spec.title} is not an aggregator, so its changes cannot be split."
            )
        before, after = self._side(self.original), self._side(self.current)
        is_none = np.asarray(self._everyone == self.model.roles.none)
        return split(self.model.scorer, before, after, is_none)

    def _side(self, menus: Menus) -> Side:
        # An empty set has no references or weights to move from, so it borrows the later ones.
        batch = encode(menus or self.current, self.model.encoding)
        places = self.outcome().groups.codes(menus)
        return Side.of(self.model.scorer, batch, places, len(self._everyone))

    def _values(self, menus: Menus, attribute: str) -> pd.Series:
        return self.model.encoding.values(menus, attribute)[~menus.is_none].dropna()
