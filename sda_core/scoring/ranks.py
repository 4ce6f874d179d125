"""Where each set's pick stands. A tie gets the credit it could expect from a random order."""

from dataclasses import dataclass
from typing import Self

from torch import Tensor

from sda_core.scoring.sets import Sets

# Scores this close count as tied.
TIE = 1e-9


@dataclass(frozen=True)
class Standing:
    """By set: how many options are `ahead` of the pick, and how many are `tied`, itself too."""

    ahead: Tensor
    tied: Tensor

    @classmethod
    def of(cls, scores: Tensor, picks: Tensor, sets: Sets) -> Self:
        """`scores` is [rows], or [rows, rankings]. `picks` is above zero on each chosen row."""
        picked = (picks > 0).view(-1, *[1] * (scores.dim() - 1))
        lead = scores - sets.spread(sets.sum(scores.where(picked, 0)))
        ahead, tied = (sets.sum(flag.to(scores.dtype)) for flag in (lead > TIE, lead.abs() <= TIE))
        return cls(ahead, tied.clamp(min=1))

    def within(self, places: int) -> Tensor:
        """The chance that the pick is among the first so many."""
        return ((places - self.ahead) / self.tied).clamp(0, 1)

    @property
    def rank(self) -> Tensor:
        return self.ahead + (self.tied + 1) / 2
