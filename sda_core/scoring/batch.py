"""Encoded choice sets, as tensors."""

from collections.abc import Iterator
from dataclasses import dataclass

import torch
from torch import Tensor

from sda_core.scoring.sets import Sets


@dataclass(frozen=True)
class Batch:
    """`x` is [rows, inputs] and `context` [sets, context inputs].

    `picks` [rows] is how often each row was chosen: its set's weight, or zero.
    """

    x: Tensor
    context: Tensor
    sets: Sets
    picks: Tensor

    def __len__(self) -> int:
        return len(self.sets)

    @property
    def with_context(self) -> Tensor:
        """[rows, inputs + context inputs]"""
        return torch.cat([self.x, self.sets.spread(self.context)], dim=1)

    def take(self, which: Tensor) -> "Batch":
        """The sets with these numbers, in this order. Numbers may repeat."""
        sizes = self.sets.sizes[which]
        shift = self.sets.starts[which] - (sizes.cumsum(0) - sizes)
        rows = shift.repeat_interleave(sizes)
        return self._part(rows + torch.arange(len(rows), device=rows.device), which)

    def followed_by(self, other: "Batch") -> "Batch":
        """Both batches' sets. Either both have rows for "none of these", or neither has."""
        masks = [sets.real for sets in (self.sets, other.sets) if sets.real is not None]
        sizes = torch.cat([self.sets.sizes, other.sets.sizes])
        return Batch(
            torch.cat([self.x, other.x]),
            torch.cat([self.context, other.context]),
            Sets(sizes, torch.cat(masks) if masks else None),
            torch.cat([self.picks, other.picks]),
        )

    def sample(self, rows: int) -> "Batch":
        """Sets drawn at random, with about `rows` rows in all, or everything if that is less."""
        sets = max(1, rows * len(self) // len(self.x))
        return self.take(torch.randperm(len(self))[:sets].to(self.x.device))

    def chunks(self, sets: int) -> Iterator["Batch"]:
        """Consecutive runs of `sets` sets, without copying."""
        edges = [*self.sets.starts[::sets].tolist(), len(self.x)]
        for number, first in enumerate(range(0, len(self), sets)):
            yield self._part(slice(edges[number], edges[number + 1]), slice(first, first + sets))

    def pieces(self, rows: int = 20_000) -> Iterator["Batch"]:
        """Chunks of about `rows` rows, which bound the memory of a pass over everything."""
        return self.chunks(max(1, rows * len(self) // len(self.x)))

    def to(self, device: torch.device, dtype: torch.dtype) -> "Batch":
        real = None if self.sets.real is None else self.sets.real.to(device)
        x, context, picks = (t.to(device, dtype) for t in (self.x, self.context, self.picks))
        return Batch(x, context, Sets(self.sets.sizes.to(device), real), picks)

    def _part(self, rows: Tensor | slice, which: Tensor | slice) -> "Batch":
        real = None if self.sets.real is None else self.sets.real[rows]
        sets = Sets(self.sets.sizes[which], real)
        return Batch(some(self.x, rows), self.context[which], sets, self.picks[rows])


def some(table: Tensor, rows: Tensor | slice) -> Tensor:
    """`table[rows]`, by the quicker of torch's two ways."""
    return table[rows] if isinstance(rows, slice) else table.index_select(0, rows)
