"""How far each set's shares depend on which options are in it."""

import numpy as np
import torch

from sda_core.choices.data import ChoiceData
from sda_core.choices.values.cells import Floats
from sda_core.model.choice_model import ChoiceModel
from sda_core.model.tensors import to_batch
from sda_core.scoring.batch import Batch

MOST_REMOVALS = 8


def context_dependence(model: ChoiceModel, data: ChoiceData) -> Floats:
    """By set: the most share that removing one option moves among the others.

    The others' shares are taken among themselves, so a logit scores zero, and so does any set of
    two. A large set tries `MOST_REMOVALS` options, evenly spaced through its rows.
    """
    pieces = to_batch(data, model.encoding).pieces()
    return np.concatenate([_largest_move(model, piece) for piece in pieces])


def _largest_move(model: ChoiceModel, batch: Batch) -> Floats:
    sets, before = batch.sets, model.scorer.log_probability(batch)
    largest = before.new_zeros(len(sets))
    removals = min(MOST_REMOVALS, int(sets.sizes.max()))
    can_lose_one = sets.sizes > 1
    for turn in range(removals):
        gone = (sets.starts + turn * sets.sizes // removals)[can_lose_one]
        rest = batch.without_rows(gone)
        among_the_rest = rest.sets.log_softmax(torch.from_numpy(np.delete(before.numpy(), gone)))
        after = model.scorer.log_probability(rest)
        moved = rest.sets.sum((after.exp() - among_the_rest.exp()).abs()) / 2
        largest = largest.maximum(moved)
    return largest.numpy()
