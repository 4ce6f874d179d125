"""A streamed file as tensors. A fit begins on its sample, and ends on all of it."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
import torch

from sda_core.choices.data import ChoiceData
from sda_core.choices.encoding.encoding import Encoding
from sda_core.choices.recipes.roles import Roles
from sda_core.choices.stream import ChoiceStream
from sda_core.model.tensors import to_batch
from sda_core.scoring.batch import Batch

STREAM_BATCH_SETS = 1024


@dataclass(frozen=True)
class Stream:
    """To the epoch loop, each piece of the file is one epoch."""

    source: ChoiceStream
    roles: Roles
    encoding: Encoding
    seed: int
    device: torch.device

    @property
    def epochs(self) -> int:
        return self.source.pieces * self.source.passes

    @property
    def choices(self) -> float:
        return len(self.source) * float(self.source.sample.weights.mean())

    def epoch(self, number: int) -> Batch:
        """Each pass takes the pieces in another order, since a file is often sorted by time."""
        lap, place = divmod(number, self.source.pieces)
        order = np.random.default_rng([self.seed, lap]).permutation(self.source.pieces)
        data = self.source.piece(int(order[place])).with_roles(self.roles)
        return to_batch(data, self.encoding).to(self.device, torch.float32)

    def exactly(self) -> Iterator[tuple[ChoiceData, Batch]]:
        for piece in self.source:
            yield piece, to_batch(piece.with_roles(self.roles), self.encoding)
