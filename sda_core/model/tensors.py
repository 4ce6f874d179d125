"""The bridge from tables to tensors."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import accumulate

import numpy as np
import torch

from sda_core.choices.data import ChoiceData
from sda_core.choices.encoding.attributes import Amount, Attribute
from sda_core.choices.encoding.encoding import Encoding
from sda_core.scoring.batch import Batch
from sda_core.scoring.parts import Shape
from sda_core.scoring.sets import Sets
from sda_core.specs.spec import Spec


def to_batch(data: ChoiceData, encoding: Encoding) -> Batch:
    """All of `data` in double precision, with its rows in `data.order`."""
    return _packed(_by_column(data, encoding))


def to_pieces(data: ChoiceData, encoding: Encoding) -> Iterator[Batch]:
    """The same a piece at a time, which saves a copy of the whole."""
    return map(_packed, _by_column(data, encoding).pieces())


def _packed(batch: Batch) -> Batch:
    return replace(batch, x=batch.x.contiguous())


def _by_column(data: ChoiceData, encoding: Encoding) -> Batch:
    labelled = data.roles.chosen is not None
    picks = data.picks * data.weights[data.set_of_row] if labelled else np.zeros(len(data.table))
    real = torch.from_numpy(~data.is_none[data.order]) if data.is_none.any() else None
    x = torch.from_numpy(encoding.encode_options(data))
    return Batch(
        x=x if data.is_grouped else x[torch.from_numpy(data.order)],
        context=torch.from_numpy(encoding.encode_context(data)),
        sets=Sets(torch.from_numpy(data.sizes), real),
        picks=torch.from_numpy(picks[data.order]),
    )


def shape_of(spec: Spec, encoding: Encoding, dimensions: int, item: str = "") -> Shape:
    """`item` is the column that names the option, if coefficients differ by it."""
    inputs = [*encoding.inputs, *encoding.context_inputs]

    def columns(*names: str) -> tuple[int, ...]:
        return tuple(inputs.index(own) for name in names for own in encoding.attribute(name).inputs)

    grouped_by = item if spec.by_option else spec.nests
    return Shape(
        inputs=len(encoding.inputs),
        context=len(encoding.context_inputs),
        dimensions=dimensions,
        width=spec.width,
        knots=_knots(encoding.attributes),
        context_knots=_knots(encoding.context),
        owners=tuple(n for n, owner in enumerate(encoding.attributes) for _ in owner.inputs),
        groups=columns(grouped_by) if grouped_by else (),
        by_option=columns(*spec.by_option),
        centres=(
            *_centres(encoding.attributes),
            *[0.0] * encoding.has_none,
            *_centres(encoding.context),
        ),
    )


def _centres(attributes: tuple[Attribute, ...]) -> list[float]:
    return [centre for attribute in attributes for centre in attribute.centres]


def _knots(attributes: tuple[Attribute, ...]) -> dict[int, list[float]]:
    """Each numeric input's column, with its knots in standard units."""
    columns = accumulate((len(attribute.inputs) for attribute in attributes), initial=0)
    return {
        column: [(knot - attribute.mean) / attribute.scale for knot in attribute.knots]
        for column, attribute in zip(columns, attributes, strict=False)
        if isinstance(attribute, Amount)
    }
