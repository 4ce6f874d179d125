"""How far each dimension moves options apart within their sets, for each of some tastes.

A person's term on a dimension is linear in their tastes, so its mean square is a quadratic form.
"""

from collections.abc import Iterator

import numpy as np
import torch
from torch import Tensor

from sda_core.analysis.edits import own_column
from sda_core.choices.encoding.ties import Ties
from sda_core.choices.menus import Menus
from sda_core.choices.values.cells import Floats, Ints
from sda_core.model.choice_model import ChoiceModel
from sda_core.model.tensors import encode
from sda_core.scoring.batch import Batch
from sda_core.scoring.scorer import Scorer

STRANGER = -1


class Sway:
    """What an inseparable amount adds is credited to the dimension of the level that fixes it."""

    def __init__(self, model: ChoiceModel, menus: Menus, ties: Ties) -> None:
        attributes, dimensions = model.encoding.attributes, model.spec.structure.dimensions
        home = {
            own_column(model, attributes[attribute].name): number
            for number, members in enumerate(dimensions)
            for attribute in members
        }
        untied, changed = ties.untied(menus)
        self._batch = encode(menus, model.encoding)
        self._moves = [
            (torch.from_numpy(rows), home[tie.amount], home[tie.attribute])
            for tie, rows in changed
            if tie.amount in home and tie.attribute in home
        ]
        self._untied = encode(untied, model.encoding) if self._moves else None

    def strength(self, scorer: Scorer, weights: Floats) -> Tensor:
        """[dimensions, draws of tastes]: the root mean square, with sets counted by `weights`."""
        return next(self.by_group(scorer, weights, np.zeros(len(weights), dtype=int)))

    def by_group(
        self, scorer: Scorer, weights: Floats, group_of_set: Ints, are_known: bool = False
    ) -> Iterator[Tensor]:
        """The `strength` in each group of sets. If they `are_known`, a group is that person."""
        columns, homes, tastes = self._columns(scorer)
        sets = self._batch.sets
        set_of_row = torch.repeat_interleave(sets.real_sizes)
        groups = torch.tensor(group_of_set)[set_of_row]
        counts = torch.tensor(weights)[set_of_row]
        shares = counts / groups.bincount(counts)[groups]
        centred = sets.among_real(columns)
        if sets.real is not None and (sets.real_sizes == 1).all():
            # An offer that is accepted or rejected has no rival, so it is set against the others.
            offers = columns[sets.real]
            means = offers.new_zeros(int(groups.max()) + 1, offers.shape[1])
            centred = offers - means.index_add(0, groups, shares[:, None] * offers)[groups]
        centred = centred * shares.sqrt()[:, None]
        # Columns that belong to no dimension come after the last.
        belongs = (homes == torch.arange(scorer.shape.dimensions)[:, None]).double()
        together = belongs.T @ belongs
        for group, rows in enumerate(centred[groups.argsort()].split(groups.bincount().tolist())):
            draws = scorer.multipliers(torch.tensor([group if are_known else STRANGER]))[0, tastes]
            mean_square = belongs @ (draws * ((together * (rows.T @ rows)) @ draws))
            # The root of zero has no gradient.
            yield mean_square.clamp(min=1e-300).sqrt()

    def _columns(self, scorer: Scorer) -> tuple[Tensor, Tensor, Tensor]:
        """[rows, columns]; and for each column, its dimension and the taste that multiplies it."""
        count, columns = scorer.shape.dimensions, _added(scorer, self._batch)
        homes = torch.cat([scorer.homes_of_tastes, torch.arange(count)])
        # The last multiplier is a one, for the average person's terms.
        tastes = torch.cat([torch.arange(len(homes) - count), torch.full((count,), -1)])
        if self._untied is None:
            return columns, homes, tastes
        usual, moved = _added(scorer, self._untied), []
        for rows, source, target in self._moves:
            its = homes == source
            excess = torch.zeros_like(columns).index_copy(0, rows, (columns - usual)[rows] * its)
            columns = columns - excess
            moved.append((excess[:, its], torch.full_like(homes[its], target), tastes[its]))
        parts = zip((columns, homes, tastes), *moved, strict=True)
        columns, homes, tastes = (torch.cat(each, dim=-1) for each in parts)
        return columns, homes, tastes


def importances(strength: Tensor) -> Tensor:
    """[dimensions]: each one's share of a person's summed strength, on average over draws."""
    return (strength / strength.sum(dim=0).clamp(min=1e-100)).mean(dim=1)


def _added(scorer: Scorer, batch: Batch) -> Tensor:
    return torch.cat([scorer.by_taste_and_dimension(piece) for piece in batch.pieces()])
