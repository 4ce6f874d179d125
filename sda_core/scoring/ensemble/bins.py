"""Columns cut at their quantiles, so that a linear layer can draw any curve over them."""

import torch
from torch import Tensor, nn

# In standard deviations. Closer values count as one, so that rounding noise is never a feature.
RESOLUTION = 1e-3


class Bins(nn.Module):
    """[rows, columns] -> [rows, bins]: how far through each bin, from 0 to 1, less its mean.

    A column with two values or fewer needs no curve, and gets no bins.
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
        for number, values in enumerate((table.T / RESOLUTION).round() * RESOLUTION):
            knots = values.unique()
            if len(knots) > most + 1:
                knots = values.quantile(torch.linspace(0, 1, most + 1), interpolation="nearest")
                knots = knots.unique()
            if len(knots) > 2:
                self.column = torch.cat([self.column, torch.full((len(knots) - 1,), number)])
                self.start = torch.cat([self.start, knots[:-1]])
                self.width = torch.cat([self.width, knots.diff()])
        self.centre = torch.zeros_like(self.start)
        self.centre = self.forward(table).mean(dim=0)

    def forward(self, table: Tensor) -> Tensor:
        # Whole rows are copied several times faster than columns are.
        gone = table.T.contiguous().index_select(0, self.column)
        gone = gone.sub_(self.start[:, None]).div_(self.width[:, None]).clamp(0, 1)
        return gone.sub_(self.centre[:, None]).T
