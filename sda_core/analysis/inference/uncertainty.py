"""`estimate`: any function of a model, with the error that comes from fitting that model."""

import copy
import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property, lru_cache
from threading import Lock
from typing import Literal

import numpy as np
import torch
from torch import Tensor, nn

from sda_core.analysis.inference.figure import Figure, Source
from sda_core.choices.values.cells import Floats
from sda_core.errors import SdaError, collecting_cautions
from sda_core.model.choice_model import ChoiceModel

# Written in torch, on the scorer that it is given: a copy of that scorer would lose the gradient.
Statistic = Callable[[ChoiceModel], Tensor]
MODEL = "model"


def estimate(
    statistic: Statistic, model: ChoiceModel, refits: Sequence[ChoiceModel] = ()
) -> Figure:
    """For a mean over people, whose sample adds an error of its own, see `Population.mean`."""
    return Figure(statistic(model).numpy(), Uncertainty.of(model, refits).loadings(statistic))


@dataclass(frozen=True, eq=False)
class Uncertainty:
    """What is known of how far a model's estimates could be from the truth."""

    model: ChoiceModel
    refits: tuple[ChoiceModel, ...] = ()
    # Dashboard sessions share this object, and a gradient swaps its scorer's parameters.
    _lock: Lock = field(default_factory=Lock, init=False, repr=False)

    @staticmethod
    def of(model: ChoiceModel, refits: Sequence[ChoiceModel] = ()) -> "Uncertainty":
        if len(refits) == 1:
            raise SdaError("Refits show how much a fit varies, so give at least two.")
        return _remembered(model, tuple(refits))

    @property
    def source(self) -> Literal["refits", "covariance", "members"] | None:
        if self.refits:
            return "refits"
        if self.model.covariance is not None:
            return "covariance"
        return "members" if self.model.members else None

    @property
    def is_95_percent(self) -> bool:
        """Members share most of their data, so their spread falls short."""
        return self.source in ("refits", "covariance")

    @property
    def heading(self) -> str:
        return "95% interval" if self.is_95_percent else "members' range"

    def loadings(self, statistic: Statistic) -> dict[Source, Floats]:
        """The statistic's errors, as a `Figure` holds them. They are NaN if nothing is known."""
        # The model itself has given its cautions. A refit would add some for levels that it missed.
        with collecting_cautions():
            if self.source == "covariance":
                clusters = self.model.record.clusters or 0
                source = Source(MODEL, clusters - 1 if clusters >= 2 else math.inf)
                return {source: self._delta_method(statistic)}
            if replicates := self.refits or self.model.members:
                values = np.stack([statistic(each).numpy() for each in replicates], axis=-1)
                deviations = values - values.mean(axis=-1, keepdims=True)
                source = Source(MODEL, len(replicates) - 1)
                return {source: deviations / math.sqrt(source.degrees_of_freedom)}
            return {Source(MODEL): np.full((*statistic(self.model).shape, 1), np.nan)}

    def _delta_method(self, statistic: Statistic) -> Floats:
        """The Jacobian times a root of the covariance: parameters move by `root @ z` from z = 0."""
        with self._lock, torch.enable_grad():
            z = self._root.new_zeros(self._root.shape[1], requires_grad=True)
            applied = _Applied(self._stand_in, statistic)
            estimates = dict(applied.named_parameters())
            moves = (self._root @ z).split([each.numel() for each in estimates.values()])
            parameters = {
                name: each + move.view_as(each)
                for (name, each), move in zip(estimates.items(), moves, strict=True)
            }
            value = torch.func.functional_call(applied, parameters)
        return _jacobian(value.flatten(), z).reshape(*value.shape, len(z)).numpy()

    @cached_property
    def _stand_in(self) -> ChoiceModel:
        """A private copy. Fewer draws of tastes are enough for a gradient."""
        return replace(self.model, scorer=copy.deepcopy(self.model.scorer.with_fewer_draws()))

    @cached_property
    def _root(self) -> Tensor:
        """[parameters, rank]. Pinned parameters have no variance, so the rank may be low."""
        assert self.model.covariance is not None
        variances, axes = torch.linalg.eigh(self.model.covariance)
        kept = variances > 1e-14 * variances.max()
        root: Tensor = axes[:, kept] * variances[kept].sqrt()
        return root


@lru_cache(maxsize=8)
def _remembered(model: ChoiceModel, refits: tuple[ChoiceModel, ...]) -> Uncertainty:
    return Uncertainty(model, refits)


class _Applied(nn.Module):
    """A statistic as a module's `forward`, which is what `functional_call` can call."""

    def __init__(self, model: ChoiceModel, statistic: Statistic) -> None:
        super().__init__()
        self.scorer, self.model, self.statistic = model.scorer, model, statistic

    def forward(self) -> Tensor:
        return self.statistic(self.model)


def _jacobian(outputs: Tensor, inputs: Tensor) -> Tensor:
    """[outputs, inputs], in a pass for each entry of whichever is shorter."""
    if not (outputs.requires_grad and len(outputs) and len(inputs)):
        return inputs.new_zeros(len(outputs), len(inputs))
    if len(outputs) <= len(inputs):
        return torch.stack([_gradient(output, inputs) for output in outputs])
    # Forward mode by two reverse passes: u @ J is linear in u, with J transposed as its Jacobian.
    u = torch.zeros_like(outputs, requires_grad=True)
    (product,) = torch.autograd.grad(outputs, inputs, u, create_graph=True)
    return _jacobian(product, u).T


def _gradient(output: Tensor, inputs: Tensor) -> Tensor:
    return torch.autograd.grad(output, inputs, retain_graph=True, materialize_grads=True)[0]
