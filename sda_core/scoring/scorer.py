"""What every model is: a function from sets to the terms of each option's score."""

from typing import NamedTuple

import torch
from torch import Tensor, nn

from sda_core.scoring.batch import Batch
from sda_core.scoring.parts import Shape
from sda_core.specs.spec import Spec


class Terms(NamedTuple):
    """Every step of the sum, each [rows, dimensions]. A vector value or reference adds an axis."""

    value: Tensor
    reference: Tensor
    relative: Tensor
    perceived: Tensor
    weight: Tensor
    contribution: Tensor

    @property
    def score(self) -> Tensor:
        return self.contribution.sum(dim=1)


class Scorer(nn.Module):
    """A model that is not an aggregator defines `score`, which is then its only term."""

    def __init__(self, spec: Spec, shape: Shape) -> None:
        super().__init__()
        self.spec = spec
        self.shape = shape

    def score(self, batch: Batch) -> Tensor:
        """[rows]: g(x | s)."""
        raise NotImplementedError

    def forward(self, batch: Batch) -> Terms:
        score = self.score(batch)[:, None]
        absent = torch.full_like(score, torch.nan)
        return Terms(score, absent, score, score, absent, score)

    def log_probability(self, batch: Batch) -> Tensor:
        """[rows]: the log of P(x | s), the softmax of g over each set."""
        return batch.sets.log_softmax(self.score(batch))

    def values(self, batch: Batch) -> Tensor:
        """[rows, dimensions]: what options are worth before any comparison."""
        return self.score(batch)[:, None]

    def felt(self, relative: Tensor) -> Tensor:
        """[rows, dimensions]: the gain/loss curve."""
        return relative
