"""Whose tastes a model predicts with: everyone's, known people's, a segment's or one person's."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import torch
from torch import Tensor

from sda_core.scoring.personal.panel import Posterior


@dataclass(frozen=True)
class Population(Posterior):
    """Normal latent tastes, in units in which everyone's are N(0, I). A row is a kind of chooser.

    Attributes:
        mean: [kinds, tastes].
        root: [kinds, tastes, tastes]: a root of the covariance. That is how a group's people
            differ, or what is not known of one person.
        guessing: [kinds]: the share of them, or the chance that they, answer at random.
    """

    guessing: Tensor

    def __getitem__(self, kinds: Tensor | slice) -> Self:
        return type(self)(self.mean[kinds], self.root[kinds], self.guessing[kinds])

    @classmethod
    def joined(cls, parts: Sequence[Self]) -> Self:
        return cls(
            torch.cat([part.mean for part in parts]),
            torch.cat([part.root for part in parts]),
            torch.cat([part.guessing for part in parts]),
        )
