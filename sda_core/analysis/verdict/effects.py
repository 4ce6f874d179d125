"""Attraction, compromise and similarity in the data, beside what two models make of them."""

from dataclasses import dataclass, replace
from itertools import combinations

import numpy as np
import pandas as pd

from sda_core.analysis.verdict.controls import Control, control
from sda_core.analysis.verdict.triples import directed, rows_in_sets_of, targets_and_rivals
from sda_core.choices.cleaning.features import without
from sda_core.choices.data import ChoiceData
from sda_core.choices.layouts.counts import by_pick
from sda_core.choices.values import cells
from sda_core.choices.values.cells import Flags, Floats, Ints
from sda_core.model.choice_model import ChoiceModel, Choices
from sda_core.model.held_out import Gain
from sda_core.training.fit import fit_baseline
from sda_core.wording import by_numbers

FEWEST_SETS, MOST_ROWS = 30, 300_000


@dataclass(frozen=True)
class ClassicEffect:
    """The target's share of the choices that went to it or to its rival, in so many `sets`.

    `excess` is the observed share less the plain logit's. The logit is fitted to these sets too,
    and can take up part of an effect, so a `control` is the better yardstick.
    """

    name: str
    sets: int
    observed: Gain
    fitted: float
    logit: float
    excess: Gain
    control: Control | None
    condition: str | None = None

    @property
    def label(self) -> str:
        return self.name if self.condition is None else f"{self.name}: {self.condition}"

    @property
    def is_missed(self) -> bool:
        """Over all conditions the data shows it, and the fitted model falls clearly short."""
        return self.condition is None and self.size.low > 0 and self.fitted < self.observed.low

    @property
    def size(self) -> Gain:
        return self.control.lift if self.control else self.excess

    def row(self) -> dict[str, float]:
        row = {
            "sets": self.sets,
            "observed": self.observed.mean,
            "low": max(self.observed.low, 0),
            "high": min(self.observed.high, 1),
            "fitted": self.fitted,
            "logit": self.logit,
            "excess": self.excess.mean,
            "excess_low": self.excess.low,
            "excess_high": self.excess.high,
        }
        if self.control:
            lift = self.control.lift
            row |= {"alone": self.control.share, "lift": lift.mean}
            row |= {"lift_low": lift.low, "lift_high": lift.high}
        return row


@dataclass(frozen=True)
class Difference:
    """The target's observed `share` in a `condition`, less that in the one that it is `versus`."""

    name: str
    condition: str
    versus: str
    share: Gain


def classic_effects(
    data: ChoiceData, model: ChoiceModel, roles: str | None = None
) -> tuple[tuple[ClassicEffect, ...], tuple[Difference, ...]]:
    """Each overall and then by condition, where there are enough sets from more than one person."""
    data = data.first_choices().sample_rows(MOST_ROWS)
    decided = {
        name: pairs[data.picks[pairs].any(axis=1)]
        for name, pairs in targets_and_rivals(data, roles).items()
    }
    enough = {name: pairs for name, pairs in decided.items() if _are_enough(data, pairs)}
    if not enough:
        return (), ()
    fitted, logit = (np.exp(own.log_probability(data)) for own in (model, fit_baseline(data)))
    effects, differences = list[ClassicEffect](), list[Difference]()
    for name, pairs in enough.items():
        effects.append(_measured(name, data, pairs, fitted, logit))
        by_level = _by_condition(data, pairs)
        for level, (rows, its_pairs) in by_level.items():
            effect = _measured(name, data, its_pairs, fitted, logit, rows)
            effects.append(replace(effect, condition=level))
        for first, second in combinations(by_level, 2):
            share = _difference(data, by_level[second][1], by_level[first][1])
            differences.append(Difference(name, second, first, share))
    return tuple(effects), tuple(differences)


def missed_effects(model: ChoiceModel, choices: Choices) -> list[ClassicEffect]:
    """The classic effects that these choices show, and that the model does not reproduce."""
    data = by_pick(model.read(choices))
    if data.roles.chosen is None:
        return []
    if model.spec.labels_stand_in:
        data = data.with_roles(without(data.roles, [data.roles.item]))
    return [effect for effect in classic_effects(data, model)[0] if effect.is_missed]


def needs_directions(data: ChoiceData) -> bool:
    """Whether the effects might be measured, if only it were known which way is better."""
    amounts = [name for name in data.roles.features if name not in data.roles.categories]
    return len(directed(data)) < 2 <= len(amounts) and len(rows_in_sets_of(data, 3)) >= FEWEST_SETS


def _are_enough(data: ChoiceData, pairs: Ints) -> bool:
    people = data.person_of_set[data.set_of_row[pairs[:, 0]]]
    return len(pairs) >= FEWEST_SETS and bool(np.ptp(people))


def _by_condition(data: ChoiceData, pairs: Ints) -> dict[str, tuple[Flags, Ints]]:
    """By level: its rows, and its pairs. Empty unless two levels have enough of them."""
    if data.roles.condition is None:
        return {}
    codes, levels = cells.levels(data.table[data.roles.condition])
    by_level = {
        level: (codes == code, pairs[codes[pairs[:, 0]] == code])
        for code, level in sorted(enumerate(levels), key=lambda each: by_numbers(each[1]))
    }
    by_level = {level: each for level, each in by_level.items() if _are_enough(data, each[1])}
    return by_level if len(by_level) > 1 else {}


def _difference(data: ChoiceData, pairs: Ints, versus: Ints) -> Gain:
    """A person who is in both conditions is one observation, as in a paired test."""
    difference, influences, people = 0.0, [], []
    for sign, rows in ((1, pairs), (-1, versus)):
        sets = data.set_of_row[rows[:, 0]]
        won = data.picks[rows[:, 0]] / data.picks[rows].sum(axis=1)
        weights = data.weights[sets] / data.weights[sets].sum()
        difference += sign * float(weights @ won)
        influences.append(sign * weights * (won - weights @ won))
        people.append(data.person_of_set[sets])
    by_person = pd.Series(np.concatenate(influences)).groupby(np.concatenate(people)).sum()
    return Gain.around(difference, by_person.to_numpy(), len(by_person))


def _measured(
    name: str,
    data: ChoiceData,
    pairs: Ints,
    fitted: Floats,
    logit: Floats,
    controls: Flags | None = None,
) -> ClassicEffect:
    own = data.select(np.isin(np.arange(len(data)), data.set_of_row[pairs[:, 0]]))

    def share(by_row: Floats) -> Floats:
        return np.asarray(by_row[pairs[:, 0]] / by_row[pairs].sum(axis=1))

    return ClassicEffect(
        name,
        sets=len(pairs),
        observed=Gain.of(own, share(data.picks)),
        fitted=float(np.average(share(fitted), weights=own.weights)),
        logit=float(np.average(share(logit), weights=own.weights)),
        excess=Gain.of(own, share(data.picks) - share(logit)),
        control=control(data, pairs, FEWEST_SETS, controls),
    )
