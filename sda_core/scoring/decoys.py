"""The lessons' fifth dial: an option that another beats on every dimension is a decoy."""

import torch
from torch import Tensor, nn

from sda_core.scoring.aggregator import Aggregator
from sda_core.scoring.batch import Batch
from sda_core.scoring.parts import Shape
from sda_core.scoring.scorer import Terms
from sda_core.scoring.sets import Sets
from sda_core.specs.spec import Spec

# In Noguchi and Stewart's counts, the option that dominates gains about half what the decoy loses.
WINNERS_PART = 0.5


class WithDominance(Aggregator):
    """An aggregator with one more term, which has a contribution and nothing else.

        g(x | s) + dominance * (WINNERS_PART * [x dominates an option] - [an option dominates x])

    No spec names it, so a model file cannot hold it.
    """

    def __init__(self, spec: Spec, shape: Shape) -> None:
        super().__init__(spec, shape)
        self.dominance = nn.Parameter(torch.tensor(0.0))

    def forward(self, batch: Batch) -> Terms:
        *steps, contribution = terms = super().forward(batch)
        dominates, is_dominated = dominance_in(terms.value, batch.sets)
        term = self.dominance * (WINNERS_PART * dominates - is_dominated)
        blank = torch.full_like(term, torch.nan)
        padded = [torch.column_stack([step, blank]) for step in steps]
        return Terms(*padded, torch.column_stack([contribution, term]))  # type: ignore[call-arg]


def dominance_in(values: Tensor, sets: Sets) -> tuple[Tensor, Tensor]:
    """Two [rows] of 0 or 1: whether a row dominates another of its set, and is dominated by one.

    To dominate is to be as good on every dimension, and better on at least one.
    """
    # Each row, once for every row of its set.
    pairs = Sets(sets.spread(sets.sizes))
    place = torch.arange(len(pairs.index)) - pairs.spread(pairs.starts)
    other = pairs.spread(sets.spread(sets.starts)) + place
    lead = (pairs.spread(values) - values[other]).detach()
    least, most = lead.aminmax(dim=1)
    wins, losses = (least >= 0) & (most > 0), (most <= 0) & (least < 0)
    return pairs.max(wins.to(values.dtype)), pairs.max(losses.to(values.dtype))
