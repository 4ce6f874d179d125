"""A model's uncertainty, as other models that the same data could have given.

They come from refits, from a covariance or from an ensemble's members. Any figure is then worked
out under each of them, and its margin is their spread.
"""

import copy
import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Literal, Self

import numpy as np
import torch
from scipy.linalg import hadamard
from scipy.special import stdtrit
from torch import Tensor
from torch.nn.utils import parameters_to_vector, vector_to_parameters

from sda_core.choices.menus import Menus
from sda_core.choices.values.cells import Floats
from sda_core.errors import SdaError, collecting_cautions
from sda_core.model.choice_model import ChoiceModel, log_probabilities

UPPER = 0.975
DRAWS = 32
# [draws, directions], with orthonormal columns that sum to zero. Antithetic pairs cancel a figure's
# curvature. A short step meets none, and so can afford nearly twice the directions.
IN_PAIRS = torch.cat([torch.eye(DRAWS // 2), -torch.eye(DRAWS // 2)]).double() / math.sqrt(2)
ALL_DIFFERENT = torch.from_numpy(hadamard(DRAWS)[:, 1:] / math.sqrt(DRAWS))
SHORT_STEP = 0.05
# Not a sample, but steps whose squares add up to the variance.
ONE_BY_ONE = torch.eye(DRAWS // 2).double() / math.sqrt(DRAWS - 1)


@dataclass(frozen=True)
class Estimate:
    """The margin is NaN where no interval can be given."""

    value: Floats
    margin: Floats

    def __getitem__(self, index: int | tuple[int, ...]) -> "Estimate":
        return Estimate(self.value[index], self.margin[index])

    def columns(self, name: str) -> dict[str, Floats]:
        value, margin = self.value.ravel(), self.margin.ravel()
        return {name: value, f"{name}_low": value - margin, f"{name}_high": value + margin}


@dataclass(frozen=True)
class Uncertainty:
    """`freedom` is the degrees of freedom of the spread among the `others`.

    They lie only a `step` of the way from the model, which `margin` makes up for.
    """

    model: ChoiceModel
    source: Literal["refits", "covariance", "members"] | None = None
    others: tuple[ChoiceModel, ...] = ()
    freedom: float = math.nan
    step: float = 1.0

    @classmethod
    def of(cls, model: ChoiceModel, refits: Sequence[ChoiceModel] = ()) -> Self:
        """From the refits if there are any, and otherwise from what the model offers."""
        if len(refits) == 1:
            raise SdaError("Refits show how much a fit varies, so give at least two.")
        if refits:
            return cls(model, "refits", tuple(refits), len(refits) - 1)
        if model.covariance is not None:
            return cls(model, "covariance", *drawn_from(model, IN_PAIRS))
        if model.members:
            return cls(model, "members", model.members, len(model.members) - 1)
        return cls(model)

    @classmethod
    def for_shares(cls, model: ChoiceModel, refits: Sequence[ChoiceModel] = ()) -> Self:
        """The same, but by the delta method where scores are not linear in the parameters.

        A slope and the bends of its curve offset one another along a curved ridge. A whole step in
        a straight line leaves that ridge, and overstates the error several times.
        """
        if refits or model.covariance is None or model.record.coefficients:
            return cls.of(model, refits)
        return cls(model, "covariance", *drawn_from(model, SHORT_STEP * ALL_DIFFERENT), SHORT_STEP)

    @property
    def is_95_percent(self) -> bool:
        """Members share most of their data, so their spread falls short."""
        return self.source in ("refits", "covariance")

    @property
    def heading(self) -> str:
        return "95% interval" if self.is_95_percent else "members' range"

    def shares(self, menus: Menus) -> Iterator[Floats]:
        """Each row's probability under each of the others."""
        scored = log_probabilities(self.others, menus)
        for _ in self.others:
            # A refit saw half of the data, so it would warn of levels that the model knows.
            with collecting_cautions():
                logs = next(scored)
            yield np.exp(logs)

    def margin(self, figures: Floats) -> Floats:
        """From [others, ...] to the half-width of an interval, by Student's t."""
        if not self.others:
            return np.full(figures.shape[1:], np.nan)
        margin: Floats = stdtrit(self.freedom, UPPER) * np.std(figures, axis=0, ddof=1)
        return margin / self.step


def drawn_from(model: ChoiceModel, design: Tensor) -> tuple[tuple[ChoiceModel, ...], float]:
    """A model for each row of the design, and the degrees of freedom of their spread."""
    assert model.covariance is not None
    offsets, freedom = _draws(model.covariance, design)
    if (clusters := model.record.clusters or 0) >= 2:
        freedom = min(freedom, clusters - 1)
    rough = replace(model, scorer=model.scorer.with_fewer_draws(), covariance=None)
    return tuple(_moved(rough, by) for by in offsets), freedom


def _draws(covariance: Tensor, design: Tensor) -> tuple[Tensor, float]:
    """[draws, parameters], and the degrees of freedom of their spread.

    With few enough parameters, their sample covariance is exactly the one given. With more, it is
    that of a random projection, which is right on average.
    """
    variances, axes = torch.linalg.eigh(covariance)
    real = variances > 1e-14 * variances.max()
    root, rank = axes[:, real] * variances[real].sqrt(), int(real.sum())
    directions = design.shape[1]
    size = max(rank, directions)
    normal = torch.from_numpy(np.random.default_rng(0).normal(size=(size, size)))
    orthogonal = torch.linalg.qr(normal).Q[:directions, :rank]
    offsets = design @ orthogonal @ root.T * math.sqrt((DRAWS - 1) * size / directions)
    return offsets, math.inf if rank <= directions else directions


def _moved(model: ChoiceModel, offset: Tensor) -> ChoiceModel:
    scorer = copy.deepcopy(model.scorer)
    vector_to_parameters(parameters_to_vector(scorer.parameters()) + offset, scorer.parameters())
    return replace(model, scorer=scorer)
