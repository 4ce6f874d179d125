"""Numeric inputs cut at their quantiles, so that a linear layer can draw a bent line."""

import math
from itertools import pairwise

import torch
from torch import Tensor, nn


class Segments(nn.Module):
    """[rows, inputs] -> [rows, segments]: how far an input has gone along each of its segments.

    Distances run from the input's mean, and the outer segments never end. Where data is dense a
    bend must be steep to matter, so `stretch` says how much to magnify each segment.
    """

    column: Tensor
    start: Tensor
    end: Tensor
    stretch: Tensor

    def __init__(self, knots: dict[int, list[float]]) -> None:
        super().__init__()
        column, start, end, stretch = [], [], [], []
        for index, cuts in knots.items():
            if len(cuts) > 2:
                column += [index] * (len(cuts) - 1)
                start += [-math.inf, *cuts[1:-1]]
                end += [*cuts[1:-1], math.inf]
                stretch += [1 / max(high - low, 0.05) for low, high in pairwise(cuts)]
        self.register_buffer("column", torch.tensor(column, dtype=torch.long), persistent=False)
        for name, numbers in {"start": start, "end": end, "stretch": stretch}.items():
            self.register_buffer(name, torch.tensor(numbers, dtype=torch.float32), persistent=False)

    def __len__(self) -> int:
        return len(self.column)

    def forward(self, x: Tensor) -> Tensor:
        start, end = self.start[:, None], self.end[:, None]
        # Whole rows are copied several times faster than columns are.
        gone = x.T.contiguous().index_select(0, self.column)
        # Between tensors, one clamp takes ten times as long as its two halves.
        quick = not gone.requires_grad
        gone = gone.clamp_min_(start).clamp_max_(end) if quick else gone.clamp(start, end)
        return gone.sub_(torch.zeros_like(start).clamp(start, end)).T
