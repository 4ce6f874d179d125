"""What every fitter is given, and what it hands back."""

import copy
from dataclasses import dataclass, replace
from functools import cached_property

import torch
from torch import Tensor

from sda_core.choices.data import ChoiceData
from sda_core.choices.encoding.encoding import Encoding
from sda_core.choices.values.cells import Flags, Floats
from sda_core.model.ladder import Ladder
from sda_core.model.record import Coefficient, Effect
from sda_core.model.tensors import shape_of, to_batch
from sda_core.scoring.aggregator import Aggregator
from sda_core.scoring.batch import Batch
from sda_core.scoring.parts import Shape
from sda_core.scoring.scorer import Scorer
from sda_core.specs.solvers import FitSettings
from sda_core.specs.spec import Spec
from sda_core.training.checkpoints import Checkpoints
from sda_core.training.loop import set_losses
from sda_core.training.progress import History
from sda_core.training.stream import Stream

# Fewer people than this cannot be split usefully, so their sets are split instead.
PEOPLE_TO_SPLIT = 10


def splittable(data: ChoiceData) -> ChoiceData:
    few = data.people < PEOPLE_TO_SPLIT
    return data.with_roles(replace(data.roles, person=None)) if few else data


def validation_sets(data: ChoiceData, seed: int, share: float) -> Flags:
    """The sets that a fit with this seed keeps back to know when to stop."""
    return splittable(data).held_out(share, seed)


@dataclass(frozen=True)
class Validated:
    """The `sets` that a fitter kept back, and each one's log-loss under what it learned."""

    sets: Flags
    losses: Floats


@dataclass(frozen=True)
class Task:
    """If the choices are streamed, `data` is only their sample."""

    data: ChoiceData
    encoding: Encoding
    spec: Spec
    settings: FitSettings
    device: torch.device
    history: History
    checkpoints: Checkpoints
    stream: Stream | None = None

    @cached_property
    def exact(self) -> Batch:
        """All the data, in double precision on the CPU."""
        return to_batch(self.data, self.encoding)

    @cached_property
    def everything(self) -> Batch:
        """All the data, ready for gradient descent."""
        return self.exact.to(self.device, torch.float32)

    def split(self, share: float) -> tuple[Batch, Batch]:
        """Training and validation sets, from different people."""
        held = torch.from_numpy(validation_sets(self.data, self.settings.seed, share))
        numbers = torch.arange(len(held), device=self.device)
        return self.everything.take(numbers[~held]), self.everything.take(numbers[held])

    def validated(self, scorer: Scorer, share: float) -> Validated:
        """For a scorer that has learned from the training side of `split(share)` alone."""
        held = validation_sets(self.data, self.settings.seed, share)
        batch = self.exact.take(torch.from_numpy(held).nonzero().squeeze(1))
        return Validated(held, set_losses(copy.deepcopy(scorer).cpu().double().eval(), batch))

    def shape(self, dimensions: int = 1) -> Shape:
        return shape_of(self.spec, self.encoding, dimensions, self.data.roles.item)

    def linear_scorer(self, slopes: Tensor) -> Aggregator:
        scorer = Aggregator(self.spec, self.shape()).double()
        scorer.value.load_state_dict({"slopes": slopes[:, None]})
        return scorer


@dataclass(frozen=True)
class Estimates:
    """A logit's coefficients, with the covariance of its scorer's parameters as one flat vector."""

    coefficients: tuple[Coefficient, ...]
    covariance: Tensor
    clusters: float


@dataclass(frozen=True)
class Fitted:
    """
    Attributes:
        converged: Whether the solver met its stopping rule, and did not merely run out of steps.
        log_likelihood: From a fitter whose likelihood is not that of its predictions on `data`.
        parameters: From a fitter that learns fewer numbers than its scorer holds.
        fault: How a check of its own showed that it has not converged, to follow "it".
        coefficients: From a fitter that has no `estimates`, as its covariance may be singular.
    """

    scorer: Scorer
    converged: bool
    log_likelihood: float | None = None
    parameters: int | None = None
    estimates: Estimates | None = None
    validated: Validated | None = None
    ladder: Ladder | None = None
    fault: str = ""
    other_effects: tuple[Effect, ...] = ()
    coefficients: tuple[Coefficient, ...] = ()
