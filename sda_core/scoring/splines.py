"""Linear splines: inputs cut at knots, so that a linear layer can draw a bent line.

Every basis here is clamp(x, start, end) on each segment between two knots, shifted and scaled.
"""

import math
from collections.abc import Mapping, Sequence
from itertools import pairwise

import numpy as np
import torch
from torch import Tensor, nn

from sda_core.knots import quantile_knots

# In standard deviations. Closer values count as one, so that rounding noise is never a feature.
RESOLUTION = 1e-3
NARROWEST = 0.05


def along_segments(x: Tensor, column: Tensor, start: Tensor, end: Tensor) -> Tensor:
    """[rows, inputs] -> [rows, segments]: each segment's input, held between its ends."""
    return x.T.index_select(0, column).T.clamp(min=start).clamp(max=end)


def knots_of(values: Tensor, levels: Sequence[float]) -> list[float]:
    rounded = (values / RESOLUTION).round() * RESOLUTION
    return quantile_knots(rounded.numpy(), levels)


def hinges(values: Tensor, levels: Sequence[float]) -> Tensor:
    """[rows] -> [rows, knots]: how far each value lies above each of these quantiles."""
    knots = values.new_tensor(knots_of(values, levels))
    column = torch.zeros(len(knots), dtype=torch.long)
    return along_segments(values[:, None], column, knots, knots + math.inf) - knots


class Segments(nn.Module):
    """[rows, inputs] -> [rows, segments]: how far an input has gone along each of its segments.

    Distances run from the input's mean, and the outer segments never end. Where data is dense a
    bend must be steep to matter, so `stretch` says how much to magnify each segment.
    """

    column: Tensor
    start: Tensor
    end: Tensor
    stretch: Tensor

    def __init__(self, knots: Mapping[int, Sequence[float]]) -> None:
        super().__init__()
        column, start, end = _between(knots)
        stretch = 1 / (end - start).clamp(min=NARROWEST)
        start[column.diff(prepend=torch.tensor([-1])) != 0] = -math.inf
        end[column.diff(append=torch.tensor([-1])) != 0] = math.inf
        self.register_buffer("column", column, persistent=False)
        for name, numbers in {"start": start, "end": end, "stretch": stretch}.items():
            self.register_buffer(name, numbers.float(), persistent=False)

    def __len__(self) -> int:
        return len(self.column)

    def forward(self, x: Tensor) -> Tensor:
        at_the_mean = torch.zeros_like(self.start).clamp(self.start, self.end)
        return along_segments(x, self.column, self.start, self.end) - at_the_mean


class Bins(nn.Module):
    """[rows, columns] -> [rows, bins]: how far through each bin, from 0 to 1, less its mean.

    The knots are learned from a table, and stored. Beyond the outer ones the curve is flat.
    """

    column: Tensor
    start: Tensor
    width: Tensor
    centre: Tensor

    def __init__(self) -> None:
        super().__init__()
        self.register_buffer("column", torch.zeros(0, dtype=torch.long))
        for name in ("start", "width", "centre"):
            self.register_buffer(name, torch.zeros(0))

    def __len__(self) -> int:
        return len(self.column)

    def learn(self, table: Tensor, most: int) -> None:
        levels = np.linspace(0, 1, most + 1).tolist()
        knots = {number: knots_of(values, levels) for number, values in enumerate(table.T)}
        self.column, start, end = _between(knots)
        self.start, self.width = start.to(table), (end - start).to(table)
        self.centre = torch.zeros_like(self.start)
        self.centre = self.forward(table).mean(dim=0)

    def forward(self, table: Tensor) -> Tensor:
        held = along_segments(table, self.column, self.start, self.start + self.width)
        return (held - self.start) / self.width - self.centre


def _between(knots: Mapping[int, Sequence[float]]) -> tuple[Tensor, Tensor, Tensor]:
    """Each segment's column, start and end. A column with two knots needs no curve."""
    segments = [
        (column, start, end)
        for column, own in knots.items()
        if len(own) > 2
        for start, end in pairwise(own)
    ]
    column, start, end = torch.tensor(segments, dtype=torch.float64).view(-1, 3).T.contiguous()
    return column.long(), start, end
