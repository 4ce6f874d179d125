"""What people compare a dimension with, and how they feel a gain or a loss against that."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
import torch

from sda_core.analysis.dimensions.cards.probes import Sample
from sda_core.analysis.dimensions.cards.ruler import Ruler
from sda_core.analysis.dimensions.draws import FEW_ROWS, Draws, Interval
from sda_core.analysis.dimensions.trends import quantile
from sda_core.choices.menus import Menus
from sda_core.choices.values.cells import Floats
from sda_core.model.explanation import Explanation
from sda_core.model.tensors import encode
from sda_core.scoring.scorer import Scorer

POINTS_A_SIDE = 12


@dataclass(frozen=True)
class Reference:
    """A dimension's reference point. It has amounts only if it has a `ruler`.

    Attributes:
        loss_aversion: A loss against an equal gain. None unless it is clearly not 1.
        typical: The median over sets. `usual` has the 10th and 90th percentiles.
        curve: The log-odds of each `amount` near the typical one: `value`, `low` and `high`.
        label: The name and unit of those amounts.
    """

    loss_aversion: Interval | None
    ruler: Ruler | None = None
    typical: Interval | None = None
    usual: tuple[float, float] | None = None
    curve: pd.DataFrame | None = None
    label: str = ""


def references(
    draws: Draws, sample: Sample, terms: Explanation, rulers: dict[int, Ruler | None]
) -> dict[int, Reference]:
    """By dimension. Under a straight line a reference cancels out, so only clear bends have one."""
    real = ~terms.data.is_none
    counts = terms.data.weights[terms.data.set_of_row[real]]
    gaps = quantile(np.abs(terms.relative[real]), 0.9, counts).clip(min=1e-6)

    def shape(scorer: Scorer) -> Floats:
        loss, half_gain, gain = _felt(scorer, np.array([-gaps, gaps / 2, gaps]))
        return np.array([np.log(-loss / gain), 1 - gain / (2 * half_gain)])

    kinks, bends = draws.figures(shape)
    found = {}
    for dimension, ruler in rulers.items():
        kink, bend = kinks[dimension - 1], bends[dimension - 1]
        if kink.is_clear() or bend.is_clear():
            aversion = kink.interval().through(np.exp) if kink.is_clear() else None
            found[dimension] = (
                _in_amounts(draws, sample, terms, ruler, aversion) if ruler else Reference(aversion)
            )
    return found


def in_one_set(draws: Draws, ruler: Ruler, menus: Menus) -> Interval:
    batch = encode(menus, draws.model.encoding)

    def reference(scorer: Scorer) -> Floats:
        return ruler.amounts(scorer, scorer(batch).reference[:1, ruler.dimension - 1].numpy())

    return draws.figures(reference)[0].interval()


def _in_amounts(
    draws: Draws, sample: Sample, terms: Explanation, ruler: Ruler, aversion: Interval | None
) -> Reference:
    data, column, own = terms.data, ruler.dimension - 1, draws.model.scorer
    by_row = ruler.amounts(own, terms.reference[:, column])
    low, typical, high = quantile(by_row[data.first_rows], np.array([0.1, 0.5, 0.9]), data.weights)
    reach = np.quantile(
        np.abs(ruler.amounts(own, terms.value[:, column]) - by_row)[~data.is_none], 0.9
    )
    lowest, highest = min(ruler.low, typical), max(ruler.high, typical)
    steps = np.arange(-POINTS_A_SIDE, POINTS_A_SIDE + 1) / POINTS_A_SIDE
    amounts = np.unique((typical + reach * steps).clip(lowest, highest))
    batch = encode(sample.copies(sample.some_sets(FEW_ROWS, 1))[0], draws.model.encoding)

    def measure(scorer: Scorer) -> Floats:
        """The mean reference, whose error is steadier than a median's, and then the curve."""
        seen, firsts = scorer(batch), batch.sets.starts
        centre = np.mean(ruler.amounts(scorer, seen.reference[firsts, column].numpy()))
        at_reference, *values = ruler.values(scorer, np.r_[typical, amounts])
        relative = np.tile((values - at_reference)[:, None], draws.model.dimensions)
        weight = float(seen.weight[firsts, column].mean())
        return np.concatenate([[centre], weight * _felt(scorer, relative)[:, column]])

    median, *felt = draws.figures(measure, np.r_[typical, measure(own)[1:]])
    curve = pd.DataFrame([point.interval() for point in felt]).assign(amount=amounts)
    label = draws.model.roles.label(ruler.column)
    return Reference(aversion, ruler, median.interval(), (low, high), curve, label)


def _felt(scorer: Scorer, relative: Floats) -> Floats:
    return scorer.felt(torch.from_numpy(relative)).numpy()
