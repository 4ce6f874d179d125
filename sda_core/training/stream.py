"""A streamed file as tensors. A fit begins on its sample, and ends on all of it."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial
from statistics import fmean

import numpy as np
import torch

from sda_core.choices.data import ChoiceData
from sda_core.choices.encoding.encoding import Encoding
from sda_core.choices.layouts.counts import by_pick
from sda_core.choices.recipes.roles import Roles
from sda_core.choices.stream import ChoiceStream
from sda_core.model.tensors import to_batch
from sda_core.scoring.batch import Batch
from sda_core.training import distributed
from sda_core.training.checkpoints import Checkpoints
from sda_core.training.loop import Learner, Schedule, cosine, train
from sda_core.training.progress import History

BATCH_SETS = 1024


@dataclass(frozen=True)
class Stream:
    """To the epoch loop, each piece of the file is one epoch."""

    source: ChoiceStream
    roles: Roles
    encoding: Encoding
    seed: int
    device: torch.device

    def __len__(self) -> int:
        return len(self.source)

    @property
    def epochs(self) -> int:
        return self.source.pieces * self.source.passes

    @property
    def choices(self) -> float:
        return len(self.source) * float(self.source.sample.weights.mean())

    def train(
        self, learner: Learner, rate: float, history: History, checkpoints: Checkpoints
    ) -> tuple[float, bool]:
        """Train through the whole file. Returns the log-likelihood, and whether it stayed finite.

        That likelihood is of each piece as the last pass met it.
        """
        mean = self.choices / len(self.source)
        schedule = Schedule(self.epochs, BATCH_SETS, rate, cosine(self.epochs), mean_weight=mean)
        report = partial(history.report, "Streaming")
        trained = train(learner, self.epoch, None, schedule, report, checkpoints)
        last_pass = trained.losses[-self.source.pieces :] or [history.epochs[-1].training_loss]
        return -self.choices * fmean(last_pass), not trained.diverged

    def epoch(self, number: int) -> Batch:
        """Each pass takes the pieces in another order, since a file is often sorted by time."""
        lap, place = divmod(number, self.source.pieces)
        order = np.random.default_rng([self.seed, lap]).permutation(self.source.pieces)
        data = self.source.piece(int(order[place])).with_roles(self.roles)
        return to_batch(data, self.encoding).to(self.device, torch.float32)

    def own_pieces(self) -> Iterator[Batch]:
        """This process's share of the file, with one pick in each set."""
        for number in distributed.own_share(range(self.source.pieces)):
            data = by_pick(self.source.piece(number).with_roles(self.roles))
            yield to_batch(data, self.encoding).to(self.device, torch.float32)

    def exactly(self) -> Iterator[tuple[ChoiceData, Batch]]:
        for piece in self.source:
            yield piece, to_batch(piece.with_roles(self.roles), self.encoding)
