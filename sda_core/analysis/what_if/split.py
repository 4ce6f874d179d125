"""Why each share moved: Shapley values of four causes, each opened by dimension.

A scene takes each cause from before the edit (0) or after it (1). An option's share in the
sixteen scenes is a game, and a cause's Shapley value is its mean effect over all orders.
"""

from dataclasses import dataclass
from itertools import product
from math import factorial

import numpy as np
from scipy.special import exprel, softmax
from torch import Tensor

from sda_core.choices.values.cells import Flags, Floats, Ints
from sda_core.scoring.batch import Batch
from sda_core.scoring.scorer import Scorer

CAUSES = ("own values", "rivals", "reference points", "weights")


@dataclass(frozen=True)
class Side:
    """A set before or after the edit, over all the options that are in either."""

    present: Flags
    values: Tensor
    reference: Tensor
    weight: Tensor

    @classmethod
    def of(cls, scorer: Scorer, batch: Batch, places: Ints, options: int) -> "Side":
        """`places` says where the batch's rows stand among all the options. It may be empty."""
        value, reference, weight = scorer.ingredients(batch)
        values = value.new_zeros(options, *value.shape[1:])
        values[places] = value[: len(places)]
        present = np.isin(np.arange(options), places)
        return cls(present, values, reference[:1], weight[:1])


@dataclass(frozen=True)
class _Scene:
    """Row j of `shares` is the set as option j meets it: its own state, among its rivals' state."""

    own: Floats
    rivals: Floats
    shares: Floats


def split(scorer: Scorer, before: Side, after: Side, is_none: Flags) -> Floats:
    """[options, causes, dimensions + 1]. The last column is for what is no dimension's doing.

    That is options joining or leaving, and any change in the score of "none of these".
    """
    sides = (before, after)

    def terms(value: Tensor, reference: Tensor, weight: Tensor) -> Floats:
        by_dimension = scorer.combine(value, reference, weight).contribution.numpy()
        of_none = by_dimension.sum(axis=1) * is_none
        return np.column_stack([by_dimension * ~is_none[:, None], of_none])

    contributions = {
        (v, r, w): terms(sides[v].values, sides[r].reference, sides[w].weight)
        for v, r, w in product((0, 1), repeat=3)
    }
    scenes: dict[tuple[int, ...], _Scene] = {
        (own, rivals, r, w): _scene(
            contributions[own, r, w], contributions[rivals, r, w], sides[own], sides[rivals]
        )
        for own, rivals, r, w in product((0, 1), repeat=4)
    }
    parts = np.zeros((len(before.present), len(CAUSES), scorer.shape.dimensions + 1))
    for start, scene in scenes.items():
        done = sum(start)
        for cause in (cause for cause, is_after in enumerate(start) if not is_after):
            orders = factorial(done) * factorial(len(CAUSES) - 1 - done) / factorial(len(CAUSES))
            end = tuple(1 if other == cause else state for other, state in enumerate(start))
            parts[:, cause] += orders * _by_dimension(scene, scenes[end])
    return parts


def _scene(own: Floats, rivals: Floats, own_side: Side, rival_side: Side) -> _Scene:
    scores = np.tile(np.where(rival_side.present, rivals.sum(axis=1), -np.inf), (len(own), 1))
    np.fill_diagonal(scores, own.sum(axis=1))
    return _Scene(own, rivals, softmax(scores, axis=1) * own_side.present[:, None])


def _by_dimension(start: _Scene, end: _Scene) -> Floats:
    """Share out one step's change exactly, by logarithmic means (the Sato-Vartia index).

    With l_k the logarithmic mean of option k's two shares, the change in j's share is
    l_j * (its change in score - the l-weighted mean change), and scores are sums over dimensions.
    """
    mean_share = _logarithmic_mean(start.shares, end.shares)
    own_share = mean_share.diagonal()[:, None]
    own_move, rival_move = end.own - start.own, end.rivals - start.rivals
    moves = mean_share @ rival_move + own_share * (own_move - rival_move)
    total = mean_share.sum(axis=1, keepdims=True).clip(min=1e-300)
    by_dimension = (own_share * (own_move - moves / total))[:, :-1]
    change = end.shares.diagonal() - start.shares.diagonal()
    return np.column_stack([by_dimension, change - by_dimension.sum(axis=1)])


def _logarithmic_mean(a: Floats, b: Floats) -> Floats:
    """(a - b) / (log a - log b): a where they are equal, and zero where either is zero."""
    high, low = np.maximum(a, b), np.minimum(a, b)
    with np.errstate(divide="ignore"):
        mean: Floats = high * exprel(np.log(low / high.clip(min=1e-300)))
    return mean
