"""A shelf's shares many times over, from which the interval of any figure is read.

The first replicate is the shares themselves. The next reweigh the people. The rest swap the model
for each of those that the same data could have given. The two margins are added in squares.
"""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from scipy.special import softmax

from sda_core.analysis.shelf.choosers import Choosers
from sda_core.analysis.shelf.simulator import LineUps, Simulator
from sda_core.analysis.uncertainty import Estimate, Uncertainty
from sda_core.choices.values.cells import Floats
from sda_core.errors import caution, collecting_cautions
from sda_core.model.choice_model import ChoiceModel

NO_INTERVALS = "There are no intervals, since this model's uncertainty takes refits to find."


@dataclass(frozen=True, eq=False)
class Spread:
    choosers: Choosers
    refits: tuple[ChoiceModel, ...]

    @cached_property
    def uncertainty(self) -> Uncertainty:
        """Known people's tastes would be learned afresh under other estimates, which takes long.

        So the other models know nobody, and show how far the population's figure could move.
        """
        model = self.choosers.model
        forgetful = replace(model, encoding=replace(model.encoding, people=()))
        return Uncertainty.for_shares(forgetful, self.refits)

    @property
    def covers(self) -> str:
        if self.uncertainty.source is None:
            return NO_INTERVALS
        if not self.uncertainty.is_95_percent:
            return (
                "Ranges show how far the ensemble's members disagree. Members share most of their"
                " data, so these are not 95% intervals. Refits give those."
            )
        return (
            "Intervals are 95%. They allow for the sample of people and for the model's estimates,"
            " but not for the choice of model."
        )

    @cached_property
    def weights(self) -> Floats:
        return self.choosers.resampled()

    def replicates(self, line_ups: LineUps) -> Floats:
        """[replicates, line-ups, places]"""
        own = Simulator(self.choosers.model, self.choosers).weighed(line_ups, self.weights)
        return np.concatenate([own, self.under_others(line_ups)])

    def by_segment(self, line_ups: LineUps, column: str) -> dict[str, Floats]:
        """The `replicates` among those with each value or band of a column."""
        segments = self.choosers.segments(column)
        weights = np.array([self.choosers.resampled(sets) for sets in segments.values()])
        own = Simulator(self.choosers.model, self.choosers).weighed(line_ups, np.vstack([*weights]))
        with collecting_cautions():
            found = [
                Simulator(other, self.choosers).weighed(line_ups, weights[:, 0])
                for other in self.uncertainty.others
            ]
        others = self._whole_steps(np.reshape(found, (len(found), len(segments), *own.shape[1:])))
        return {
            name: np.concatenate([resampled, others[:, number]])
            for number, (name, resampled) in enumerate(
                zip(segments, np.split(own, len(segments)), strict=True)
            )
        }

    def under_others(self, line_ups: LineUps) -> Floats:
        """[other models, line-ups, places]"""
        # A refit saw half of the data, so it would warn of levels that the model knows.
        with collecting_cautions():
            found = [simulator.shares(line_ups) for simulator in self._others]
        count, places = line_ups.rows.shape
        places += self.choosers.model.encoding.has_none
        return self._whole_steps(np.reshape(found, (len(found), count, places)))

    def estimate(self, figures: Floats) -> Estimate:
        """From any figure of the replicates, [replicates, ...]."""
        if not self.uncertainty.others:
            caution(NO_INTERVALS)
        resampled, by_model = np.split(figures[1:], [len(self.weights) - 1])
        of_model = replace(self.uncertainty, step=1.0).margin(by_model)
        return Estimate(figures[0], np.hypot(self.choosers.margin(resampled), of_model))

    @cached_property
    def _others(self) -> list[Simulator]:
        return [Simulator(other, self.choosers, quick=True) for other in self.uncertainty.others]

    def _whole_steps(self, shares: Floats) -> Floats:
        """Short steps are scaled up in log-odds, so that shares stay shares."""
        if (step := self.uncertainty.step) == 1:
            return shares
        logs = np.log(shares.clip(min=1e-300))
        middle = logs.mean(axis=0)
        return np.where(shares > 0, softmax(middle + (logs - middle) / step, axis=-1), 0.0)
