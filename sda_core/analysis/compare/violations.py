"""Violation capacity: how often taking one option away changes which is predicted."""

from dataclasses import replace

import torch

from sda_core.choices.data import ChoiceData
from sda_core.model.choice_model import ChoiceModel
from sda_core.model.tensors import to_batch
from sda_core.scoring.batch import Batch
from sda_core.scoring.ranks import Standing

MOST_ROWS = 100_000


def violation_capacity(model: ChoiceModel, data: ChoiceData) -> float:
    """The share of removals, from sets of three or more, after which another option leads.

    The predicted option is never the one removed, so any model that ignores the set scores zero.
    """
    batch = to_batch(model.read(data), model.encoding)
    sets = batch.sets
    score = torch.cat([model.scorer.score(piece) for piece in batch.pieces()])
    ranked = score.argsort(descending=True, stable=True)
    leaders = ranked[sets.index[ranked].argsort(stable=True)][sets.starts]
    batch = replace(batch, picks=torch.zeros_like(score).index_fill(0, leaders, 1))
    removable = (batch.picks == 0) & sets.spread(sets.sizes >= 3)
    rows = (removable if sets.real is None else removable & sets.real).nonzero().squeeze(1)
    if not len(rows):
        return 0.0
    rows = rows[torch.randperm(len(rows), generator=torch.Generator().manual_seed(0))]
    rows = rows[: max(1, int((sets.sizes[sets.index[rows]].cumsum(0) <= MOST_ROWS).sum()))]
    overtaken = torch.cat(
        [
            Standing.of(model.scorer.score(piece), piece.picks, piece.sets).ahead > 0
            for piece in _without(batch, rows).pieces()
        ]
    )
    weights = torch.from_numpy(data.weights)[sets.index[rows]]
    return float(weights @ overtaken.double() / weights.sum())


def _without(batch: Batch, rows: torch.Tensor) -> Batch:
    """For each of the rows, its set without it."""
    which = batch.sets.index[rows]
    whole = batch.take(which)
    return whole.without_rows(whole.sets.starts + rows - batch.sets.starts[which])
