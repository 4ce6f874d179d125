"""Which options beat a rival outright, and which are beaten outright."""

import torch
from torch import Tensor

from sda_core.scoring.ranks import TIE
from sda_core.scoring.sets import Sets


@torch.no_grad()
def dominance_in(values: Tensor, sets: Sets) -> Tensor:
    """[rows, 2] of 0 or 1: whether an option dominates a rival, and whether one dominates it.

    To dominate is to be no lower in any column, and higher in one. "None" takes no part.
    """
    rows = torch.arange(len(values), device=values.device)
    start, size = sets.spread(sets.starts), sets.spread(sets.sizes)
    real = torch.ones_like(rows, dtype=torch.bool) if sets.real is None else sets.real
    found = values.new_zeros(len(values), 2, dtype=torch.bool)
    # Each option meets the one so many places on, so that memory never grows with a set's square.
    for places in range(1, int(sets.sizes.max())):
        rival = start + (rows - start + places) % size
        lead = values - values[rival]
        ahead, behind = (lead > TIE).any(dim=1), (lead < -TIE).any(dim=1)
        outright = torch.column_stack([ahead & ~behind, behind & ~ahead])
        found |= outright & (real & real[rival])[:, None]
    return found.to(values.dtype)
