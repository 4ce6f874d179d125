"""For which choosers a dimension counts for more."""

from dataclasses import dataclass
from itertools import combinations

import numpy as np
import torch
from torch import Tensor

from sda_core.analysis.dimensions.cards.probes import FEW_ROWS, MANY_ROWS, Sample
from sda_core.analysis.dimensions.sway import Sway
from sda_core.analysis.dimensions.trends import quantile
from sda_core.analysis.edits import Cell
from sda_core.analysis.inference.figure import Figure, Interval
from sda_core.analysis.inference.uncertainty import Statistic, Uncertainty
from sda_core.choices.encoding.attributes import OTHER, Amount, Attribute
from sda_core.choices.encoding.ties import Ties
from sda_core.model.choice_model import ChoiceModel

# A level of the chooser's is compared with the others if it has this share of the sets.
SMALLEST_GROUP = 0.05


@dataclass(frozen=True)
class Difference:
    """A dimension sways choosers at the `most` level `factor` times as far as at the `least`.

    There is no factor if it has no clear effect at the `least`.
    """

    trait: Attribute
    most: Cell
    least: Cell
    factor: Interval | None


def differences(model: ChoiceModel, sample: Sample, ties: Ties) -> dict[int, Difference]:
    """By dimension: the largest clear difference that one attribute of the chooser makes.

    The same sets are put to the same choosers, with only that attribute changed.
    """
    traits = model.encoding.traits
    groups = [(trait, level) for trait in traits for level in _levels(trait, sample)]
    pairs = [
        (one, other)
        for one, other in combinations(range(len(groups)), 2)
        if groups[one][0] is groups[other][0]
    ]
    if not pairs:
        return {}
    of_many, of_few = (_log_sway(model, sample, ties, groups, n) for n in (MANY_ROWS, FEW_ROWS))
    log_sway = Figure(of_many(model).numpy(), Uncertainty.of(model).loadings(of_few))
    by_dimension = {}
    for column in range(model.dimensions):
        if clearest := _clearest(log_sway[:, column], pairs):
            most, least, ratio = clearest
            factor = ratio.through(np.reciprocal) if ratio.low > 0 else None
            by_dimension[column + 1] = Difference(*groups[most], groups[least][1], factor)
    return by_dimension


def _clearest(log_sway: Figure, pairs: list[tuple[int, int]]) -> tuple[int, int, Interval] | None:
    """The two groups, and the lesser sway over the greater. That ratio may be near zero."""
    clear = []
    for pair in pairs:
        least, most = sorted(pair, key=lambda group: log_sway.value[group])
        gap = log_sway[least] - log_sway[most]
        ratio = Figure(np.exp(gap.value), (gap * np.exp(gap.value)).loadings)
        # A margin of 1 on its logarithm is as large as the sway itself.
        if log_sway[most].margin() < 1 and (ratio - 1).is_clear(len(pairs)):
            clear.append((most, least, ratio.interval()))
    return min(clear, key=lambda pair: pair[2].high, default=None)


def _levels(trait: Attribute, sample: Sample) -> list[Cell]:
    """The common levels, or a low amount and a high one."""
    if not isinstance(trait, Amount):
        shares = zip(trait.levels, trait.shares, strict=True)
        return [level for level, share in shares if share >= SMALLEST_GROUP and level != OTHER]
    if len(trait.knots) == 2:
        return [*trait.knots]
    amounts = sample.menus.table[trait.name].to_numpy()
    known = np.isfinite(amounts) & ~sample.menus.is_none
    if not known.any():
        return []
    ends = quantile(amounts[known], np.array([0.1, 0.9]), sample.row_weights[known])
    return [*np.unique(ends)]


def _log_sway(
    model: ChoiceModel, sample: Sample, ties: Ties, groups: list[tuple[Attribute, Cell]], rows: int
) -> Statistic:
    """[groups, dimensions]: the log of each dimension's strength."""
    sets = sample.some(rows, len(groups))
    menus = sets.repeated(len(groups))
    for number, (trait, level) in enumerate(groups):
        menus = menus.with_values(trait.name, menus.set_of_row // len(sets) == number, level)
    sway, group_of_set = Sway(model, menus, ties), np.arange(len(menus)) // len(sets)

    def log_sway(model: ChoiceModel) -> Tensor:
        strengths = sway.by_group(model.scorer, np.ones(len(menus)), group_of_set)
        return torch.stack([strength[:, 0] for strength in strengths]).log()

    return log_sway
