"""The formula, written once."""

from torch import Tensor

from sda_core.scoring.batch import Batch
from sda_core.scoring.comparisons import COMPARISONS
from sda_core.scoring.curves import CURVES
from sda_core.scoring.parts import SetValues, Shape
from sda_core.scoring.references import REFERENCES
from sda_core.scoring.scorer import Scorer, Terms
from sda_core.scoring.values import VALUES
from sda_core.scoring.weights import WEIGHTS
from sda_core.specs.spec import Spec


class Aggregating(Scorer):
    """A sum of terms, made of three ingredients that What if can swap one at a time."""

    def ingredients(self, batch: Batch) -> tuple[Tensor, Tensor, Tensor]:
        """Each row's values, and its set's references and weights."""
        raise NotImplementedError

    def combine(self, value: Tensor, reference: Tensor, weight: Tensor) -> Terms:
        """The terms for any values, references and weights, given row by row."""
        raise NotImplementedError

    def forward(self, batch: Batch) -> Terms:
        return self.combine(*self.ingredients(batch))


class Aggregator(Aggregating):
    """g(x | s) = sum over i of w_i(s) * mu(f_i(x) - r_i(s)), with the parts that a spec names."""

    def __init__(self, spec: Spec, shape: Shape) -> None:
        super().__init__(spec, shape)
        self.value = VALUES[spec.value](shape)
        self.reference = REFERENCES[spec.reference](shape)
        self.compare = COMPARISONS[spec.comparison]
        self.curve = CURVES[spec.curve](shape)
        self.weight = WEIGHTS[spec.weight](shape)

    def ingredients(self, batch: Batch) -> tuple[Tensor, Tensor, Tensor]:
        seen = SetValues(self.values(batch), batch.sets, batch.context)
        spread = batch.sets.spread
        return seen.values, spread(self.reference(seen)), spread(self.weight(seen))

    def combine(self, value: Tensor, reference: Tensor, weight: Tensor) -> Terms:
        relative = self.compare(value, reference, weight)
        perceived = self.felt(relative)
        return Terms(value, reference, relative, perceived, weight, weight * perceived)

    def score(self, batch: Batch) -> Tensor:
        return self.forward(batch).score

    def values(self, batch: Batch) -> Tensor:
        values: Tensor = self.value(batch)
        return values

    def felt(self, relative: Tensor) -> Tensor:
        perceived: Tensor = self.curve(relative)
        return perceived
