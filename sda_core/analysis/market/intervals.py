"""95% intervals: from resampled people and, given refits or members, from the model too."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np
from scipy.special import ndtri, stdtrit

from sda_core.choices.data import ChoiceData
from sda_core.choices.values.cells import Floats
from sda_core.errors import collecting_cautions
from sda_core.model.choice_model import ChoiceModel

RESAMPLES = 100
UPPER = 0.975
# From what happens in each set, and the weights of the sets, to the figures to report.
Figures = Callable[[Floats, Floats], Floats]


@dataclass(frozen=True)
class Estimate:
    value: Floats
    margin: Floats

    def columns(self, name: str, index: int | tuple[int, ...] = ()) -> dict[str, Floats]:
        value, margin = self.value[index].ravel(), self.margin[index].ravel()
        return {name: value, f"{name}_low": value - margin, f"{name}_high": value + margin}


@dataclass(frozen=True)
class Uncertainty:
    data: ChoiceData
    model: ChoiceModel
    refits: Sequence[ChoiceModel]

    @property
    def covers(self) -> str:
        unit = "people" if self.data.roles.person else "sets"
        if self.refits:
            return (
                f"Intervals are 95%. They cover both resampled {unit} and model uncertainty, from"
                f" {len(self.refits)} refits, but not the choice of model."
            )
        if self.model.members:
            return (
                f"Intervals cover resampled {unit}, and how far the ensemble's members disagree."
                " Members share most of their data, so these fall short of 95%. Refits are sterner."
            )
        return (
            f"Intervals are 95%. They cover resampled {unit} only, and take the fitted model as"
            " exact, so they are too narrow."
        )

    def estimate(self, by_set: Callable[[ChoiceModel], Floats], figures: Figures) -> Estimate:
        """`figures(by_set(model), weights of the sets)`, and how far it might be out.

        The two margins are added in squares.
        """
        data, random = self.data, np.random.default_rng(0)
        outcomes = by_set(self.model)
        # The Bayesian bootstrap never leaves a small segment empty.
        resampled = [
            figures(
                outcomes, data.weights * random.exponential(size=data.people)[data.person_of_set]
            )
            for _ in range(RESAMPLES)
        ]
        margin = ndtri(UPPER) * np.std(resampled, axis=0, ddof=1)
        if others := self.refits or self.model.members:
            with collecting_cautions():
                theirs = [figures(by_set(other), data.weights) for other in others]
            margin = np.hypot(margin, disagreement(theirs))
        return Estimate(figures(outcomes, data.weights), margin)


def disagreement(figures: Sequence[Floats]) -> Floats:
    """A 95% margin from the spread of a few models' figures, by Student's t."""
    margin: Floats = stdtrit(len(figures) - 1, UPPER) * np.std(figures, axis=0, ddof=1)
    return margin


def weighted_mean(by_set: Floats, weights: Floats) -> Floats:
    mean: Floats = np.tensordot(weights / weights.sum(), by_set, axes=1)
    return mean
