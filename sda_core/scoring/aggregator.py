"""The formula, written once."""

from typing import NamedTuple

from torch import Tensor, nn

from sda_core.scoring.batch import Batch
from sda_core.scoring.comparisons import COMPARISONS
from sda_core.scoring.curves import CURVES
from sda_core.scoring.parts import SetValues, Shape
from sda_core.scoring.references import REFERENCES
from sda_core.scoring.values import VALUES
from sda_core.scoring.weights import WEIGHTS
from sda_core.specs.catalog import Spec


class Terms(NamedTuple):
    """Every step of the sum, each [rows, dimensions]. A vector value or reference adds an axis."""

    value: Tensor
    reference: Tensor
    relative: Tensor
    perceived: Tensor
    weight: Tensor
    contribution: Tensor

    @property
    def score(self) -> Tensor:
        return self.contribution.sum(dim=1)


class Aggregator(nn.Module):
    """g(x | s) = sum over i of w_i(s) * mu(f_i(x) - r_i(s)), with the parts that a spec names."""

    def __init__(self, spec: Spec, shape: Shape) -> None:
        super().__init__()
        self.spec = spec
        self.shape = shape
        self.value = VALUES[spec.value](shape)
        self.reference = REFERENCES[spec.reference](shape)
        self.compare = COMPARISONS[spec.comparison]
        self.curve = CURVES[spec.curve](shape)
        self.weight = WEIGHTS[spec.weight](shape)

    def forward(self, batch: Batch) -> Terms:
        seen = SetValues(self.value(batch), batch.sets, batch.context)
        spread = batch.sets.spread
        return self.combine(seen.values, spread(self.reference(seen)), spread(self.weight(seen)))

    def combine(self, value: Tensor, reference: Tensor, weight: Tensor) -> Terms:
        """The terms for any values, references and weights, given row by row."""
        relative = self.compare(value, reference)
        perceived = self.curve(relative)
        return Terms(value, reference, relative, perceived, weight, weight * perceived)

    def log_probability(self, batch: Batch) -> Tensor:
        """[rows]: the log of P(x | s), the softmax of g over each set."""
        return batch.sets.log_softmax(self(batch).score)
