"""Why each share moved: Shapley values of its causes, each opened by dimension.

A scene takes each cause from before the edit (0) or after it (1). An option's share in all
the scenes is a game, and a cause's Shapley value is its mean effect over all orders. Where people
differ, a share is a mean over draws of their tastes, and so is each part of its change.
"""

from dataclasses import dataclass
from itertools import product
from math import factorial

import numpy as np
import torch
from scipy.special import exprel, softmax
from torch import Tensor

from sda_core.choices.values.cells import Flags, Floats, Ints
from sda_core.scoring.batch import Batch
from sda_core.scoring.scorer import Ingredients, Scorer

CAUSES = ("own values", "rivals", "reference points", "weights")
# A scene has a share for each draw and each pair of options. This many are held at once.
SHARES_AT_ONCE = 200_000


def causes_of(scorer: Scorer) -> tuple[str, ...]:
    return (*CAUSES, "dominance") if scorer.spec.offers.dominance else CAUSES


@dataclass(frozen=True)
class Side:
    """A set before or after the edit, over all the options that are in either."""

    present: Flags
    ingredients: Ingredients
    outright: Tensor
    person: Tensor

    @classmethod
    def of(cls, scorer: Scorer, batch: Batch, places: Ints, options: int) -> "Side":
        """`places` says where the batch's rows stand among all the options. It may be empty."""

        def among_all(by_row: Tensor) -> Tensor:
            whole = by_row.new_zeros(options, *by_row.shape[1:])
            whole[places] = by_row[: len(places)]
            return whole

        x, value, *of_set = scorer.ingredients(batch)
        ingredients = Ingredients(among_all(x), among_all(value), *(part[:1] for part in of_set))
        present, outright = np.isin(np.arange(options), places), among_all(scorer.outright(batch))
        return cls(present, ingredients, outright, batch.person)


@dataclass(frozen=True)
class _Scene:
    """Row j of `shares` is the set as option j meets it: its own state, among its rivals' state.

    Each array's first axis is for the draws.
    """

    own: Floats
    rivals: Floats
    shares: Floats


def split(scorer: Scorer, before: Side, after: Side, is_none: Flags) -> Floats:
    """[options, causes, dimensions + 1]. The last column is for what is no dimension's doing.

    That is options joining or leaving, and any change in dominance, in position or in the score of
    "none of these".
    """
    sides, causes = (before, after), len(causes_of(scorer))

    def terms(v: int, r: int, w: int, d: int = 0) -> tuple[Floats, Floats]:
        # An option that joins or leaves keeps the one standing that it has.
        present = torch.from_numpy(sides[d].present)[:, None]
        outright = torch.where(present, sides[d].outright, sides[1 - d].outright)
        of_reference, of_weight = sides[r].ingredients, sides[w].ingredients
        ingredients = sides[v].ingredients._replace(
            reference=of_reference.reference,
            none_score=of_reference.none_score,
            framing=of_reference.framing,
            weight=of_weight.weight,
            chooser=of_weight.chooser,
        )
        by_taste = scorer.terms_by_taste(ingredients, outright, after.person)
        found, chances = (part.numpy() for part in by_taste)
        outside = np.where(is_none, found.sum(axis=2), found[:, :, -1])
        return np.dstack([found[:, :, :-1] * ~is_none[:, None], outside]), chances

    by_state = {state: terms(*state) for state in product((0, 1), repeat=causes - 1)}
    untouched, chances = by_state[(0,) * (causes - 1)]
    draws, options, columns = untouched.shape
    parts = np.zeros((options, causes, columns))
    at_once = max(1, SHARES_AT_ONCE // options**2)
    for first in range(0, draws, at_once):
        these = slice(first, first + at_once)
        some = {state: own[these] for state, (own, _) in by_state.items()}
        scenes = {
            (own, rivals, *rest): _scene(
                some[(own, *rest)], some[(rivals, *rest)], sides[own], sides[rivals]
            )
            for own, rivals, *rest in product((0, 1), repeat=causes)
        }
        for start, scene in scenes.items():
            done = sum(start)
            for cause in (cause for cause, is_after in enumerate(start) if not is_after):
                orders = factorial(done) * factorial(causes - 1 - done) / factorial(causes)
                end = tuple(1 if other == cause else state for other, state in enumerate(start))
                by_draw = _by_dimension(scene, scenes[end])
                parts[:, cause] += orders * np.tensordot(chances[these], by_draw, axes=1)
    return parts


def _scene(own: Floats, rivals: Floats, own_side: Side, rival_side: Side) -> _Scene:
    of_rivals = np.where(rival_side.present, rivals.sum(axis=2), -np.inf)
    is_own = np.eye(len(own_side.present), dtype=bool)
    scores = np.where(is_own, own.sum(axis=2)[:, None], of_rivals[:, None])
    return _Scene(own, rivals, softmax(scores, axis=2) * own_side.present[:, None])


def _by_dimension(start: _Scene, end: _Scene) -> Floats:
    """Share out one step's change exactly, by logarithmic means (the Sato-Vartia index).

    With l_k the logarithmic mean of option k's two shares, the change in j's share is
    l_j * (its change in score - the l-weighted mean change), and scores are sums over dimensions.
    """
    mean_share = _logarithmic_mean(start.shares, end.shares)
    own_share = mean_share.diagonal(axis1=1, axis2=2)[:, :, None]
    own_move, rival_move = end.own - start.own, end.rivals - start.rivals
    moves = mean_share @ rival_move + own_share * (own_move - rival_move)
    total = mean_share.sum(axis=2, keepdims=True).clip(min=1e-300)
    by_dimension = (own_share * (own_move - moves / total))[:, :, :-1]
    change = (end.shares - start.shares).diagonal(axis1=1, axis2=2)
    return np.dstack([by_dimension, change - by_dimension.sum(axis=2)])


def _logarithmic_mean(a: Floats, b: Floats) -> Floats:
    """(a - b) / (log a - log b): a where they are equal, and zero where either is zero."""
    high, low = np.maximum(a, b), np.minimum(a, b)
    with np.errstate(divide="ignore"):
        mean: Floats = high * exprel(np.log(low / high.clip(min=1e-300)))
    return mean
