"""Ragged sets, stored flat. All masking and pooling happens here."""

import math
from functools import cached_property

import torch
from torch import Tensor


class Sets:
    """Says which rows of a tensor form which set. A set's rows are adjacent.

    Rows outside `real` ("none of these") compete in the softmax but stay out of the mean,
    minimum, maximum and log-sum-exp. A set with no real row pools to zero.
    """

    def __init__(self, sizes: Tensor, real: Tensor | None = None) -> None:
        self.sizes = sizes
        self.real = real
        self.index = torch.repeat_interleave(sizes)
        self._pooled = self if real is None else Sets(self.sum(real.long()))

    def __len__(self) -> int:
        return len(self.sizes)

    @property
    def real_sizes(self) -> Tensor:
        return self._pooled.sizes

    @cached_property
    def starts(self) -> Tensor:
        return self.sizes.cumsum(0) - self.sizes

    @cached_property
    def by_size(self) -> list[tuple[Tensor, Tensor]]:
        """For each size of set: the numbers of those sets, and their rows as [sets, size]."""
        groups = []
        for size in self.sizes.unique().tolist():
            alike = (self.sizes == size).nonzero().squeeze(1)
            groups.append((alike, self.starts[alike, None] + torch.arange(size).to(alike)))
        return groups

    def spread(self, by_set: Tensor) -> Tensor:
        """[sets, ...] -> [rows, ...]: each row gets its set's entry."""
        return by_set.index_select(0, self.index)

    def sum(self, by_row: Tensor) -> Tensor:
        """[rows, ...] -> [sets, ...], over all rows."""
        return by_row.new_zeros(len(self), *by_row.shape[1:]).index_add_(0, self.index, by_row)

    def centre(self, by_row: Tensor) -> Tensor:
        """[rows, columns] less its mean over all of each set's rows."""
        return by_row - self.spread(self.sum(by_row) / self.sizes[:, None])

    def among_real(self, by_row: Tensor) -> Tensor:
        """[real rows, columns]: the real rows, less their own mean in each set."""
        return self._real_rows(by_row - self.spread(self.mean(by_row)))

    def mean(self, by_row: Tensor) -> Tensor:
        sizes = self.real_sizes.clamp(min=1).view(-1, *[1] * (by_row.dim() - 1))
        return self._pooled.sum(self._real_rows(by_row)) / sizes

    def max(self, by_row: Tensor) -> Tensor:
        """Tied rows share the gradient, whatever its sign, which `segment_reduce` does not do."""
        rows = self._real_rows(by_row)
        index = self._pooled.index.view(-1, *[1] * (rows.dim() - 1)).expand_as(rows)
        lowest = rows.new_full((len(self), *rows.shape[1:]), -math.inf)
        top = lowest.scatter_reduce(0, index, rows, "amax")
        return top if self.real is None else top.nan_to_num(neginf=0)

    def min(self, by_row: Tensor) -> Tensor:
        return -self.max(-by_row)

    def log_sum_exp(self, by_row: Tensor) -> Tensor:
        top, pooled = self.max(by_row.detach()), self._pooled
        total = pooled.sum((self._real_rows(by_row) - pooled.spread(top)).exp())
        return top + total.clamp(min=1).log()

    def log_softmax(self, scores: Tensor) -> Tensor:
        """[rows, ...] -> [rows, ...]: log-probabilities within each set."""
        shifted = scores - self.spread(self._top(scores.detach()))
        return shifted - self.spread(self.sum(shifted.exp()).log())

    def _real_rows(self, by_row: Tensor) -> Tensor:
        return by_row if self.real is None else by_row[self.real]

    def _top(self, by_row: Tensor) -> Tensor:
        return torch.segment_reduce(by_row, "max", lengths=self.sizes, unsafe=True)
