"""How each mechanism of context differs between the conditions of an experiment."""

from typing import NamedTuple

import torch
from torch import Tensor, nn

from sda_core.scoring.parts import Shape
from sda_core.scoring.personal.parts import each_times


class Shifts(NamedTuple):
    """What a set's condition adds to the parameters. `place` moves a blend from worst to best."""

    log_aversion: Tensor
    place: Tensor
    by_range: Tensor
    by_total_range: Tensor
    dominance: Tensor


class Conditions(nn.Module):
    """The flags of the levels are centred, so the shifts average zero over the data."""

    def __init__(self, shape: Shape) -> None:
        super().__init__()
        self.columns = list(shape.conditions)
        self.widths = [*[shape.dimensions] * 3, 1, 2]
        self.effects = nn.Parameter(torch.zeros(len(self.columns), sum(self.widths)))

    def forward(self, context: Tensor) -> Shifts:
        shifts = each_times(context[:, self.columns], self.effects)
        return Shifts(*shifts.split(self.widths, dim=1))
