"""Where each set's pick stands. A tie gets the credit it could expect from a random order."""

from dataclasses import dataclass
from typing import Self

import torch
from torch import Tensor

from sda_core.scoring.sets import Sets

# Scores this close count as tied.
TIE = 1e-9


@dataclass(frozen=True)
class Standing:
    """By picked row: how many options are `ahead` of it, and how many are `tied`, itself too.

    A counted set has several picked rows. Each has its `share` of the set numbered `of_set`.
    """

    ahead: Tensor
    tied: Tensor
    share: Tensor
    of_set: Tensor
    sets: int

    @classmethod
    def of(cls, scores: Tensor, picks: Tensor, sets: Sets) -> Self:
        """`scores` and `picks` are [rows]. It sorts, so that many picks in a set cost no more."""
        rows, picked = len(scores), picks.nonzero().squeeze(1)
        of_set = sets.index[picked]
        rising, order = scores.sort()
        # Whole numbers that order the rows by set, and within a set by score.
        keys = (sets.index[order] * rows + torch.arange(rows, device=order.device)).sort().values

        def rows_before(limit: Tensor, inclusive: bool) -> Tensor:
            place = torch.searchsorted(rising, limit, right=inclusive)
            return torch.searchsorted(keys, of_set * rows + place).to(picks.dtype)

        below = rows_before(scores[picked] - TIE, inclusive=False)
        not_above = rows_before(scores[picked] + TIE, inclusive=True)
        ahead = (sets.starts + sets.sizes)[of_set] - not_above
        share = picks[picked] / sets.sum(picks)[of_set]
        return cls(ahead, (not_above - below).clamp(min=1), share, of_set, len(sets))

    def within(self, places: int) -> Tensor:
        """[sets]: the chance that the pick is among the first so many."""
        return self._by_set(((places - self.ahead) / self.tied).clamp(0, 1))

    @property
    def rank(self) -> Tensor:
        """[sets]"""
        return self._by_set(self.ahead + (self.tied + 1) / 2)

    def _by_set(self, by_pick: Tensor) -> Tensor:
        return by_pick.new_zeros(self.sets).index_add(0, self.of_set, self.share * by_pick)
