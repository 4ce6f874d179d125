"""What people compare a dimension with, in the data's sets or in one."""

from dataclasses import dataclass

import numpy as np
from torch import Tensor

from sda_core.analysis.dimensions.cards.probes import FEW_ROWS, Sample
from sda_core.analysis.dimensions.cards.ruler import Ruler
from sda_core.analysis.dimensions.trends import quantile
from sda_core.analysis.inference.figure import Figure, Interval
from sda_core.analysis.inference.uncertainty import estimate
from sda_core.choices.menus import Menus
from sda_core.model.choice_model import ChoiceModel
from sda_core.model.explanation import Explanation
from sda_core.model.tensors import encode


@dataclass(frozen=True)
class Reference:
    """A dimension's reference point. It has amounts only if it has a `ruler`.

    Attributes:
        typical: The median over sets. `usual` has the 10th and 90th percentiles.
    """

    ruler: Ruler | None = None
    typical: Interval | None = None
    usual: tuple[float, float] | None = None


def reference(
    model: ChoiceModel, sample: Sample, terms: Explanation, ruler: Ruler | None
) -> Reference:
    return _in_amounts(model, sample, terms, ruler) if ruler else Reference()


def in_one_set(model: ChoiceModel, ruler: Ruler, menus: Menus) -> Interval:
    batch = encode(menus, model.encoding)

    def reference(model: ChoiceModel) -> Tensor:
        value = model.scorer(batch).reference[:1, ruler.dimension - 1]
        return ruler.scaled_amounts(model.scorer, value)

    return _unscaled(ruler, estimate(reference, model)[0])


def _in_amounts(model: ChoiceModel, sample: Sample, terms: Explanation, ruler: Ruler) -> Reference:
    data, column = terms.data, ruler.dimension - 1
    by_row = ruler.amounts(model.scorer, terms.reference[:, column])
    low, typical, high = quantile(by_row[data.first_rows], np.array([0.1, 0.5, 0.9]), data.weights)
    batch = encode(sample.some(FEW_ROWS), model.encoding)

    def centre(model: ChoiceModel) -> Tensor:
        """The mean reference, whose error is steadier than a median's."""
        values = model.scorer(batch).reference[batch.sets.starts, column]
        return ruler.scaled_amounts(model.scorer, values).mean()

    median = Figure(ruler.scale.forward(np.asarray(typical)), estimate(centre, model).loadings)
    return Reference(ruler, typical=_unscaled(ruler, median), usual=(low, high))


def _unscaled(ruler: Ruler, scaled: Figure) -> Interval:
    return Interval(*ruler.scale.inverse(np.array(scaled.interval())).tolist())
