"""How far each dimension moves options apart within their sets."""

import torch
from torch import Tensor

from sda_core.analysis.edits import own_column
from sda_core.choices.encoding.ties import Ties
from sda_core.choices.menus import Menus
from sda_core.choices.values.cells import Floats
from sda_core.model.choice_model import ChoiceModel
from sda_core.model.tensors import encode
from sda_core.scoring.batch import Batch
from sda_core.scoring.scorer import Scorer


class Sway:
    """What an inseparable amount adds is credited to the dimension of the level that fixes it."""

    def __init__(self, model: ChoiceModel, menus: Menus, ties: Ties) -> None:
        attributes, dimensions = model.encoding.attributes, model.spec.structure.dimensions
        home = {
            own_column(model, attributes[own].name): number
            for number, members in enumerate(dimensions)
            for own in members
        }
        untied, changed = ties.untied(menus)
        self._batch = encode(menus, model.encoding)
        self._moves = [
            (torch.from_numpy(rows), home[tie.amount], home[tie.attribute])
            for tie, rows in changed
            if tie.amount in home and tie.attribute in home
        ]
        self._untied = encode(untied, model.encoding) if self._moves else None

    def squares(self, scorer: Scorer) -> Tensor:
        """[sets, dimensions]: the summed squares of what each adds, about its mean in the set."""
        sets, added = self._batch.sets, _added(scorer, self._batch)
        if self._untied:
            usual = _added(scorer, self._untied)
            for rows, source, target in self._moves:
                added[rows, target] += added[rows, source] - usual[rows, source]
                added[rows, source] = usual[rows, source]
        squares = (added - sets.spread(sets.mean(added))).square()
        return sets.mean(squares) * sets.real_sizes[:, None]

    def strength(self, scorer: Scorer, weights: Floats) -> Tensor:
        """[dimensions]: their root mean square, with each set counted by its weight."""
        options = weights @ self._batch.sets.real_sizes.numpy()
        mean_square = torch.from_numpy(weights / options) @ self.squares(scorer)
        # The root of zero has no gradient.
        return mean_square.clamp(min=1e-300).sqrt()


def _added(scorer: Scorer, batch: Batch) -> Tensor:
    return torch.cat([scorer(piece).contribution for piece in batch.pieces()])
