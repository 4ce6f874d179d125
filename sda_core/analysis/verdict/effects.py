"""Attraction, compromise and similarity in the data, beside what two models make of them."""

from dataclasses import dataclass

import numpy as np

from sda_core.analysis.verdict.controls import Control, control
from sda_core.analysis.verdict.triples import directed, rows_in_sets_of, targets_and_rivals
from sda_core.choices.data import ChoiceData
from sda_core.choices.values.cells import Floats, Ints
from sda_core.model.choice_model import ChoiceModel
from sda_core.model.held_out import Gain
from sda_core.training.fit import fit_baseline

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


def classic_effects(data: ChoiceData, model: ChoiceModel) -> tuple[ClassicEffect, ...]:
    """Those for which the data has enough sets, from more than one person."""
    data = data.first_choices().sample_rows(MOST_ROWS)
    decided = {
        name: pairs[data.picks[pairs].any(axis=1)]
        for name, pairs in targets_and_rivals(data).items()
    }
    enough = {
        name: pairs
        for name, pairs in decided.items()
        if len(pairs) >= FEWEST_SETS and np.ptp(data.person_of_set[data.set_of_row[pairs[:, 0]]])
    }
    if not enough:
        return ()
    fitted, logit = (np.exp(own.log_probability(data)) for own in (model, fit_baseline(data)))
    return tuple(_measured(name, data, pairs, fitted, logit) for name, pairs in enough.items())


def needs_directions(data: ChoiceData) -> bool:
    """Whether the effects might be measured, if only it were known which way is better."""
    amounts = [name for name in data.roles.features if name not in data.roles.categories]
    return len(directed(data)) < 2 <= len(amounts) and len(rows_in_sets_of(data, 3)) >= FEWEST_SETS


def _measured(
    name: str, data: ChoiceData, pairs: Ints, fitted: Floats, logit: Floats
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
        control=control(data, pairs, FEWEST_SETS),
    )
