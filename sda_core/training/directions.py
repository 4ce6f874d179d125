"""Declared directions: "more of this is never better", or "never worse"."""

from dataclasses import dataclass, replace

import torch
from torch import Tensor

from sda_core.scoring.aggregator import Aggregator
from sda_core.scoring.batch import Batch
from sda_core.scoring.values import Bent
from sda_core.training.task import Task

STRENGTH = 3.0
# In log-odds per standard deviation. A margin leaves room for sets that training never saw.
MARGIN = 0.02
SMALLEST_STEP, LARGEST_STEP = 0.02, 0.3


@dataclass(frozen=True)
class Nudge:
    """A batch in which one row of each set was made worse by `step`."""

    batch: Batch
    rows: Tensor
    step: Tensor

    def penalty(self, before: Tensor, after: Tensor) -> Tensor:
        """The charge for any gain in those rows' odds.

            STRENGTH * mean of relu(d log p / d step + MARGIN * (1 - p))

        Both are log-probabilities, with a column for each member if there are several.
        """
        before = before[self.rows].movedim(0, -1)
        after = after[self.rows].movedim(0, -1)
        slope = (after - before) / self.step
        excess = (slope + MARGIN * (1 - before.detach().exp())).relu()
        real = self.batch.sets.real
        charged: Tensor = excess if real is None else excess * real[self.rows]
        return STRENGTH * charged.mean()


class Directions:
    """Values obey a direction exactly. Shares are only pushed to, since weights move as well."""

    def __init__(self, task: Task) -> None:
        signs = torch.zeros(len(task.encoding.inputs))
        for name, span in task.encoding.spans.items():
            signs[span.start] = task.settings.direction(name)
        self.signs = signs
        self.columns = signs.nonzero().squeeze(1)

    def constrain(self, scorer: Aggregator) -> None:
        if len(self.columns) and isinstance(scorer.value, Bent):
            scorer.value.obey(self.signs.to(scorer.value.slopes))

    def nudge(self, batch: Batch) -> Nudge | None:
        """Make one option of each set a little worse, if any direction was declared."""
        if not len(self.columns):
            return None
        sets, device = batch.sets, batch.x.device
        place, size = torch.rand(2, len(sets)).to(device)
        rows = sets.starts + (place * sets.sizes).long().minimum(sets.sizes - 1)
        columns = self.columns[torch.randint(len(self.columns), (len(sets),))]
        step = SMALLEST_STEP + (LARGEST_STEP - SMALLEST_STEP) * size
        worse = batch.x.clone()
        worse[rows, columns.to(device)] -= self.signs[columns].to(device) * step
        return Nudge(replace(batch, x=worse), rows, step)
