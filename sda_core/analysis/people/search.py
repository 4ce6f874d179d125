"""How many segments there are. Held-out people decide.

The rival to beat is one crowd, with normal or log-normal tastes, whichever predicts better: a
mixture would otherwise win by imitating a long tail.
"""

import math
import statistics
from dataclasses import dataclass

import torch
from torch import Tensor

from sda_core.analysis.people.answers import Answers
from sda_core.analysis.people.mixture import fit_mixture

FOLDS, MOST_SEGMENTS = 5, 6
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


def search(answers: Answers, other_shapes: list[Answers]) -> tuple[int, list[Trial]]:
    """The best number of segments, where 1 is one crowd; and each number that was tried."""
    weight = (answers.weight / answers.weight.sum()).double()
    crowds = [_held_out(own, 1)[0] for own in (answers, *other_shapes)]
    rival = max(crowds, key=lambda own: float(weight @ own))
    trials = [Trial(1, 0.0, 0.0)]
    best, of_best = trials[0], crowds[0]
    for segments in range(2, MOST_SEGMENTS + 1):
        scores, smallest = _held_out(answers, segments)
        trials.append(Trial(segments, *_mean(scores - rival, weight)))
        gain, error = _mean(scores - of_best, weight)
        if gain > max(error, LEAST_GAIN / len(answers)) and smallest >= SMALLEST_SEGMENT:
            best, of_best = trials[-1], scores
        elif segments - best.segments >= PATIENCE:
            break
    return best.segments if best.gain > NEEDED * best.error else 1, trials


def _held_out(answers: Answers, segments: int) -> tuple[Tensor, float]:
    """Each person's log-likelihood under a fit without them; and the fits' usual smallest size."""
    fold = torch.randperm(len(answers), generator=torch.Generator().manual_seed(0)) % FOLDS
    scores, smallest = torch.zeros(len(answers), dtype=torch.float64), []
    for held in (fold == number for number in range(FOLDS)):
        mixture = fit_mixture(answers.take(~held), segments)
        scores[held] = mixture.posterior(answers.take(held))[0]
        smallest.append(float(mixture.sizes.min()))
    return scores, statistics.median(smallest)


def _mean(by_person: Tensor, weight: Tensor) -> tuple[float, float]:
    """With its standard error. The weights sum to one."""
    mean = float(weight @ by_person)
    return mean, math.sqrt(float((weight * (by_person - mean)).square().sum()))
