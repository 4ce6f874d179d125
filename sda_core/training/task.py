"""What every fitter is given, and what it hands back."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from functools import cached_property

import torch

from sda_core.choices.data import ChoiceData
from sda_core.choices.encoding import Encoding
from sda_core.model.record import Coefficient, Epoch
from sda_core.model.tensors import shape_of, to_batch
from sda_core.scoring.aggregator import Aggregator
from sda_core.scoring.batch import Batch
from sda_core.specs.catalog import Spec

VALIDATION_SHARE = 0.2
# Fewer people than this cannot be split usefully, so their sets are split instead.
PEOPLE_TO_SPLIT = 10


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
    history: list[Epoch] = field(default_factory=list)
    coefficients: list[Coefficient] = field(default_factory=list)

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
        data = self.data
        if data.people < PEOPLE_TO_SPLIT:
            data = replace(data, roles=replace(data.roles, person=None))
        held = torch.from_numpy(data.held_out(share, self.seed)).to(self.device)
        training, validation = (side.nonzero().squeeze(1) for side in (~held, held))
        return self.everything.take(training), self.everything.take(validation)

    def new_scorer(self, dimensions: int) -> Aggregator:
        return Aggregator(self.spec, shape_of(self.spec, self.encoding, dimensions))

    def report(self, stage: str, training: float, validation: float | None, done: float) -> None:
        self.history.append(Epoch(len(self.history) + 1, stage, training, validation, done))
        self.on_epoch(self.history[-1])
