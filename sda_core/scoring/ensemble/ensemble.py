"""Members side by side, each a logit plus units that are terms of Eq. 5.

    unit k:  w_k(s) * [relu(f_k(x, gaps) + o_k(s)) - relu(o_k(s))]

f_k is a sum of curves over the option's attributes and over their gaps to the set's lowest, mean
and highest. o_k is the point at which the unit bends, and moves with the set and the chooser.
A few more terms allow for differing tastes.
"""

import copy
from collections.abc import Mapping
from dataclasses import replace
from typing import Any, Self

import torch
from torch import Tensor, nn

from sda_core.scoring.aggregator import Aggregating
from sda_core.scoring.batch import Batch
from sda_core.scoring.ensemble import tastes
from sda_core.scoring.ensemble.senses import Sensed, Senses
from sda_core.scoring.parts import Shape, narrow_product
from sda_core.scoring.scorer import Terms
from sda_core.specs.spec import Spec

# Adam moves all parameters at one pace. These slow the ones that act directly on the score.
DIRECT_PACE, POOLED_PACE = 0.3, 0.03
UNITS = 64
# Most units begin with a few attributes and a small share of the situation, so they learn simple
# effects first. The first `BROAD` begin with everything, and `STRAIGHT` of those hardly ever bend.
BROAD, STRAIGHT, NARROW_ATTRIBUTES, NARROW_SITUATION = 6, 2, 1.5, 0.15
FAR, FAINT = 8.0, 1e-3
EVERYONE = slice(None)
# Pieces this small stay in the processor's cache.
CACHED_ROWS = 1_000


class Ensemble(Aggregating):
    """The score is the members' mean. It is reported as one term for each attribute.

    Every parameter is [members, ...]. `own_slopes` draw a summary of the terms, and play no part
    in the score.
    """

    slopes: Tensor
    own_slopes: Tensor

    def __init__(self, spec: Spec, shape: Shape) -> None:
        super().__init__(spec, shape)
        self.senses, self.tastes = Senses(shape), tastes.Tastes()
        self.register_buffer("slopes", torch.zeros(0, shape.inputs))
        self.register_buffer("own_slopes", torch.zeros(0))
        self.gain, self.curves, self.shifts, self.bend, self.weight, self.pooled = (
            nn.Parameter(torch.zeros(0)) for _ in range(6)
        )

    def begin(self, batch: Batch, slopes: Tensor) -> None:
        """Each member starts near the logit with its row of `slopes`: its units weigh nothing."""
        self.senses.learn(batch)
        members, units = len(slopes), UNITS
        spread = (3 * self.shape.dimensions) ** -0.5
        share = min(1, NARROW_ATTRIBUTES / self.shape.dimensions)
        to_option = _wires(members, self.shape.dimensions, share)[:, :, self.attribute_of_column]
        to_situation = _wires(members, len(self.senses.situation_centre), NARROW_SITUATION)
        self.slopes = slopes
        self.own_slopes = torch.zeros(self.shape.inputs + len(self.senses.values))
        self.gain.data = torch.zeros(members, 1)
        self.curves.data = torch.randn(to_option.shape) * to_option * spread / share**0.5
        self.shifts.data = torch.randn(to_situation.shape) * to_situation * spread / 2
        self.bend.data = torch.randn(members, units) / 2
        self.bend.data[:, :STRAIGHT] = FAR
        self.weight.data = torch.zeros(members, units)
        self.pooled.data = torch.zeros(members, units, units)
        self.tastes.begin(slopes)

    def load_state_dict(self, state: Mapping[str, Any], *args: Any, **options: Any) -> Any:  # type: ignore[override]
        """How many bins there are depends on the data, so sizes are taken from the state."""
        for name, own in self.state_dict(keep_vars=True).items():
            own.data = own.new_empty(state[name].shape)
        return super().load_state_dict(state, *args, **options)

    def members(self) -> list[Self]:
        alone = [copy.deepcopy(self) for _ in self.slopes]
        for number, member in enumerate(alone):
            for own in (member.slopes, *member.parameters()):
                own.data = own.data[number : number + 1]
        return alone

    def score(self, batch: Batch) -> Tensor:
        pieces = map(self.senses.read, batch.pieces(CACHED_ROWS))
        return torch.cat([self.scores(piece).mean(dim=1) for piece in pieces])

    def scores(
        self, batch: Sensed, who: slice = EVERYONE, masks: tuple[Tensor, Tensor] | None = None
    ) -> Tensor:
        """[rows, members]. `masks` multiply the inputs of `curves` and `shifts`, for dropout."""
        *_, score = self._units(batch, who, masks)
        leaning = self.tastes.leaning(batch.x, score, who)
        balance = batch.sets.spread(tastes.balance(batch.sets, score, leaning))
        return score + tastes.felt(leaning, balance).sum(dim=2)

    def ingredients(
        self, batch: Batch, situation: Tensor | None = None
    ) -> tuple[Tensor, Tensor, Tensor]:
        """The option's inputs, the set's reference points, and all else that sets their slopes."""
        sets, sensed = batch.sets, self.senses.read(batch)
        sensed = sensed if situation is None else replace(sensed, situation=situation)
        offset, weight, score = self._units(sensed)
        references = sets.spread(self.senses.references(batch))
        balance = tastes.balance(sets, score, self.tastes.leaning(batch.x, score, EVERYONE))
        return batch.x, references, sets.spread(torch.cat([offset, weight, balance], dim=2))

    def combine(self, value: Tensor, reference: Tensor, weight: Tensor) -> Terms:
        """A term is its value times the slope of a chord, so it splits as its value does."""
        option, (offset, weight, balance) = (
            self.senses.option(value, reference),
            weight.split(UNITS, dim=2),
        )
        height = _apply(self.curves, option)
        rise = weight * ((height + offset).relu() - offset.relu())
        score = rise.sum(dim=2) + value @ self._logit.T
        along_lines = tastes.chord(self.tastes.leaning(value, score, EVERYONE), balance)
        stretch = 1 + (along_lines * self.tastes.scaling).sum(dim=2)
        along_curves = stretch[:, :, None] * rise / height.where(height != 0, 1)
        by_column = option * (along_curves.flatten(1) @ self.curves.flatten(0, 1))
        slopes = stretch @ self._logit + along_lines.flatten(1) @ self.tastes.lines.flatten(0, 1)
        term = self._by_attribute(by_column) + self._by_attribute(value * slopes)
        term, own = term / len(self.slopes), option[:, : len(self.own_slopes)] * self.own_slopes
        absent, one = torch.full_like(term, torch.nan), torch.ones_like(term)
        return Terms(self._by_attribute(own), absent, term, term, one, term)

    def values(self, batch: Batch) -> Tensor:
        """The curve over each attribute alone that comes nearest to its term."""
        return self._by_attribute(self.senses.own(batch.x) * self.own_slopes)

    @property
    def attribute_of_column(self) -> Tensor:
        """For each of an option's columns. The flag of a none option has -1."""
        return torch.tensor([*self.shape.owners, -1])[self.senses.inputs]

    @property
    def _logit(self) -> Tensor:
        return self.slopes * (1 + DIRECT_PACE * self.gain)

    def _units(
        self, batch: Sensed, who: slice = EVERYONE, masks: tuple[Tensor, Tensor] | None = None
    ) -> tuple[Tensor, Tensor, Tensor]:
        """Bends and weights by set, and the scores before tastes."""
        sets, curves, shifts = batch.sets, self.curves[who], self.shifts[who]
        if masks:
            curves, shifts = curves * masks[0], shifts * masks[1]
        offset = _apply(shifts, batch.situation) + self.bend[who]
        moved = sets.spread(offset.flatten(1)).addmm_(batch.option, curves.flatten(0, 1).T)
        active, at_rest = moved.relu_().view(len(moved), -1, UNITS), offset.relu()
        # A set network over the units' own means.
        from_the_set = torch.einsum("smj,mjk->smk", sets.mean(active) - at_rest, self.pooled[who])
        weight = DIRECT_PACE * self.weight[who] + POOLED_PACE * from_the_set
        units = (sets.spread(weight) * active).sum(dim=2) - sets.spread(
            (weight * at_rest).sum(dim=2)
        )
        return offset, weight, units + narrow_product(batch.x, self._logit[who].T)

    def _by_attribute(self, columns: Tensor) -> Tensor:
        """Sums of an option's first columns. A none option's constant is shared among them all."""
        owner, count = self.attribute_of_column[: columns.shape[1], None], self.shape.dimensions
        return columns @ (owner == torch.arange(count)).to(columns).where(owner >= 0, 1 / count)


def _wires(members: int, inputs: int, share: float) -> Tensor:
    """[members, units, inputs]: one where a unit begins with an input, and zero where it has none.

    A broad unit's other inputs begin faint, so that it starts no louder than the rest.
    """
    wires: Tensor = (torch.rand(members, UNITS, inputs) < share).float()
    wires[:, :BROAD].clamp_(min=FAINT)
    return wires


def _apply(matrices: Tensor, table: Tensor) -> Tensor:
    """[members, units, columns] and [rows, columns] -> [rows, members, units]"""
    return (table @ matrices.flatten(0, 1).T).view(len(table), *matrices.shape[:2])
