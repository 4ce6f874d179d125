"""What every fitter is given, and what it hands back."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from functools import cached_property
from statistics import fmean

import torch

from sda_core.choices.data import ChoiceData
from sda_core.choices.encoding.encoding import Encoding
from sda_core.choices.values.cells import Flags
from sda_core.model.record import Coefficient, Epoch
from sda_core.model.tensors import shape_of, to_batch
from sda_core.scoring.aggregator import Aggregator
from sda_core.scoring.batch import Batch
from sda_core.scoring.parts import Shape
from sda_core.specs.spec import Spec
from sda_core.training.stream import Stream

VALIDATION_SHARE = 0.2
# Fewer people than this cannot be split usefully, so their sets are split instead.
PEOPLE_TO_SPLIT = 10


def splittable(data: ChoiceData) -> ChoiceData:
    few = data.people < PEOPLE_TO_SPLIT
    return data.with_roles(replace(data.roles, person=None)) if few else data


def validation_sets(data: ChoiceData, seed: int, share: float = VALIDATION_SHARE) -> Flags:
    """The sets that a fit with this seed keeps back to know when to stop."""
    return splittable(data).held_out(share, seed)


@dataclass
class Task:
    """A fit in progress. `dimensions` is the number that the user fixed, if any."""

    data: ChoiceData
    encoding: Encoding
    spec: Spec
    dimensions: int | None
    seed: int
    device: torch.device
    on_epoch: Callable[[Epoch], None]
    # If the choices are streamed, `data` is only their sample.
    stream: Stream | None = None
    history: list[Epoch] = field(default_factory=list)
    coefficients: list[Coefficient] = field(default_factory=list)
    parameters: int | None = None
    # Set by a fitter that knows it already, or whose likelihood is not that of its predictions.
    log_likelihood: float | None = None

    @cached_property
    def exact(self) -> Batch:
        """All the data, in double precision on the CPU."""
        return to_batch(self.data, self.encoding)

    @cached_property
    def everything(self) -> Batch:
        """All the data, ready for gradient descent."""
        return self.exact.to(self.device, torch.float32)

    def split(self, share: float = VALIDATION_SHARE) -> tuple[Batch, Batch]:
        """Training and validation sets, from different people."""
        held = torch.from_numpy(validation_sets(self.data, self.seed, share)).to(self.device)
        training, validation = (side.nonzero().squeeze(1) for side in (~held, held))
        return self.everything.take(training), self.everything.take(validation)

    def shape(self, dimensions: int = 1) -> Shape:
        return shape_of(self.spec, self.encoding, dimensions, self.data.roles.item)

    def new_scorer(self, dimensions: int) -> Aggregator:
        return Aggregator(self.spec, self.shape(dimensions))

    def linear_scorer(self, slopes: torch.Tensor) -> Aggregator:
        scorer = self.new_scorer(1).double()
        scorer.value.load_state_dict({"slopes": slopes[:, None]})
        return scorer

    def report_step(self, loss: float, typical: int = 10) -> None:
        """For a solver that cannot know how far it has to go: `typical` steps halve the rest."""
        done = self.history[-1].done if self.history else 0.0
        self.report("Solving", loss, None, 1 - (1 - done) * 0.5 ** (1 / typical))

    def report_stream(self, loss: float, _: float | None, done: float) -> None:
        """A streamed fit's likelihood is that of each piece as the last pass met it."""
        self.report("Streaming", loss, None, done)
        if self.stream:
            last = [epoch.training_loss for epoch in self.history[-self.stream.source.pieces :]]
            self.log_likelihood = -self.stream.choices * fmean(last)

    def report(self, stage: str, training: float, validation: float | None, done: float) -> None:
        self.history.append(Epoch(len(self.history) + 1, stage, training, validation, done))
        self.on_epoch(self.history[-1])
