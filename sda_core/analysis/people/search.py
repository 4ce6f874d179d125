"""How many segments there are. Each person is predicted by a fit that leaves them out.

The rival to beat is one crowd, with normal or log-normal tastes, whichever predicts better: a
mixture would otherwise win by imitating a long tail.
"""

import math
from dataclasses import dataclass, field

import torch
from torch import Tensor

from sda_core.analysis.people.answers import MORE_DRAWS, Answers, other_shapes
from sda_core.analysis.people.mixture import Mixture, errors, fit_mixture, left_out
from sda_core.scoring.batch import Batch
from sda_core.scoring.personal.scorer import Personal

MOST_SEGMENTS = 6
# The mixture is fitted to a random sample of so many. Everyone is then placed.
MOST_PEOPLE, ROWS_AT_ONCE = 1_500, 20_000
# Segments must beat one crowd by so many standard errors.
NEEDED = 2.0
# More must beat fewer by one standard error, and by this much in everyone's log-likelihood.
LEAST_GAIN = 5.0
SMALLEST_SEGMENT = 0.05
# The search ends once so many numbers in a row have failed.
PATIENCE = 2


@dataclass(frozen=True)
class Trial:
    """`gain` over one crowd is in log-likelihood per held-out person."""

    segments: int
    gain: float
    error: float

    @property
    def is_clear(self) -> bool:
        return self.gain > NEEDED * self.error


@dataclass(frozen=True)
class SegmentFit:
    """What the search found, as a run stores it. Without segments, it has only the `trials`.

    Attributes:
        sizes, means, covariance: The `Mixture`.
        error: As `errors` gives it.
        chances: [people, segments], in the order in which the data first names them.
    """

    trials: list[Trial]
    sizes: list[float] = field(default_factory=list)
    means: list[list[float]] = field(default_factory=list)
    covariance: list[list[float]] = field(default_factory=list)
    error: list[list[float]] = field(default_factory=list)
    chances: list[list[float]] = field(default_factory=list)
    version: int = 1


def fit_segments(scorer: Personal, batch: Batch) -> SegmentFit:
    """`batch.person` numbers people from zero."""
    everyone = torch.arange(int(batch.person.max()) + 1)
    drawn = torch.randperm(len(everyone), generator=torch.Generator().manual_seed(0))
    sample = batch.of_people(drawn[:MOST_PEOPLE].sort().values)
    mixture, trials = _search(scorer, sample)
    if len(mixture) == 1:
        return SegmentFit(trials)
    answers = Answers.of(scorer, sample, count=MORE_DRAWS)
    mixture, parts = fit_mixture(answers, len(mixture)), iter([answers])
    if len(everyone) > MOST_PEOPLE:
        pieces = batch.by_people(everyone, ROWS_AT_ONCE)
        parts = (Answers.of(scorer, piece, count=MORE_DRAWS) for _, piece in pieces)
    chances = torch.cat([mixture.membership(part) for part in parts])
    return SegmentFit(
        trials,
        mixture.sizes.tolist(),
        mixture.means.tolist(),
        mixture.covariance.tolist(),
        errors(answers, mixture).tolist(),
        chances.round(decimals=6).tolist(),
    )


def _search(scorer: Personal, batch: Batch) -> tuple[Mixture, list[Trial]]:
    """The best mixture, which may be one crowd; and each number of segments that was tried."""
    answers = Answers.of(scorer, batch)
    weight, crowd = (answers.weight / answers.weight.sum()).double(), fit_mixture(answers, 1)
    best, number, scores = crowd, 1, {1: left_out(answers, crowd)}
    for count in range(2, MOST_SEGMENTS + 1):
        mixture = fit_mixture(answers, count)
        scores[count] = left_out(answers, mixture)
        gain, error = _mean(scores[count] - scores[number], weight)
        if gain > max(error, LEAST_GAIN / len(answers)) and mixture.sizes.min() >= SMALLEST_SEGMENT:
            best, number = mixture, count
        elif count - number >= PATIENCE:
            break

    def against(rival: Tensor) -> list[Trial]:
        gains = (Trial(n, *_mean(scores[n] - rival, weight)) for n in scores if n > 1)
        return [Trial(1, 0.0, 0.0), *gains]

    rival = scores[1]
    for tastes in other_shapes(scorer):
        # A better crowd could only take away gains, so it is needed only while one is clear.
        if any(trial.is_clear for trial in against(rival)):
            reshaped = Answers.of(scorer, batch, tastes)
            other = left_out(reshaped, fit_mixture(reshaped, 1))
            rival = other if weight @ other > weight @ rival else rival
    trials = against(rival)
    return best if trials[number - 1].is_clear else crowd, trials


def _mean(by_person: Tensor, weight: Tensor) -> tuple[float, float]:
    """With its standard error. The weights sum to one."""
    mean = float(weight @ by_person)
    return mean, math.sqrt(float((weight * (by_person - mean)).square().sum()))
