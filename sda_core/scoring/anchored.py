"""The anchored model's scorer: an aggregator that claims nothing for which it had no data."""

import torch
from torch import Tensor, nn

from sda_core.scoring.aggregator import Aggregator
from sda_core.scoring.batch import Batch
from sda_core.scoring.parts import SetValues, Shape
from sda_core.scoring.scorer import Terms
from sda_core.specs.spec import Spec


class OptOut(nn.Module):
    """The log-odds of "none of these" against all of a set's options together, [sets].

        constant + context . by_context - lambda * logsumexp over the options of V(x)
        V(x) = sum over dimensions i of  scale_i * f_i(x)

    This is the upper level of a nested logit (McFadden 1978). V ignores the set, so taking an
    option away, or making it worse, always raises the share of none, in a set of any size.
    """

    def __init__(self, shape: Shape) -> None:
        super().__init__()
        self.constant = nn.Parameter(torch.zeros(1))
        self.by_context = nn.Parameter(torch.zeros(shape.context, 1))
        self.log_dissimilarity = nn.Parameter(torch.zeros(1))
        self.log_scale = nn.Parameter(torch.zeros(shape.dimensions))

    def forward(self, values: Tensor, batch: Batch) -> Tensor:
        inclusive = batch.sets.log_sum_exp(values @ self.log_scale.exp())
        inclination = self.constant + (batch.context @ self.by_context).squeeze(1)
        return inclination - self.log_dissimilarity.exp() * inclusive


class Anchored(Aggregator):
    """Eq. 5 shares out the choices that go to real options, and `OptOut` says how many do.

    A set larger or smaller than any in training is weighted as one of the nearest size that was.
    """

    name = "anchored"

    def __init__(self, spec: Spec, shape: Shape) -> None:
        super().__init__(spec, shape)
        self.opt_out = OptOut(shape) if shape.has_none else None

    def ingredients(self, batch: Batch) -> tuple[Tensor, Tensor, Tensor]:
        """With a none option, values gain a last column that flags it, and references its score."""
        sets = batch.sets
        seen = SetValues(self.values(batch), sets, batch.context)
        seen.sizes = sets.real_sizes.clamp(*self.shape.set_sizes)
        value = seen.values
        reference, weight = sets.spread(self.reference(seen)), sets.spread(self.weight(seen))
        if self.opt_out is None:
            return value, reference, weight
        all_options = sets.log_sum_exp(super().combine(value, reference, weight).score)
        score = all_options + self.opt_out(value * self.get_buffer("weight.unit"), batch)
        is_none = batch.x[:, -1:]
        reference = torch.column_stack([reference, sets.spread(score)])
        return torch.column_stack([value, is_none]), reference, weight

    def combine(self, value: Tensor, reference: Tensor, weight: Tensor) -> Terms:
        """The none option has no dimensions. Its score is shared equally among their terms."""
        if self.opt_out is None:
            return super().combine(value, reference, weight)
        is_none, score = value[:, -1:] > 0, reference[:, -1:]
        terms = super().combine(value[:, :-1], reference[:, :-1], weight)
        contribution = terms.contribution.where(~is_none, score / self.shape.dimensions)
        return terms._replace(perceived=contribution / weight, contribution=contribution)
