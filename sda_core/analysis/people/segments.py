"""`Segments`: kinds of people, where held-out people show that one crowd will not do."""

from dataclasses import asdict, dataclass
from functools import cached_property
from typing import Self

import numpy as np
import pandas as pd
import torch
from torch import Tensor

from sda_core.analysis.people.answers import Answers, other_shapes
from sda_core.analysis.people.describe import describe
from sda_core.analysis.people.mixture import Mixture, errors
from sda_core.analysis.people.search import Trial, search
from sda_core.analysis.people.steps import Steps
from sda_core.choices.values.cells import Floats
from sda_core.errors import SdaError
from sda_core.model.narrowed import OwnTastes
from sda_core.model.people import choosers_of
from sda_core.scoring.batch import Batch
from sda_core.wording import counted, joined, no_such

# The mixture is fitted to a random sample of so many. Everyone is then placed.
MOST_PEOPLE = 1_500
ROWS_AT_ONCE, DRAWS = 50_000, 1_000
BOUNDS = (0.025, 0.975)


@dataclass(frozen=True)
class _Found:
    """`error` is as `errors` gives it, `chances` is [people, segments], and `weight` [people].

    `columns` gives the worths of a chooser with average attributes.
    """

    steps: Steps
    mixture: Mixture
    error: Tensor
    chances: Tensor
    weight: Tensor
    columns: Tensor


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
        _, sample = next(batch.by_people(drawn[:MOST_PEOPLE], len(batch.x) + 1))
        answers = Answers.of(scorer, sample)
        rivals = [Answers.of(scorer, sample, tastes) for tastes in other_shapes(scorer)]
        mixture, trials = search(answers, rivals)
        if mixture is None:
            return cls(people, _one_crowd(steps, trials), tuple(trials))
        pieces = (piece for _, piece in batch.by_people(everyone, ROWS_AT_ONCE))
        chances = torch.cat([mixture.membership(Answers.of(scorer, piece)) for piece in pieces])
        columns = steps.columns(choosers_of(sample)).mean(dim=0)
        found = _Found(steps, mixture, errors(answers, mixture), chances, weight, columns)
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
        worths, steps = self._draws[1], self._found.steps.index if self._found else pd.Index([])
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

    def own_tastes(self, name: str) -> OwnTastes:
        if self._found is None:
            raise SdaError(self.why_none)
        if name not in self.names:
            raise SdaError(no_such("segment", name, self.names))
        number, mixture = self.names.index(name), self._found.mixture
        size = mixture.means.shape[1]
        span = slice(len(self) + number * size, len(self) + (number + 1) * size)
        error, guessers = self._found.error[span, span], self._found.steps.scorer.guessers
        return OwnTastes(mixture.means[number], mixture.covariance, error, guessers)

    @cached_property
    def _draws(self) -> tuple[Floats, Floats]:
        """[draws, segments] of sizes, and [draws, segments, steps] of worths. The estimate is first."""
        if (found := self._found) is None:
            return np.zeros((1, 0)), np.zeros((1, 0, 0))
        mixture, tastes = found.mixture, found.steps.scorer.tastes
        assert tastes is not None
        normal = torch.from_numpy(np.random.default_rng(0).normal(size=(DRAWS, len(found.error))))
        normal[0] = 0
        offsets = normal @ torch.linalg.cholesky(found.error).T
        sizes = (mixture.sizes.log() + offsets[:, : len(self)]).softmax(dim=1)
        means = mixture.means + offsets[:, len(self) :].reshape(DRAWS, len(self), -1)
        return sizes.numpy(), (found.columns @ tastes(means.mT)).mT.numpy()

    @cached_property
    def _words(self) -> list[tuple[str, str]]:
        if self._found is None:
            return []
        sizes, worths = (own for own in self._draws)
        weighted = sizes[:, :, None] * worths
        others = (weighted.sum(axis=1, keepdims=True) - weighted) / (1 - sizes[:, :, None])
        steps = self._found.steps.all
        return [describe(steps, worths[:, k], others[:, k]) for k in range(len(self))]


def _one_crowd(steps: Steps, trials: list[Trial]) -> str:
    return (
        "There is no clear evidence of segments: one crowd, whose tastes shade into each other,"
        f" predicts held-out people about as well as 2 to {trials[-1].segments} segments do, or"
        f" better.{_beyond_attributes(steps)}"
    )


def _beyond_attributes(steps: Steps) -> str:
    if not steps.scorer.shape.structure.chooser_inputs:
        return ""
    return " This concerns only the differences that the chooser's attributes do not explain."
