"""A logit over many groups of columns, each shrunk as far as the evidence for it allows.

This is automatic relevance determination (MacKay 1992). Each group's ridge is set in turn to

    ridge = penalty factor * sum of (1 - ridge * posterior variance) / sum of slope^2
"""

from dataclasses import dataclass, replace
from typing import Self

import torch
from torch import Tensor

from sda_core.scoring.batch import Batch
from sda_core.training import logit

ROUNDS = 12
FIRST_RIDGE, FREE_RIDGE, LARGEST_RIDGE = 300.0, 1.0, 1e7


@dataclass(frozen=True)
class ShrunkLogit:
    """`batch.x` holds the columns, and the rest go by column. No penalty leaves one free."""

    batch: Batch
    group: Tensor
    penalty_factor: Tensor
    slopes: Tensor
    ridge: Tensor

    @classmethod
    def empty(cls, batch: Batch) -> Self:
        nothing = batch.x.new_zeros(0)
        return cls(replace(batch, x=batch.x[:, :0]), nothing.long(), nothing, nothing, nothing)

    @property
    def score(self) -> Tensor:
        return self.batch.x @ self.slopes

    def plus(self, groups: list[Tensor], penalty_factor: float = 1.0) -> Self:
        """With these columns too, at a slope of zero."""
        if not groups:
            return self
        columns = self.batch.sets.centre(torch.cat(groups, dim=1))
        size = columns.square().mean(dim=0).sqrt()
        varies = size > 1e-8
        widths = torch.tensor([group.shape[1] for group in groups])
        groups_so_far = int(self.group.max()) + 1 if len(self) else 0
        group = groups_so_far + torch.repeat_interleave(widths)[varies]
        ones = size.new_ones(len(group))
        x = torch.cat([self.batch.x, columns[:, varies] / size[varies]], dim=1)
        return type(self)(
            replace(self.batch, x=x),
            torch.cat([self.group, group]),
            torch.cat([self.penalty_factor, penalty_factor * ones]),
            torch.cat([self.slopes, 0 * ones]),
            torch.cat([self.ridge, (FIRST_RIDGE if penalty_factor else FREE_RIDGE) * ones]),
        )

    def __len__(self) -> int:
        return len(self.slopes)

    def fitted(self) -> Self:
        """Newton steps that reuse one Hessian, between MacKay's updates of each group's ridge."""
        single = self.batch.to(self.slopes.device, torch.float32)
        information = logit.derivatives([single], self.slopes.float()).information.double()
        slopes, ridge = self.slopes, self.ridge
        for _ in range(ROUNDS):
            covariance = torch.linalg.inv(information + ridge.diag())
            slopes = self._step(slopes, ridge, covariance)
            determined = self._by_group(1 - ridge * covariance.diagonal()).clamp(min=1e-9)
            suited = (
                self.penalty_factor * determined / self._by_group(slopes.square()).clamp(min=1e-30)
            )
            ridge = suited.clamp(FREE_RIDGE, LARGEST_RIDGE)
        slopes = self._step(slopes, ridge, torch.linalg.inv(information + ridge.diag()))
        return replace(self, slopes=slopes, ridge=ridge)

    def _step(self, slopes: Tensor, ridge: Tensor, covariance: Tensor) -> Tensor:
        sets, x, picks = self.batch.sets, self.batch.x, self.batch.picks

        def log_posterior(at: Tensor, score: Tensor) -> Tensor:
            return picks @ sets.log_softmax(score) - ridge @ at.square() / 2

        score = x @ slopes
        expected = sets.log_softmax(score).exp() * sets.spread(sets.sum(picks))
        move = covariance @ ((picks - expected) @ x - ridge * slopes)
        shift = x @ move
        lengths = (0, 0.1, 0.3, 0.6, 1, 1.5)
        return slopes + move * max(
            lengths, key=lambda t: log_posterior(slopes + t * move, score + t * shift)
        )

    def _by_group(self, by_column: Tensor) -> Tensor:
        return self.group.bincount(by_column)[self.group]
