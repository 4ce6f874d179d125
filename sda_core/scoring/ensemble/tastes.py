"""Terms that stand for people who differ: half lean one way along a line, and half the other.

With scores g + h for some and g - h for the rest, the crowd chooses as if by g + log cosh(h - r),
where r is one number for the set. That is a term of Eq. 5, so mixing keeps the score a sum.
"""

import torch
from torch import Tensor, nn

from sda_core.scoring.parts import narrow_product
from sda_core.scoring.sets import Sets

TASTES = 3
# People begin nearly alike. Exactly alike is a saddle, which training would never leave.
FIRST_SPREAD = 0.15
# Below this, a chord is taken as the tangent.
TINY = 1e-6


class Tastes(nn.Module):
    """Each is a line through the attributes. Along the last, people also differ in their care."""

    def __init__(self) -> None:
        super().__init__()
        self.lines, self.care = nn.Parameter(torch.zeros(0)), nn.Parameter(torch.zeros(0))

    def begin(self, slopes: Tensor) -> None:
        """The first line starts near each member's logit, and the others at random."""
        members, inputs = slopes.shape
        lines = torch.randn(members, TASTES, inputs) * inputs**-0.5
        lines[:, 0] += nn.functional.normalize(slopes)
        self.lines.data, self.care.data = (
            FIRST_SPREAD * lines,
            torch.full((members, 1), FIRST_SPREAD),
        )

    def leaning(self, x: Tensor, score: Tensor, who: slice) -> Tensor:
        """h, as [rows, members, tastes], from the members' scores before tastes."""
        lines = self.lines[who]
        along = narrow_product(x, lines.flatten(0, 1).T).view(len(x), -1, TASTES)
        return along + score[:, :, None] * self.scaling[who]

    @property
    def scaling(self) -> Tensor:
        """[members, tastes]: how much of the score itself is in each leaning."""
        return nn.functional.pad(self.care.tanh(), (TASTES - 1, 0))


def balance(sets: Sets, score: Tensor, leaning: Tensor) -> Tensor:
    """r, as [sets, members, tastes]: the leaning at which both halves like an option equally."""
    halves = score[:, :, None] + torch.cat([leaning, -leaning], dim=2)
    one_half, other_half = sets.log_sum_exp(halves).chunk(2, dim=2)
    return (one_half - other_half) / 2


def felt(leaning: Tensor, balance: Tensor) -> Tensor:
    """The term, less what the set alone gives every option."""
    gap = leaning - balance
    return gap.logaddexp(-gap) - balance.logaddexp(-balance)


def chord(leaning: Tensor, balance: Tensor) -> Tensor:
    """`felt` for each unit of leaning."""
    tangent = (leaning / 2 - balance).tanh()
    return (felt(leaning, balance) / leaning).where(leaning.abs() > TINY, tangent)
