"""`Segments`: kinds of people, where held-out people show that one crowd will not do."""

from dataclasses import asdict, dataclass
from functools import cached_property
from typing import Self

import numpy as np
import pandas as pd
import torch
from torch import Tensor

from sda_core.analysis.inference.figure import Figure, Source
from sda_core.analysis.inference.uncertainty import Uncertainty
from sda_core.analysis.people import sentences
from sda_core.analysis.people.search import SegmentFit, Trial
from sda_core.analysis.people.steps import Steps
from sda_core.choices.values.cells import Floats
from sda_core.errors import SdaError
from sda_core.model.choice_model import ChoiceModel
from sda_core.scoring.personal.population import Population
from sda_core.wording import no_such

MIXTURE = Source("mixture")


@dataclass(frozen=True)
class _Estimates:
    """`weight` is [people]. Worths are averaged over the attributes of some `choosers`."""

    fit: SegmentFit
    steps: Steps
    weight: Tensor
    choosers: Tensor

    @cached_property
    def sizes(self) -> Figure:
        """[segments]"""
        logits = Figure(np.log(self.fit.sizes), {MIXTURE: self._root[: len(self.fit.sizes)]})
        return logits.map(lambda each: each.softmax(dim=0))

    @cached_property
    def worths(self) -> Figure:
        """[segments, steps], without the error of the model's curves, which segments share."""
        means = np.array(self.fit.means)
        loadings = self._root[len(means) :].reshape(*means.shape, -1)
        columns = self._columns(self.steps.model)
        return Figure(means, {MIXTURE: loadings}).map(lambda each: self._shifts(each) @ columns)

    @cached_property
    def worths_with_curves(self) -> Figure:
        """Everyone's spread is only the unit of the means, so its errors are not theirs."""
        shifts = self._shifts(torch.tensor(self.fit.means, dtype=torch.float64))
        errors = Uncertainty.of(self.steps.model).loadings(
            lambda each: shifts @ self._columns(each)
        )
        return Figure(self.worths.value, {**self.worths.loadings, **errors})

    @cached_property
    def _root(self) -> Floats:
        return np.linalg.cholesky(self.fit.error).astype(float)

    def _columns(self, model: ChoiceModel) -> Tensor:
        """[columns, steps]"""
        return self.steps.columns(self.choosers, model.scorer).mean(dim=0).T

    def _shifts(self, means: Tensor) -> Tensor:
        """[segments, columns]"""
        assert self.steps.scorer.tastes is not None
        return self.steps.scorer.tastes.forward(means.T).T


@dataclass(frozen=True, eq=False, repr=False)
class Segments:
    """Largest first. There may be none, and then `summary` says why.

    Attributes:
        could_tell: Whether the data is enough for two wholly distinct segments to show.
    """

    people: pd.Index
    why_none: str = ""
    could_tell: bool = False
    _trials: tuple[Trial, ...] = ()
    _estimates: _Estimates | None = None

    @classmethod
    def of(
        cls, people: pd.Index, fit: SegmentFit, steps: Steps, weight: Tensor, choosers: Tensor
    ) -> Self:
        if not fit.sizes:
            return cls(
                people, sentences.of_one_crowd(steps.model, fit), fit.could_tell, tuple(fit.trials)
            )
        return cls(people, "", True, tuple(fit.trials), _Estimates(fit, steps, weight, choosers))

    def __len__(self) -> int:
        return len(self._estimates.fit.sizes) if self._estimates else 0

    def __repr__(self) -> str:
        return f"<Segments: {self.summary()}>"

    @property
    def names(self) -> list[str]:
        return [f"{number}. {name}" for number, (name, _) in enumerate(self._words, 1)]

    def summary(self) -> str:
        if (estimates := self._estimates) is None:
            return self.why_none
        placed = np.average(np.max(estimates.fit.chances, axis=1), weights=estimates.weight.numpy())
        names = [name for name, _ in self._words]
        return sentences.of_segments(estimates.steps.model, names, estimates.fit, float(placed))

    def table(self) -> pd.DataFrame:
        """By segment: `size` with its 95% interval, the people `placed` in it, a `description`."""
        sizes = self._estimates.sizes if self._estimates else Figure(np.zeros(0))
        columns = {
            **sizes.columns("size", is_share=True),
            "placed": self.placed().value_counts().reindex(self.names, fill_value=0).to_numpy(),
            "description": [sentence for _, sentence in self._words],
        }
        return pd.DataFrame(columns, pd.Index(self.names, name="segment"))

    def tastes(self) -> pd.DataFrame:
        """By segment and step: its `worth` in log-odds to a typical member, with a 95% interval."""
        estimates = self._estimates
        worths = estimates.worths_with_curves if estimates else Figure(np.zeros(0))
        steps = estimates.steps.index.tolist() if estimates else []
        index = pd.MultiIndex.from_product([self.names, steps], names=["segment", "step"])
        return pd.DataFrame(worths.columns("worth"), index)

    def membership(self) -> pd.DataFrame:
        """A row per person and a column per segment: the chance that they belong to it."""
        chances = self._estimates.fit.chances if self._estimates else None
        return pd.DataFrame(chances, self.people, self.names)

    def placed(self) -> pd.Series:
        """Each person's likeliest segment. Empty if there are no segments."""
        if not len(self):
            return pd.Series(index=self.people[:0], name="segment", dtype="str")
        return self.membership().idxmax(axis=1).rename("segment")

    def trials(self) -> pd.DataFrame:
        """By number of segments: the `gain` over one crowd, its `error`, and the gain `needed`.

        They are in log-likelihood per held-out person.
        """
        rows = map(asdict, self._trials)
        columns = ["segments", "gain", "error", "needed"]
        return pd.DataFrame(rows, columns=columns).set_index("segments")

    def own_tastes(self, name: str) -> tuple[Population, Tensor]:
        """One segment's tastes, and the covariance of the estimate of their mean."""
        if self._estimates is None:
            raise SdaError(self.why_none)
        if name not in self.names:
            raise SdaError(no_such("segment", name, self.names))
        number, fit = self.names.index(name), self._estimates.fit
        means, covariance, error = (
            torch.tensor(each, dtype=torch.float64)
            for each in (fit.means, fit.covariance, fit.error)
        )
        size, guessers = means.shape[1], self._estimates.steps.scorer.guessers
        span = slice(len(self) + number * size, len(self) + (number + 1) * size)
        root = torch.linalg.cholesky(covariance)
        return Population(means[number][None], root[None], guessers[None]), error[span, span]

    @cached_property
    def _words(self) -> list[tuple[str, str]]:
        if (estimates := self._estimates) is None:
            return []
        sizes, worths = estimates.sizes[:, None], estimates.worths
        weighted = sizes * worths
        others = (weighted - weighted.sum()) / (sizes - 1.0)
        return [
            sentences.of_segment(estimates.steps.all, *each)
            for each in zip(worths, others, strict=True)
        ]
