"""`Segments`: kinds of people, where held-out people show that one crowd will not do."""

from dataclasses import asdict, dataclass
from functools import cached_property, partial
from typing import Self

import numpy as np
import pandas as pd
import torch
from scipy.special import ndtri
from torch import Tensor

from sda_core.analysis.dimensions.draws import Draws
from sda_core.analysis.people.answers import MORE_DRAWS, Answers, other_shapes
from sda_core.analysis.people.describe import describe
from sda_core.analysis.people.mixture import Mixture, errors, fit_mixture
from sda_core.analysis.people.search import NEEDED, SMALLEST_SEGMENT, Trial, search
from sda_core.analysis.people.steps import Steps
from sda_core.choices.values.cells import Floats
from sda_core.errors import SdaError
from sda_core.model.people import choosers_of
from sda_core.scoring.batch import Batch
from sda_core.scoring.personal.population import Population
from sda_core.scoring.scorer import Scorer
from sda_core.wording import counted, joined, no_such

# The mixture is fitted to a random sample of so many. Everyone is then placed.
MOST_PEOPLE = 1_500
ROWS_AT_ONCE, DRAWS, CHOOSERS = 20_000, 1_000, 200
BOUNDS = (0.025, 0.975)


@dataclass(frozen=True)
class _Found:
    """`error` is as `errors` gives it, `chances` is [people, segments], and `weight` [people].

    `choosers` has the attributes of some people, over whom a segment's worths are averaged.
    """

    steps: Steps
    mixture: Mixture
    error: Tensor
    chances: Tensor
    weight: Tensor
    choosers: Tensor

    def worths(self, means: Tensor, scorer: Scorer | None = None) -> Floats:
        """[..., segments, steps], from [..., segments, tastes]."""
        tastes = self.steps.scorer.tastes
        assert tastes is not None
        columns = self.steps.columns(self.choosers, scorer).mean(dim=0)
        worths: Floats = (columns @ tastes(means.mT)).mT.numpy()
        return worths

    @cached_property
    def curve_errors(self) -> Floats:
        """[draws, segments, steps]: the error of the model's curves, which segments share."""
        found = Draws(self.steps.model).figures(partial(self.worths, self.mixture.means))
        normal = np.random.default_rng(1).normal(size=(DRAWS, 1, 1))
        normal[0] = 0
        errors: Floats = normal * found.margin / ndtri(BOUNDS[1])
        return errors


@dataclass(frozen=True, eq=False, repr=False)
class Segments:
    """Largest first. There may be none, and then `summary` says why."""

    people: pd.Index
    why_none: str = ""
    _trials: tuple[Trial, ...] = ()
    _found: _Found | None = None

    @classmethod
    def among(cls, people: pd.Index, weight: Tensor, steps: Steps, batch: Batch) -> Self:
        """`batch.person` gives places among the `people`."""
        scorer, everyone = steps.scorer, torch.arange(len(people))
        drawn = torch.randperm(len(people), generator=torch.Generator().manual_seed(0))
        _, sample = next(batch.by_people(drawn[:MOST_PEOPLE].sort().values, len(batch.x) + 1))
        rivals = [Answers.of(scorer, sample, tastes) for tastes in other_shapes(scorer)]
        count, trials = search(Answers.of(scorer, sample), rivals)
        if count == 1:
            return cls(people, _one_crowd(steps, trials), tuple(trials))
        answers = Answers.of(scorer, sample, count=MORE_DRAWS)
        mixture, parts = fit_mixture(answers, count), iter([answers])
        if len(people) > MOST_PEOPLE:
            pieces = batch.by_people(everyone, ROWS_AT_ONCE)
            parts = (Answers.of(scorer, piece, count=MORE_DRAWS) for _, piece in pieces)
        chances = torch.cat([mixture.membership(part) for part in parts])
        choosers = choosers_of(batch)[drawn[:CHOOSERS]]
        found = _Found(steps, mixture, errors(answers, mixture), chances, weight, choosers)
        return cls(people, "", tuple(trials), found)

    def __len__(self) -> int:
        return len(self._found.mixture) if self._found else 0

    def __repr__(self) -> str:
        return f"<Segments: {self.summary()}>"

    @property
    def names(self) -> list[str]:
        return [f"{number}. {name}" for number, (name, _) in enumerate(self._words, 1)]

    def summary(self) -> str:
        if (found := self._found) is None:
            return self.why_none
        sizes = found.mixture.sizes.tolist()
        each = (f"{n} ({size:.0%})" for (n, _), size in zip(self._words, sizes, strict=True))
        placed = found.weight @ found.chances.amax(dim=1) / found.weight.sum()
        return (
            f"{counted(len(self), 'segment')} predict held-out people clearly better than one"
            f" crowd does: {joined(each)}. By the model's own reckoning, about {placed:.0%} of"
            f" people are placed in the right one.{_beyond_attributes(found.steps)}"
        )

    def table(self) -> pd.DataFrame:
        """By segment: `size` with its 95% interval, the people `placed` in it, a `description`."""
        sizes = self._draws[0]
        low, high = np.quantile(sizes, BOUNDS, axis=0)
        columns = {
            "size": sizes[0],
            "size_low": low,
            "size_high": high,
            "placed": self.placed().value_counts().reindex(self.names, fill_value=0).to_numpy(),
            "description": [sentence for _, sentence in self._words],
        }
        return pd.DataFrame(columns, pd.Index(self.names, name="segment"))

    def tastes(self) -> pd.DataFrame:
        """By segment and step: its `worth` in log-odds to a typical member, with a 95% interval."""
        worths = self._draws[1] + (self._found.curve_errors if self._found else 0)
        steps = self._found.steps.index.tolist() if self._found else []
        low, high = np.quantile(worths, BOUNDS, axis=0)
        columns = {"worth": worths[0].ravel(), "worth_low": low.ravel(), "worth_high": high.ravel()}
        index = pd.MultiIndex.from_product([self.names, steps], names=["segment", "step"])
        return pd.DataFrame(columns, index)

    def membership(self) -> pd.DataFrame:
        """A row per person and a column per segment: the chance that they belong to it."""
        chances = self._found.chances.numpy() if self._found else None
        return pd.DataFrame(chances, self.people, self.names, copy=True)

    def placed(self) -> pd.Series:
        """Each person's likeliest segment. Empty if there are no segments."""
        if not len(self):
            return pd.Series(index=self.people[:0], name="segment", dtype="str")
        return self.membership().idxmax(axis=1).rename("segment")

    def trials(self) -> pd.DataFrame:
        """By number of segments: its `gain` over one crowd, and the standard `error` of that.

        They are in log-likelihood per held-out person.
        """
        rows = map(asdict, self._trials)
        return pd.DataFrame(rows, columns=["segments", "gain", "error"]).set_index("segments")

    def own_tastes(self, name: str) -> tuple[Population, Tensor]:
        """One segment's tastes, and the covariance of the estimate of their mean."""
        if self._found is None:
            raise SdaError(self.why_none)
        if name not in self.names:
            raise SdaError(no_such("segment", name, self.names))
        number, mixture = self.names.index(name), self._found.mixture
        size = mixture.means.shape[1]
        span = slice(len(self) + number * size, len(self) + (number + 1) * size)
        error, guessers = self._found.error[span, span], self._found.steps.scorer.guessers
        root = torch.linalg.cholesky(mixture.covariance)
        return Population(mixture.means[number][None], root[None], guessers[None]), error

    @cached_property
    def _draws(self) -> tuple[Floats, Floats]:
        """Sizes, [draws, segments], and worths, [draws, segments, steps]. Draw 0 is the fit."""
        if (found := self._found) is None:
            return np.zeros((1, 0)), np.zeros((1, 0, 0))
        mixture = found.mixture
        normal = torch.from_numpy(np.random.default_rng(0).normal(size=(DRAWS, len(found.error))))
        normal[0] = 0
        offsets = normal @ torch.linalg.cholesky(found.error).T
        sizes = (mixture.sizes.log() + offsets[:, : len(self)]).softmax(dim=1)
        means = mixture.means + offsets[:, len(self) :].reshape(DRAWS, len(self), -1)
        return sizes.numpy(), found.worths(means)

    @cached_property
    def _words(self) -> list[tuple[str, str]]:
        if self._found is None:
            return []
        sizes, worths = self._draws
        weighted = sizes[:, :, None] * worths
        others = (weighted.sum(axis=1, keepdims=True) - weighted) / (1 - sizes[:, :, None])
        steps = self._found.steps.all
        return [describe(steps, worths[:, k], others[:, k]) for k in range(len(self))]


def _one_crowd(steps: Steps, trials: list[Trial]) -> str:
    if any(trial.gain > NEEDED * trial.error for trial in trials):
        return (
            "No segments are claimed. Some number of them predicts held-out people better than one"
            f" crowd does, but it has a segment of under {SMALLEST_SEGMENT:.0%} of people, or"
            f" hardly beats a smaller number that does not.{_beyond_attributes(steps)}"
        )
    return (
        f"There is no clear evidence of segments. Up to {trials[-1].segments} were tried, and none"
        " clearly predicts held-out people better than one crowd whose tastes shade into each"
        f" other.{_beyond_attributes(steps)}"
    )


def _beyond_attributes(steps: Steps) -> str:
    if not steps.scorer.shape.structure.chooser_inputs:
        return ""
    return " This concerns only the differences that the chooser's attributes do not explain."
