"""Whether a model beats chance, and a plain logit, on people that it has not seen."""

from dataclasses import dataclass
from typing import Literal, Self

import numpy as np
from scipy.special import stdtrit

from sda_core.choices.data import ChoiceData
from sda_core.choices.values.cells import Floats
from sda_core.model.clusters import clustered_covariance
from sda_core.wording import counted

# In log-loss. Less is not worth a remark, however sure it is.
SMALLEST_CLAIM = 0.003
Standing = Literal["better", "level", "unclear", "worse"]
_AGAINST = {
    "better": "beats {}",
    "level": "is level with {}",
    "unclear": "cannot be told from {}",
    "worse": "is worse than {}",
}


@dataclass(frozen=True)
class Gain:
    """A fall in held-out log-loss, with its 95% interval."""

    mean: float
    low: float
    high: float

    @classmethod
    def of(cls, data: ChoiceData, by_set: Floats) -> Self:
        """The weighted mean, with each person as one observation. It takes two of them."""
        total, people = data.weights.sum(), float(data.people)
        mean = data.weights @ by_set / total
        residual = (by_set - mean) / total
        influence = np.bincount(data.person_of_set, data.weights * residual).astype(float)
        if data.roles.person is None and people == len(data) and not data.is_counted:
            # A set of frequency 2 is the choices of two people.
            influence = np.sqrt(data.frequencies) * data.survey_weights * residual
            people = max(data.frequencies.sum(), people)
        return cls.around(float(mean), influence, people)

    @classmethod
    def around(cls, mean: float, influence: Floats, people: float) -> Self:
        """`influence` says how far each person's choices move the mean."""
        error = np.sqrt(clustered_covariance(influence[:, None], people).item())
        margin = float(stdtrit(people - 1, 0.975) * error)
        return cls(mean, mean - margin, mean + margin)

    def exceeds(self, least: float) -> bool:
        return self.low > 0 and self.mean >= least

    @property
    def standing(self) -> Standing:
        is_sure = self.low > 0 or self.high < 0
        if is_sure and abs(self.mean) >= SMALLEST_CLAIM:
            return "better" if self.mean > 0 else "worse"
        return "level" if is_sure or max(-self.low, self.high) < SMALLEST_CLAIM else "unclear"


@dataclass(frozen=True)
class HeldOut:
    """Gains on so many held-out `sets`. `over_logit` is None for the plain logit itself.

    `learnable` says whether a logit beats chance on all the sets that there were to test it on.
    """

    sets: int
    over_chance: Gain
    over_logit: Gain | None
    learnable: bool

    @property
    def behind_the_logit(self) -> bool:
        return self.over_logit is not None and self.over_logit.standing == "worse"

    @property
    def is_poor(self) -> bool:
        return self.no_better_than_chance or self.behind_the_logit

    @property
    def no_better_than_chance(self) -> bool:
        """A few held-out sets may show nothing, though a logit that is no better shows plenty."""
        vouched_for = self.learnable and not self.behind_the_logit and self.over_chance.mean > 1e-9
        return self.over_chance.standing != "better" and not vouched_for

    def sentence(self) -> str:
        start = f"On {counted(self.sets, 'held-out set')} it"
        if self.no_better_than_chance:
            return f"{start} does no better than chance, so nothing should be read into it."
        claims = [_AGAINST[self.over_chance.standing].format("chance")]
        if self.over_logit is not None:
            claims.append(_AGAINST[self.over_logit.standing].format("a plain logit"))
        return f"{start} {', and '.join(claims)}."
