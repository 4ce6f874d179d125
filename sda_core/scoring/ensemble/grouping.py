"""The ensemble's terms, regrouped by attribute and by mechanism.

Each mechanism is credited only with what those before it cannot draw. So an effect that an
option's own value could explain is never called context.
"""

import torch
from torch import Tensor

from sda_core.scoring.batch import Batch
from sda_core.scoring.ensemble.ensemble import CACHED_ROWS, Ensemble

MECHANISMS = ("own value", "reference points", "weights", "the chooser", "other attributes")
# Per row. It settles the columns that say the same thing, and barely moves the rest.
RIDGE = 1e-6


def own_values(ensemble: Ensemble, batch: Batch) -> Tensor:
    """For each attribute, the curve over its own columns that comes nearest to its term."""
    own = _within(batch, ensemble.senses.own(batch.x)).double()
    terms = torch.cat([ensemble(piece).contribution for piece in batch.pieces(CACHED_ROWS)])
    owners = ensemble.attribute_of_column[: own.shape[1]]
    slopes = own.new_zeros(own.shape[1])
    for number, term in enumerate(_within(batch, terms).double().T):
        slopes[owners == number] = _regress(own[:, owners == number], term[:, None])[:, 0]
    return slopes


def by_mechanism(ensemble: Ensemble, batch: Batch) -> Tensor:
    """[real rows, attributes, mechanisms]. They sum to each term less its mean in the set."""
    senses = ensemble.senses
    anyone = senses.situation(batch)
    anyone[:, senses.of_the_chooser] = 0
    x, references, weights = ensemble.ingredients(batch, anyone)
    whole, for_anyone, in_any_set = (
        _within(batch, terms.contribution)
        for terms in (
            ensemble(batch),
            ensemble.combine(x, references, weights),
            ensemble.combine(x, references, weights.mean(dim=0, keepdim=True)),
        )
    )
    columns, own = (
        _within(batch, senses.option(x, references)),
        _within(batch, ensemble.values(batch)),
    )
    is_own = torch.arange(columns.shape[1]) < len(ensemble.own_slopes)
    steps = torch.stack([for_anyone - in_any_set, whole - for_anyone, in_any_set - own], dim=2)
    parts = []
    for number, step in enumerate(steps.unbind(dim=1)):
        belongs = ensemble.attribute_of_column == number
        by_curve, by_gaps = (
            basis @ _regress(basis, step)
            for basis in (columns[:, belongs & is_own], columns[:, belongs])
        )
        credited = [own[:, number] + by_curve.sum(dim=1), (by_gaps - by_curve).sum(dim=1)]
        parts.append(torch.column_stack([*credited, step - by_gaps]))
    return torch.stack(parts, dim=1)


def _within(batch: Batch, table: Tensor) -> Tensor:
    """The real rows, less their set's mean."""
    centred = table - batch.sets.spread(batch.sets.mean(table))
    return centred if batch.sets.real is None else centred[batch.sets.real]


def _regress(basis: Tensor, targets: Tensor) -> Tensor:
    ridge = RIDGE * max(1, len(basis)) * torch.eye(basis.shape[1])
    slopes: Tensor = torch.linalg.solve(basis.T @ basis + ridge, basis.T @ targets)
    return slopes
