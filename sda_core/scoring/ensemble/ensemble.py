"""The ensemble as it is read: its hundreds of terms, regrouped by attribute and by mechanism."""

import torch
from torch import Tensor

from sda_core.scoring.batch import Batch
from sda_core.scoring.ensemble.members import PIECE_ROWS, Members
from sda_core.specs.offers import Offers
from sda_core.specs.spec import Spec

# Per row. It settles the columns that say the same thing, and barely moves the rest.
RIDGE = 1e-6


class Ensemble(Members):
    name = "ensemble"

    @classmethod
    def offers(cls, spec: Spec) -> Offers:
        return Offers(
            causes=True,
            mechanisms=True,
            bends_between_knots=True,
            position="contribution",
            most_dimensions=0,
        )

    def learn_own_values(self, batch: Batch) -> None:
        """For each attribute, regress its term on its own columns, within sets."""
        own = batch.sets.among_real(self.basis.own(batch.x)).double()
        terms = torch.cat([self(piece).contribution for piece in batch.pieces(PIECE_ROWS)])
        owners = self.attribute_of_column[: own.shape[1]]
        slopes = own.new_zeros(own.shape[1])
        for number, term in enumerate(batch.sets.among_real(terms).double().T):
            slopes[owners == number] = _regress(own[:, owners == number], term[:, None])[:, 0]
        self.own_slopes = slopes

    def by_mechanism(self, batch: Batch) -> Tensor:
        """[real rows, attributes, mechanisms]. They sum to each term less its mean in the set.

        Three things are taken away from a term in turn: the chooser, the set's weights, and the
        attribute's own value. Each remainder is regressed on the attribute's own splines, then on
        its gaps too, and a mechanism is credited only with what those cannot draw. So an effect
        that an option's own value could explain is never called context.
        """
        anyone = self.basis.situation(batch)
        anyone[:, self.basis.of_the_chooser] = 0
        ingredients = self.ingredients(batch, anyone)
        at_mean_weights = ingredients._replace(weight=ingredients.weight.mean(dim=0, keepdim=True))
        # Each is [real rows, attributes].
        whole = batch.sets.among_real(self(batch).contribution)
        for_anyone = batch.sets.among_real(self.combine(ingredients).contribution)
        in_any_set = batch.sets.among_real(self.combine(at_mean_weights).contribution)
        own = batch.sets.among_real(self.values(batch))
        # Due to the weights, to the chooser, and to other attributes.
        steps = torch.stack([for_anyone - in_any_set, whole - for_anyone, in_any_set - own], dim=2)

        columns = batch.sets.among_real(self.basis.option(batch.x, ingredients.reference))
        is_own = torch.arange(columns.shape[1]) < len(self.own_slopes)
        parts = []
        for number, step in enumerate(steps.unbind(dim=1)):
            belongs = self.attribute_of_column == number
            by_value = _project(columns[:, belongs & is_own], step)
            by_value_and_gaps = _project(columns[:, belongs], step)
            own_value = own[:, number] + by_value.sum(dim=1)
            reference_points = (by_value_and_gaps - by_value).sum(dim=1)
            parts.append(
                torch.column_stack([own_value, reference_points, step - by_value_and_gaps])
            )
        return torch.stack(parts, dim=1)


def _regress(columns: Tensor, targets: Tensor) -> Tensor:
    ridge = RIDGE * max(1, len(columns)) * torch.eye(columns.shape[1])
    slopes: Tensor = torch.linalg.solve(columns.T @ columns + ridge, columns.T @ targets)
    return slopes


def _project(columns: Tensor, targets: Tensor) -> Tensor:
    return columns @ _regress(columns, targets)
