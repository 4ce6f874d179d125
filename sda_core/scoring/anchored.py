"""The anchored model's scorer: an aggregator that claims nothing for which it had no data."""

import torch
from torch import Tensor, nn

from sda_core.scoring.aggregator import Aggregator
from sda_core.scoring.batch import Batch
from sda_core.scoring.parts import SetValues, Shape
from sda_core.scoring.scorer import Ingredients, Terms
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

    @property
    def none_ignores_context(self) -> bool:
        return self.opt_out is not None

    def ingredients(self, batch: Batch) -> Ingredients:
        sets = batch.sets
        seen = SetValues(self.values(batch), sets, batch.context)
        seen.sizes = sets.real_sizes.clamp(*self.shape.set_sizes)
        ingredients = self.ingredients_of(batch.x, seen)
        if self.opt_out is None:
            return ingredients
        all_options = sets.log_sum_exp(super().combine(ingredients).score)
        score = all_options + self.opt_out(seen.values * self.get_buffer("weight.unit"), batch)
        return ingredients._replace(none_score=sets.spread(score))

    def combine(self, ingredients: Ingredients) -> Terms:
        """The none option has no dimensions. Its score is shared equally among their terms."""
        terms = super().combine(ingredients)
        if self.opt_out is None:
            return terms
        is_none, score = ingredients.x[:, -1:] > 0, ingredients.none_score[:, None]
        contribution = terms.contribution.where(~is_none, score / self.shape.dimensions)
        return terms._replace(perceived=contribution / terms.weight, contribution=contribution)
