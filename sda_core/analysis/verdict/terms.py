"""The terms that each rung of the ladder may add to a logit.

Each is a group of columns, [rows, columns], that is kept or shrunk away as one.
"""

from itertools import combinations

import torch
from torch import Tensor

from sda_core.scoring.batch import Batch
from sda_core.scoring.parts import SetValues, Shape
from sda_core.scoring.splines import hinges

MOST_ATTRIBUTES, MOST_PAIRED, MOST_TRAITS, MOST_DISTINCT_OPTIONS = 8, 4, 30, 60
KNOT_LEVELS = (0.1, 0.3, 0.5, 0.7, 0.9)
# In standard deviations. It keeps the log of a range finite where options tie.
SMALL_RANGE = 0.2


class Candidates:
    """Built on likely dimensions: the main attributes, sums of two, and a logit's whole score."""

    def __init__(self, batch: Batch, shape: Shape, slopes: Tensor) -> None:
        self.batch, self.shape = batch, shape
        known = len(shape.owners)
        belongs = torch.nn.functional.one_hot(torch.tensor(shape.owners)).to(slopes)
        worths = (batch.x * slopes)[:, :known] @ belongs
        order = batch.sets.centre(worths).std(dim=0).argsort(descending=True, stable=True)
        main = worths[:, order[:MOST_ATTRIBUTES]]
        self.count = main.shape[1]
        sums = [a + b for a, b in combinations(main.T[:MOST_PAIRED], 2)]
        whole = [worths.sum(dim=1)] if self.count > 2 else []
        values = torch.column_stack([main, *sums, *whole])
        values = values / values.std(dim=0).clamp(min=1e-12)
        self.seen = SetValues(values, batch.sets, batch.context)
        self.main = values[:, : self.count]
        self.log_range = batch.sets.spread((self.seen.range + SMALL_RANGE).log())
        self.log_range = self.log_range - self.log_range.mean(dim=0)

    def of_the_option(self) -> list[Tensor]:
        """Curves and interactions, none of which looks at another option."""
        values, x = self.seen.values, self.batch.x
        groups = [hinges(own, KNOT_LEVELS) for own in values.T]
        groups += [values.square(), _products(self.main, self.main.tanh())]
        groups += [(a * b)[:, None] for a, b in combinations(self.main.T, 2)]
        # An attribute with no slope of its own may still have a best amount.
        groups += [x[:, list(self.shape.knots)].square()]
        distinct, which = x.unique(dim=0, return_inverse=True)
        if len(distinct) <= MOST_DISTINCT_OPTIONS:
            groups.append(torch.nn.functional.one_hot(which).to(x))
        return self._real(groups)

    def of_the_chooser(self) -> list[Tensor]:
        """What is known of the chooser, times each main attribute."""
        context = self.batch.context
        traits = context[
            :, context.square().sum(dim=0).argsort(descending=True, stable=True)[:MOST_TRAITS]
        ]
        bearers = torch.cat([self.main, self.levels()], dim=1)
        return [bearers * trait[:, None] for trait in self.batch.sets.spread(traits).T]

    def levels(self) -> Tensor:
        """The inputs of the first small category, often the option's label, and a none flag."""
        owners, x = torch.tensor(self.shape.owners), self.batch.x
        small = [owner for owner, levels in enumerate(owners.bincount()) if 2 < levels <= 6]
        own = x[:, : len(owners)][:, owners == (small[0] if small else -1)]
        return torch.cat([own, x[:, len(owners) :]], dim=1)

    def of_weights(self) -> list[Tensor]:
        """Values times something that is the same throughout their set."""
        sets, values = self.batch.sets, self.seen.values
        log_range, level = self.log_range, sets.spread(self.seen.mean)
        total = sets.spread((self.seen.range[:, : self.count].sum(dim=1) + SMALL_RANGE).log())
        size = sets.spread(sets.real_sizes.clamp(min=1).to(values).log())
        others = ~torch.eye(self.count, dtype=torch.bool).flatten()
        return self._real(
            [
                *self._by_kind(values * log_range),
                *self._by_kind(values * level),
                *self._by_kind(values * sets.spread(self.seen.range)),
                _products(self.main, log_range[:, : self.count])[:, others],
                _products(self.main, level[:, : self.count])[:, others],
                values * (total - total.mean())[:, None],
                values * (size - size.mean())[:, None],
            ]
        )

    def of_references(self) -> list[Tensor]:
        """Curves over the gap to the set's mean, middle, worst and best."""
        seen = self.seen

        def gap_to(point: Tensor) -> Tensor:
            return seen.values - seen.sets.spread(point)

        mean, middle = gap_to(seen.mean), gap_to((seen.low + seen.high) / 2)
        curves = [mean.abs(), mean.tanh(), mean.tanh().abs(), middle.abs()]
        for gap in (gap_to(seen.low).abs(), gap_to(seen.high).abs()):
            curves += [gap.sqrt(), gap.log1p()]
        return self._real([group for curve in curves for group in self._by_kind(curve)])

    def of_both(self) -> list[Tensor]:
        """Gains and losses whose weight depends on the set."""
        felt = (self.seen.values - self.batch.sets.spread(self.seen.mean)).tanh()
        curves = (felt * self.log_range, felt.abs() * self.log_range)
        return self._real([group for curve in curves for group in self._by_kind(curve)])

    def _by_kind(self, columns: Tensor) -> list[Tensor]:
        return [columns[:, : self.count], columns[:, self.count :]]

    def _real(self, groups: list[Tensor]) -> list[Tensor]:
        """A none option keeps its constant and takes no part in these terms."""
        real = self.batch.sets.real
        return groups if real is None else [group * real[:, None] for group in groups]


def _products(left: Tensor, right: Tensor) -> Tensor:
    return (left[:, :, None] * right[:, None, :]).flatten(1)
