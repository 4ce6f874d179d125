"""Between a dimension's values and the amounts of its main attribute."""

from dataclasses import replace

import numpy as np
import torch
from torch import Tensor

from sda_core.analysis.edits import own_column
from sda_core.choices.encoding.attributes import Amount
from sda_core.choices.values.cells import Floats
from sda_core.choices.values.transforms import OF_NUMBERS, Scale
from sda_core.model.choice_model import ChoiceModel
from sda_core.model.tensors import probe_of
from sda_core.scoring.batch import Batch
from sda_core.scoring.scorer import Scorer

UNCHANGED = Scale(np.asarray, np.asarray)


class Ruler:
    """Amounts are in the user's own `column`. A pool's other attributes are at their averages."""

    def __init__(self, model: ChoiceModel, dimension: int, attribute: Amount) -> None:
        encoding = model.encoding
        self.dimension, self.column = dimension, own_column(model, attribute.name)
        transform = encoding.transform_named(attribute.name)
        self.scale = OF_NUMBERS[transform.kind] if transform else UNCHANGED
        self.attribute, self._amount, self._encoding = attribute.name, attribute, encoding
        self._knots = np.array(attribute.knots)
        self.low, self.high = self.scale.inverse(self._knots[[0, -1]])
        self._batch = probe_of(self._inputs(self._knots), encoding)

    def sets_of(self, amounts: Floats, chooser: Tensor) -> Batch:
        """From [sets, options]: options that are otherwise average, before this chooser."""
        sets, options = amounts.shape
        batch = Batch.of(self._inputs(self.scale.forward(amounts.ravel())), [options] * sets)
        return replace(batch, context=chooser.expand(sets, -1))

    def direction(self, scorer: Scorer) -> int:
        """1 if more is better, and -1 if less is."""
        return 1 if self._at_knots(scorer).diff().sum() >= 0 else -1

    def scaled_amounts(self, scorer: Scorer, values: Tensor) -> Tensor:
        """As the model reads them, before `scale.inverse`. The curve must not turn."""
        at_knots, order = self._at_knots(scorer).sort()
        return _interpolated(values, at_knots, torch.from_numpy(self._knots)[order])

    def amounts(self, scorer: Scorer, values: Floats) -> Floats:
        return self.scale.inverse(self.scaled_amounts(scorer, torch.tensor(values)).numpy())

    def _inputs(self, scaled: Floats) -> Tensor:
        x = np.zeros((len(scaled), len(self._encoding.inputs)))
        column = self._encoding.spans[self.attribute].start
        x[:, column] = (scaled - self._amount.mean) / self._amount.scale
        return torch.from_numpy(x)

    def _at_knots(self, scorer: Scorer) -> Tensor:
        return scorer.values(self._batch)[:, self.dimension - 1]


def _interpolated(x: Tensor, knots: Tensor, heights: Tensor) -> Tensor:
    """Straight between the knots, and beyond them."""
    left = torch.searchsorted(knots[1:-1].detach(), x.detach().contiguous())
    return heights[left] + (x - knots[left]) * (heights.diff() / knots.diff())[left]


def turning(model: ChoiceModel) -> set[str]:
    """The amounts whose curve may both rise and fall."""
    return {model.encoding.attributes[number].name for number in model.spec.structure.turning}


def ruler_of(model: ChoiceModel, dimension: int, attributes: list[str]) -> Ruler | None:
    """For the first of these attributes on which one amount stands for each value."""
    for name in attributes:
        own = model.encoding.attribute(name)
        if isinstance(own, Amount) and not own.is_yes_or_no and name not in turning(model):
            return Ruler(model, dimension, own)
    return None
