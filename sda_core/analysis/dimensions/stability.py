"""Do the dimensions come back when the model is fitted to other people?"""

from collections.abc import Sequence
from dataclasses import asdict, dataclass

import numpy as np
import pandas as pd
import torch
from scipy.optimize import linear_sum_assignment

from sda_core.analysis.dimensions import sentences
from sda_core.analysis.dimensions.attributes import value_curves
from sda_core.analysis.dimensions.views import Dimensions
from sda_core.choices.data import ChoiceData
from sda_core.choices.values.cells import Floats
from sda_core.errors import collecting_cautions
from sda_core.model.choice_model import ChoiceModel, Choices
from sda_core.model.explanation import Explanation
from sda_core.scoring.sets import Sets
from sda_core.training.refits import halves, refit

# A dimension recurs in a refit if its twin correlates this well with it, and if that twin adds
# this much log-likelihood on the people whom the refit did not see.
SAME_DIMENSION, USEFUL_NATS = 0.8, 1.0
STABLE_SHARE = 0.8
BAND = (0.1, 0.9)
_MEASURES = ("influence", "loss_aversion", "reference")


@dataclass(frozen=True)
class Twin:
    """What one refit made of one dimension. `curve` follows the rows of `value_curves`."""

    refit: int
    dimension: int
    correlation: float
    recurs: bool
    measures: dict[str, float | None]
    curve: tuple[float | None, ...]


@dataclass(frozen=True, repr=False)
class Stability:
    """The twins that each refit offered. A refit with fewer dimensions leaves some without."""

    dimensions: int
    refits: int
    twins: tuple[Twin, ...]
    version: int = 1

    def __repr__(self) -> str:
        return f"{self.summary()}\n{self.table().round(2).to_string()}"

    def table(self) -> pd.DataFrame:
        """By dimension: whether it is `stable`, how often it `recurs`, and bands for its figures.

        A band spans the middle 80% of the refits in which the dimension recurred.
        """
        numbers = pd.RangeIndex(1, self.dimensions + 1, name="dimension")
        twins = pd.DataFrame([asdict(twin) | twin.measures for twin in self.twins])
        twins = twins.astype(dict.fromkeys(_MEASURES, float))
        recurring = twins[twins["recurs"]].groupby("dimension")
        recurs = recurring.size().reindex(numbers, fill_value=0) / self.refits
        table = pd.DataFrame({"stable": recurs >= STABLE_SHARE, "recurs": recurs})
        table["correlation"] = twins.groupby("dimension")["correlation"].median()
        for measure in _MEASURES:
            for side, quantile in zip(("low", "high"), BAND, strict=True):
                table[f"{measure}_{side}"] = recurring[measure].quantile(quantile)
        return table

    def curve_band(self, dimension: int) -> pd.DataFrame:
        """`low` and `high` for each row of its value curves. Empty if it never recurs."""
        curves = [twin.curve for twin in self.twins if twin.dimension == dimension and twin.recurs]
        band = pd.DataFrame(curves, dtype=float).quantile(list(BAND)).T
        return band.set_axis(["low", "high"], axis=1)

    def summary(self) -> str:
        return sentences.of_stability(self.table()["stable"], STABLE_SHARE, self.refits)


def stability(
    model: ChoiceModel, choices: Choices, refits: Sequence[ChoiceModel] | None = None
) -> Stability:
    """Match the model's dimensions with those of its refits.

    `refits` must come from `refit` on the same choices. By default, ten are made.
    """
    original = Dimensions(model, choices)
    refits = refits or refit(model, original.data)
    twins: list[Twin] = []
    with collecting_cautions():
        for number, again in enumerate(refits):
            _, unseen = halves(original.data, again.record.seed)
            twins += _match(number, original, Dimensions(again, original.sample), unseen)
    return Stability(model.dimensions, len(refits), tuple(twins))


def _match(number: int, original: Dimensions, again: Dimensions, unseen: ChoiceData) -> list[Twin]:
    ours, theirs = _directions(original), _directions(again)
    correlation = ours.T @ theirs
    gains = _usefulness(again.model.explain(unseen.sample(len(original.sample))))
    overview = again.overview()[list(_MEASURES)]
    keys = ["attribute", "amount", "level"]
    curves = value_curves(again.model, like=original.model.encoding)
    twins = []
    for own, twin in zip(*linear_sum_assignment(correlation, maximize=True), strict=True):
        points = original.value_curves(int(own) + 1)[keys]
        curve = points.merge(curves[curves["dimension"] == twin + 1], on=keys, how="left")["value"]
        alike = float(correlation[own, twin])
        twins.append(
            Twin(
                refit=number,
                dimension=int(own) + 1,
                correlation=round(alike, 4),
                recurs=bool(alike >= SAME_DIMENSION and gains[twin] >= USEFUL_NATS),
                measures={name: _stored(overview[name].iloc[twin]) for name in _MEASURES},
                curve=tuple(map(_stored, curve)),
            )
        )
    return twins


def _directions(views: Dimensions) -> Floats:
    """Each dimension's differences within sets, at unit length: [rows, dimensions]."""
    terms = views.explanation
    within = terms.among_real(
        terms.value if views.model.offers.values_on_a_line else terms.contribution
    )
    unit: Floats = within / np.linalg.norm(within, axis=0).clip(min=1e-12)
    return unit


def _usefulness(terms: Explanation) -> list[float]:
    """The log-likelihood that is lost when each dimension's term is left out."""
    data = terms.data
    sets = Sets(torch.from_numpy(data.sizes))
    picks = (data.picks * data.weights[data.set_of_row])[data.order]

    def log_likelihood(score: Floats) -> float:
        return float(picks @ sets.log_softmax(torch.from_numpy(score[data.order])).numpy())

    whole = log_likelihood(terms.score)
    return [whole - log_likelihood(terms.score - term) for term in terms.contribution.T]


def _stored(number: float) -> float | None:
    return None if np.isnan(number) else round(float(number), 4)
