"""Shares of menus as tensors, from which statistics are built."""

from functools import lru_cache

import numpy as np
import torch
from pandas.util import hash_array
from torch import Tensor

from sda_core.choices.encoding.encoding import Encoding
from sda_core.choices.menus import Menus
from sda_core.choices.values.cells import Ints
from sda_core.model.choice_model import ChoiceModel
from sda_core.model.tensors import encode
from sda_core.scoring.batch import Batch

# With 256 draws of tastes, a piece this small stays in the processor's cache.
PIECE_ROWS = 2_500


def log_shares(model: ChoiceModel, menus: Menus) -> Tensor:
    """[rows]: `model.log_probability`, but differentiable. Like sets are scored once."""
    pieces, places = _distinct_sets(menus, model.encoding)
    return torch.cat([model.scorer.log_probability(piece) for piece in pieces])[places]


def shares(model: ChoiceModel, menus: Menus) -> Tensor:
    """[rows]: each option's share of its set."""
    return log_shares(model, menus).exp()


def per_set(menus: Menus, by_row: Tensor) -> Tensor:
    """[rows, ...] -> [sets, ...]: the sum over each set's options."""
    totals = by_row.new_zeros(len(menus), *by_row.shape[1:])
    return totals.index_add(0, torch.tensor(menus.set_of_row), by_row)


def per_group(menus: Menus, by_row: Tensor, group: Ints, groups: int) -> Tensor:
    """[rows] -> [sets, groups]: the sum over each set's options of each group."""
    cell = torch.from_numpy(menus.set_of_row * groups + group)
    return by_row.new_zeros(len(menus) * groups).index_add(0, cell, by_row).view(-1, groups)


# A figure scores the same menus for its value, and then for its error.
@lru_cache(maxsize=2)
def _distinct_sets(menus: Menus, encoding: Encoding) -> tuple[list[Batch], Ints]:
    """One set of each kind, in pieces, and where each of the menus' rows lies among them."""
    batch = encode(menus, encoding)
    firsts, kind_of_set = like_sets(batch, knows_people=bool(encoding.people))
    distinct = batch.take(torch.from_numpy(firsts))
    shift = distinct.sets.starts[kind_of_set] - batch.sets.starts
    places = np.empty(len(menus.table), dtype=np.intp)
    places[menus.order] = np.arange(len(places)) + batch.sets.spread(shift).numpy()
    return list(distinct.pieces(PIECE_ROWS)), places


def like_sets(batch: Batch, knows_people: bool) -> tuple[Ints, Ints]:
    """The first set of each kind, and each set's kind, by a 64-bit hash of all that is scored."""
    starts = batch.sets.starts.numpy()
    place = np.arange(len(batch.x)) - starts[batch.sets.index.numpy()]
    by_row = hash_array(place)
    for column in batch.x.numpy().T:
        by_row = hash_array(by_row ^ hash_array(column))
    by_set = np.add.reduceat(by_row, starts)
    for column in [*batch.context.numpy().T, *([batch.person.numpy()] if knows_people else [])]:
        by_set = hash_array(by_set ^ hash_array(column))
    _, firsts, kind_of_set = np.unique(by_set, return_index=True, return_inverse=True)
    # In the sets' own order, a known person's sets stay in one piece.
    return np.sort(firsts), firsts.argsort().argsort()[kind_of_set]
