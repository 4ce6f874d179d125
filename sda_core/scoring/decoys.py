"""The lessons' fifth dial: an option that another beats on every dimension is a decoy."""

import torch
from torch import nn

from sda_core.scoring.aggregator import Aggregator
from sda_core.scoring.batch import Batch
from sda_core.scoring.dominance import dominance_in
from sda_core.scoring.parts import Shape
from sda_core.scoring.scorer import Terms
from sda_core.specs.spec import Spec

# In Noguchi and Stewart's counts, the option that dominates gains about half what the decoy loses.
WINNERS_PART = 0.5


class WithDominance(Aggregator):
    """An aggregator with one more term, which is no dimension's.

        g(x | s) + dominance * (WINNERS_PART * [x dominates an option] - [an option dominates x])

    No spec names it, so a model file cannot hold it.
    """

    def __init__(self, spec: Spec, shape: Shape) -> None:
        super().__init__(spec, shape)
        self.dominance = nn.Parameter(torch.tensor(0.0))

    def forward(self, batch: Batch) -> Terms:
        terms = super().forward(batch)
        dominates, is_dominated = dominance_in(terms.value, batch.sets).T
        term = self.dominance * (WINNERS_PART * dominates - is_dominated)
        return terms._replace(others=term[:, None])

    @property
    def other_terms(self) -> tuple[str, ...]:
        return ("dominance",)
