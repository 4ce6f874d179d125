"""The columns that the ensemble's units read: splines of an option, and a summary of its set."""

from dataclasses import dataclass

import torch
from torch import Tensor, nn

from sda_core.scoring.batch import Batch
from sda_core.scoring.parts import Shape
from sda_core.scoring.splines import RESOLUTION, Bins

VALUE_BINS, GAP_BINS = 16, 10
# A category with more levels than this is not compared with the rest of its set.
FEW_LEVELS = 8
POINTS = ("lowest", "mean", "highest")
MEAN = POINTS.index("mean")


@dataclass(frozen=True)
class Expanded(Batch):
    """Sets with their basis worked out, so that training need not do it at every step.

    `option` is [rows, option columns], and `situation` is [sets, situation columns].
    """

    option: Tensor
    situation: Tensor

    def _part(self, rows: Tensor | slice, which: Tensor | slice) -> "Expanded":
        part = super()._part(rows, which)
        return Expanded(**vars(part), option=self.option[rows], situation=self.situation[which])


class Basis(nn.Module):
    """Nothing here is trained: `learn` reads quantiles and means off the data."""

    ranking: Tensor
    situation_centre: Tensor

    def __init__(self, shape: Shape) -> None:
        super().__init__()
        self.shape = shape
        self.values, self.gaps, self.traits = Bins(), Bins(), Bins()
        self.register_buffer("ranking", torch.zeros(0, shape.inputs))
        self.register_buffer("situation_centre", torch.zeros(0))
        self.amounts = list(shape.knots)
        levels = [
            column
            for column, owner in enumerate(shape.owners)
            if column not in self.amounts and shape.owners.count(owner) <= FEW_LEVELS
        ]
        # A gap is one input less one of its set's `POINTS`. The last, one an amount, are ratios.
        gaps = [(column, point) for point in range(len(POINTS)) for column in self.amounts]
        gaps += [(column, MEAN) for column in [*levels, *self.amounts]]
        self.gap_inputs = [column for column, _ in gaps]
        self.gap_points = [point for _, point in gaps]

    def learn(self, batch: Batch) -> None:
        real = slice(None) if batch.sets.real is None else batch.sets.real
        x, references = batch.x[real], batch.sets.spread(self.references(batch))[real]
        self.values.learn(x, VALUE_BINS)
        self.gaps.learn(self.gap_sizes(x, references), GAP_BINS)
        self.traits.learn(batch.context, VALUE_BINS)
        # Quantile bins of one input sum to its rank. `ranking` sums them, and standardises that.
        summing = nn.functional.one_hot(self.values.column, self.shape.inputs).to(x)
        rank_sd = (self.values(x) @ summing).std(dim=0, correction=0)
        self.ranking = summing / rank_sd.clamp(min=1e-3)
        self.situation_centre = torch.zeros(())
        self.situation_centre = self.situation(batch).mean(dim=0)

    @property
    def inputs(self) -> Tensor:
        """The input that each column of `option` comes from."""
        gaps = torch.tensor(self.gap_inputs, dtype=torch.long)[self.gaps.column.cpu()]
        return torch.cat([torch.arange(self.shape.inputs), self.values.column.cpu(), gaps])

    @property
    def of_the_chooser(self) -> slice:
        """The columns of `situation` that describe the chooser. The rest describe the set."""
        return slice(self.shape.context + len(self.traits))

    def expand(self, batch: Batch) -> Expanded:
        option = self.option(batch.x, batch.sets.spread(self.references(batch)))
        situation = self.situation(batch)
        return Expanded(
            batch.x, batch.context, batch.sets, batch.picks, batch.person, option, situation
        )

    def references(self, batch: Batch) -> Tensor:
        """[sets, points, inputs]"""
        sets = batch.sets
        return torch.stack([pool(batch.x) for pool in (sets.min, sets.mean, sets.max)], dim=1)

    def gap_sizes(self, x: Tensor, references: Tensor) -> Tensor:
        """Ten dollars off matters more on a cheap shelf, so amounts are also compared by ratio."""
        gaps = x[:, self.gap_inputs] - references[:, self.gap_points, self.gap_inputs]
        centres = x.new_tensor([self.shape.centres[column] for column in self.amounts])
        own = x[:, self.amounts] + centres
        mean = references[:, MEAN, self.amounts] + centres
        plain, last = gaps.tensor_split([len(self.gap_inputs) - len(self.amounts)], dim=1)
        return torch.cat([plain, last / (own.abs() + mean.abs() + RESOLUTION)], dim=1)

    def option(self, x: Tensor, references: Tensor) -> Tensor:
        """[rows, columns]: its `own` columns, then the bins of its gaps."""
        gaps = self._if_real(x, self.gaps(self.gap_sizes(x, references)))
        return torch.cat([self.own(x), gaps], dim=1)

    def own(self, x: Tensor) -> Tensor:
        """[rows, columns]: the inputs and their bins. A none option has only its flag."""
        binned, none_flag = self.values(x), len(self.shape.owners)
        ranks = self._if_real(x, self._ranks(x, binned)[:, :none_flag])
        return torch.cat([ranks, x[:, none_flag:], self._if_real(x, binned)], dim=1)

    def situation(self, batch: Batch) -> Tensor:
        """[sets, columns]: the chooser's attributes and their bins, the set's levels and size."""
        sets = batch.sets
        ranks = self._ranks(batch.x, self.values(batch.x))[:, : len(self.shape.owners)]
        size = sets.real_sizes.clamp(min=1).to(ranks).log()[:, None]
        levels = [pool(ranks) for pool in (sets.min, sets.mean, sets.max)]
        columns = [batch.context.asinh(), self.traits(batch.context), *levels, size]
        return torch.cat(columns, dim=1) - self.situation_centre

    def _if_real(self, x: Tensor, columns: Tensor) -> Tensor:
        return columns * (1 - x[:, -1:]) if self.shape.has_none else columns

    def _ranks(self, x: Tensor, binned: Tensor) -> Tensor:
        """An amount with bins is replaced by its standardised rank, which has no long tail."""
        return (binned @ self.ranking).where(self.ranking.any(dim=0), x.asinh())
