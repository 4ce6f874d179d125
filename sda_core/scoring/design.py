"""A logit's columns: the inputs, then any that differ by option."""

import torch
from torch import Tensor

from sda_core.scoring.batch import Batch
from sda_core.scoring.parts import Shape
from sda_core.scoring.sets import Sets


def design(batch: Batch, shape: Shape) -> Tensor:
    """[rows, shape.terms]. Products are not centred, so the option's constant is that at zero."""
    if not shape.by_option:
        return batch.x
    inputs = batch.with_context + batch.x.new_tensor(shape.centres)
    if batch.sets.real is not None:
        inputs = inputs * batch.sets.real[:, None]
    products = inputs[:, list(shape.by_option), None] * inputs[:, None, list(shape.groups)]
    return torch.cat([batch.x, products.flatten(1)], dim=1)


def origin_of(shape: Shape) -> Tensor:
    """[shape.terms]: what centring took off each column."""
    centres = [*shape.centres[: shape.inputs], *[0.0] * (shape.terms - shape.inputs)]
    return torch.tensor(centres, dtype=torch.float64)


def uncentred(x: Tensor, sets: Sets, origin: Tensor) -> Tensor:
    """Real options' columns from zero. Only against "none of these" does that change anything."""
    return x if sets.real is None else x + sets.real[:, None] * origin
