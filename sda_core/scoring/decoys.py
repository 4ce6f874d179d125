"""The lessons' fifth dial: an option that another beats on every dimension is a decoy."""

import torch
from torch import Tensor, nn

from sda_core.scoring.aggregator import Aggregator
from sda_core.scoring.batch import Batch
from sda_core.scoring.dominance import dominance_in
from sda_core.scoring.parts import Shape
from sda_core.scoring.scorer import Terms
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
        terms = super().forward(batch)
        dominates, is_dominated = dominance_in(terms.value, batch.sets).T
        term = self.dominance * (WINNERS_PART * dominates - is_dominated)

        def with_blank(step: Tensor) -> Tensor:
            return nn.functional.pad(step, (0, 1), value=torch.nan)

        return Terms(
            value=with_blank(terms.value),
            reference=with_blank(terms.reference),
            relative=with_blank(terms.relative),
            perceived=with_blank(terms.perceived),
            weight=with_blank(terms.weight),
            contribution=torch.column_stack([terms.contribution, term]),
        )
