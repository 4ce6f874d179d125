"""The shares of many line-ups at once, under one model."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np
import pandas as pd
import torch
from torch import Tensor

from sda_core.analysis.shelf.choosers import Choosers, known_as
from sda_core.analysis.shelf.products import attributes_of
from sda_core.choices.encoding.attributes import AVERAGE
from sda_core.choices.menus import Menus
from sda_core.choices.values.cells import Floats, Ints
from sda_core.model.choice_model import ChoiceModel
from sda_core.scoring.line_ups import probabilities
from sda_core.scoring.mixtures import Draws

# In each pass, which bounds the memory: choosers, options, and options times draws of tastes.
KINDS, ROWS, CELLS = 256, 10_000, 250_000
POOLED_DRAWS = 2_048
# Below this saving, a condensed crowd is not worth its error.
LEAST_SAVING = 3


@dataclass(frozen=True, eq=False)
class LineUps:
    """`rows` is [line-ups, places]: the row of `products` in each place, or -1 if it is empty."""

    products: pd.DataFrame
    rows: Ints

    @classmethod
    def of(cls, tables: Sequence[pd.DataFrame], names: Sequence[str]) -> Self:
        """From a table for each line-up, with a place for each of `names`."""
        starts = np.cumsum([0, *map(len, tables)])
        places = np.array([table.index.get_indexer(pd.Index(names)) for table in tables])
        return cls(pd.concat(tables), np.where(places < 0, -1, places + starts[:-1, None]))

    def placed(self, by_product: Floats) -> Floats:
        """[line-ups, places], with zero in the empty places."""
        return np.where(self.rows < 0, 0.0, by_product[self.rows])


@dataclass(frozen=True, eq=False)
class Simulator:
    """
    Attributes:
        quick: Let a few groups of like choosers, with a sample of their tastes, stand for everyone
            wherever that saves much time.
        fixed: Products against which every line-up is judged, so that it has no context of its own.
    """

    model: ChoiceModel
    choosers: Choosers
    quick: bool = False
    fixed: pd.DataFrame | None = None

    @cached_property
    def is_condensed(self) -> bool:
        if not self.quick or len(self.choosers) == 1:
            return False
        groups = len(self.choosers.groups[1])
        condensed = self._work(groups, groups * self._pooled_draws)
        return LEAST_SAVING * condensed < self._work_for_everyone

    @property
    def work(self) -> float:
        """For one product in one line-up, in units of about the time that a logit takes."""
        if not self.is_condensed:
            return self._work_for_everyone
        groups = len(self.choosers.groups[1])
        return self._work(groups, groups * self._pooled_draws)

    @property
    def guessing(self) -> float:
        """The share of the choosers who answer at random, if the model allows for any."""
        chances = self.model.scorer.guessing(self._person).numpy()
        return float(self.choosers.weights @ chances)

    def shares(self, line_ups: LineUps) -> Floats:
        """[line-ups, places], and then a place for "none" if the model has it."""
        if not self.is_condensed:
            return self.weighed(line_ups, self.choosers.weights[None]).squeeze(axis=0)
        group, middles = self.choosers.groups
        weights = np.bincount(group, self.choosers.weights).astype(float)
        return self._summed(line_ups, middles, weights[None], self._pooled).squeeze(axis=0)

    def weighed(self, line_ups: LineUps, weights: Floats) -> Floats:
        """[weightings, line-ups, places]: the same for each row of weights, never condensed."""
        total, everyone = np.zeros(1), np.arange(len(self.choosers))
        for kinds in np.split(everyone, range(KINDS, len(everyone), KINDS)):
            draws = self.model.scorer.taste_draws(self._person[kinds])
            total = total + self._summed(line_ups, kinds, weights[:, kinds], draws)
        return total

    def _summed(self, line_ups: LineUps, kinds: Ints, weights: Floats, draws: Draws) -> Floats:
        scorer, has_none = self.model.scorer, self.model.encoding.has_none
        x, rows = self._inputs(line_ups.products, kinds), line_ups.rows
        fixed = None if self.fixed is None else self._inputs(self.fixed, kinds)[:, :-1]
        context = self._context[kinds] if self._context.shape[1] else self._context[:1]
        if has_none:
            rows = np.column_stack([rows, np.full(len(rows), len(line_ups.products))])
        each = draws.multipliers.shape[2]
        found, sizes = np.zeros((len(weights), *rows.shape)), (rows >= 0).sum(axis=1)
        for size in np.unique(sizes):
            step = max(1, min(ROWS // len(context), CELLS // (len(kinds) * each)) // size)
            alike = np.flatnonzero(sizes == size)
            for some in np.split(alike, range(step, len(alike), step)):
                places = np.nonzero(rows[some] >= 0)[1].reshape(len(some), size)
                options = x[:, torch.from_numpy(rows[some[:, None], places])]
                by_kind = probabilities(scorer, options, context, draws, fixed).numpy()
                by_kind = np.broadcast_to(by_kind, (len(kinds), *places.shape))
                found[:, some[:, None], places] = np.tensordot(weights, by_kind, axes=1)
        return found

    def _inputs(self, products: pd.DataFrame, kinds: Ints) -> Tensor:
        """[kinds, products + 1, inputs], with "none" last.

        One entry serves all kinds, unless an attribute interacts with the chooser's.
        """
        kinds = kinds if self._inputs_differ else kinds[:1]
        traits = self.choosers.kinds.table.iloc[kinds.repeat(len(products))]
        options = products.iloc[np.tile(np.arange(len(products)), len(kinds))]
        menus = as_menus(self.model, options, traits)
        x = self.model.encoding.encode_options(menus).reshape(len(kinds), len(products), -1)
        none = np.zeros((len(kinds), 1, x.shape[2]))
        none[:, :, -1] = 1
        return torch.from_numpy(np.concatenate([x, none], axis=1))

    @cached_property
    def _inputs_differ(self) -> bool:
        encoding = self.model.encoding
        traits = {trait.name for trait in encoding.context}
        factors = [factor for product in encoding.products for factor in product.factors]
        return any(factor.attribute in traits for factor in factors)

    @cached_property
    def _context(self) -> Tensor:
        return torch.from_numpy(self.model.encoding.encode_context(self.choosers.kinds))

    @cached_property
    def _person(self) -> Tensor:
        return torch.tensor(known_as(self.model, self.choosers.kinds))

    @cached_property
    def _pooled(self) -> Draws:
        weight, group = torch.tensor(self.choosers.weights), torch.tensor(self.choosers.groups[0])
        return self.model.scorer.pooled_draws(self._person, weight, group, self._pooled_draws)

    @property
    def _pooled_draws(self) -> int:
        own = self.model.scorer.draw_count
        if not self.model.offers.personal:
            return own
        even_share = 2 * (POOLED_DRAWS // (2 * len(self.choosers.groups[1])))
        return even_share if self.model.encoding.people else min(own, even_share)

    @property
    def _work_for_everyone(self) -> float:
        kinds = len(self.choosers)
        contexts = kinds if self._context.shape[1] else 1
        return self._work(contexts, kinds * self.model.scorer.draw_count)

    def _work(self, contexts: int, draws: int) -> float:
        return contexts * (1 + self.model.parameters / 100) + draws / 50


def as_menus(model: ChoiceModel, products: pd.DataFrame, traits: pd.DataFrame) -> Menus:
    """One set of these products, at the average position. `traits` has a chooser for each."""
    table = pd.DataFrame(index=range(len(products)))
    for attribute in model.columns.attributes:
        is_given = attribute.name in attributes_of(model) and attribute.name in products
        table[attribute.name] = products[attribute.name].to_numpy() if is_given else AVERAGE
    for trait in model.columns.context:
        table[trait.name] = traits[trait.name].to_numpy()
    return Menus.of(table, [len(table)])
