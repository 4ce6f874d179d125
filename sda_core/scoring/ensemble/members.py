"""The ensemble's members. Each is a logit, plus units and tastes that are terms of Eq. 5.

    g(x | s) = beta . x + sum over units k of  w_k(s) * [relu(f_k(x | s) + o_k(s)) - relu(o_k(s))]
    score    = g + sum over tastes t of  log cosh(h_t(x) - r_t(s))

f_k is a sum of splines over the option's attributes, and over their gaps to the set's lowest, mean
and highest. The offset o_k moves with the set and the chooser. Each taste is a two-point mixture,
as in `mixtures`, along h_t = loadings_t . x + scale_t * g.
"""

import copy
from collections.abc import Mapping
from dataclasses import replace
from typing import Any, NamedTuple, Self

import torch
from torch import Tensor, nn

from sda_core.scoring import mixtures
from sda_core.scoring.batch import Batch
from sda_core.scoring.ensemble.basis import Basis, Expanded
from sda_core.scoring.parts import Shape
from sda_core.scoring.scorer import Ingredients, Scorer, Terms
from sda_core.specs.spec import Spec

UNITS, TASTES = 64, 3
# Adam moves all parameters at one rate. These slow the ones that act directly on the score.
DIRECT_SCALE, SET_NETWORK_SCALE = 0.3, 0.03
# Most units begin with a few attributes and a small share of the situation, so they learn simple
# effects first. The dense ones begin with everything, and the linear ones among them hardly bend.
DENSE_UNITS, LINEAR_UNITS = 6, 2
SPARSE_ATTRIBUTES, SPARSE_SITUATION = 1.5, 0.15
LINEAR_BIAS, FAINT = 8.0, 1e-3
# People begin nearly alike. Exactly alike is a saddle, which training would never leave.
INITIAL_TASTE = 0.15
ALL_MEMBERS = slice(None)
# A row takes [members, units] numbers at each step, so passes go a few rows at a time.
PIECE_ROWS = 1_000


class Masks(NamedTuple):
    """Multiply the units' slopes, for dropout and for sparse units."""

    option: Tensor
    situation: Tensor


class Members(Scorer):
    """The score is the members' mean. Every parameter is [members, ...].

    `own_slopes` draw a summary of the terms, and play no part in the score.
    """

    slopes: Tensor
    own_slopes: Tensor

    def __init__(self, spec: Spec, shape: Shape) -> None:
        super().__init__(spec, shape)
        self.basis = Basis(shape)
        self.register_buffer("slopes", torch.zeros(0, shape.inputs))
        self.register_buffer("own_slopes", torch.zeros(0))
        # Sizes depend on the data, so `begin` or a stored state gives them.
        self.gain = nn.Parameter(torch.zeros(0))
        self.option_slopes = nn.Parameter(torch.zeros(0))
        self.situation_slopes = nn.Parameter(torch.zeros(0))
        self.bias = nn.Parameter(torch.zeros(0))
        self.weight = nn.Parameter(torch.zeros(0))
        self.set_network = nn.Parameter(torch.zeros(0))
        self.taste_loadings = nn.Parameter(torch.zeros(0))
        self.taste_scale = nn.Parameter(torch.zeros(0))

    def begin(self, batch: Batch, slopes: Tensor) -> None:
        """Each member starts near the logit with its row of `slopes`: its units weigh nothing."""
        self.basis.learn(batch)
        members, inputs = slopes.shape
        attributes = self.shape.dimensions
        sd = (3 * attributes) ** -0.5
        density = min(1, SPARSE_ATTRIBUTES / attributes)
        to_option = _connections(members, attributes, density)[:, :, self.attribute_of_column]
        to_situation = _connections(members, len(self.basis.situation_centre), SPARSE_SITUATION)
        self.slopes = slopes
        self.own_slopes = torch.zeros(inputs + len(self.basis.values))
        self.gain.data = torch.zeros(members, 1)
        self.option_slopes.data = torch.randn(to_option.shape) * to_option * sd / density**0.5
        self.situation_slopes.data = torch.randn(to_situation.shape) * to_situation * sd / 2
        self.bias.data = torch.randn(members, UNITS) / 2
        self.bias.data[:, :LINEAR_UNITS] = LINEAR_BIAS
        self.weight.data = torch.zeros(members, UNITS)
        self.set_network.data = torch.zeros(members, UNITS, UNITS)
        # The first taste starts along each member's logit, and the others at random.
        loadings = torch.randn(members, TASTES, inputs) * inputs**-0.5
        loadings[:, 0] += nn.functional.normalize(slopes)
        self.taste_loadings.data = INITIAL_TASTE * loadings
        self.taste_scale.data = torch.full((members, 1), INITIAL_TASTE)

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
        pieces = map(self.basis.expand, batch.pieces(PIECE_ROWS))
        return torch.cat([self.scores(piece).mean(dim=1) for piece in pieces])

    def scores(
        self, batch: Expanded, who: slice = ALL_MEMBERS, masks: Masks | None = None
    ) -> Tensor:
        """[rows, members]"""
        _, _, score = self._units(batch, who, masks)
        deviation = self._deviation(batch.x, score, who)
        reference = mixtures.two_point_reference(batch.sets, score[:, :, None], deviation)
        return score + mixtures.two_point_term(deviation, batch.sets.spread(reference)).sum(dim=2)

    def forward(self, batch: Batch) -> Terms:
        return self.combine(self.ingredients(batch))

    def ingredients(self, batch: Batch, situation: Tensor | None = None) -> Ingredients:
        """The option's inputs, the set's reference points, and all else that sets their slopes.

        The last is o, w and r side by side: [rows, members, 2 * units + tastes].
        """
        sets, expanded = batch.sets, self.basis.expand(batch)
        if situation is not None:
            expanded = replace(expanded, situation=situation)
        offset, weight, score = self._units(expanded)
        deviation = self._deviation(batch.x, score, ALL_MEMBERS)
        taste_reference = mixtures.two_point_reference(sets, score[:, :, None], deviation)
        by_set = torch.cat([offset, weight, taste_reference], dim=2)
        reference = sets.spread(self.basis.references(batch))
        return Ingredients(batch.x, batch.x, reference, sets.spread(by_set))

    def combine(self, ingredients: Ingredients) -> Terms:
        """The score as one term for each attribute, [rows, attributes].

        A unit or a taste is a function phi of a sum over columns, z, with phi(0) = 0. So it equals
        z times the secant slope phi(z) / z, and splits among the columns as z does. This is the
        rescale rule of Shrikumar, Greenside and Kundaje (2017).
        """
        value, reference = ingredients.value, ingredients.reference
        offset, unit_weight, taste_reference = ingredients.weight.split(UNITS, dim=2)
        columns = self.basis.option(value, reference)
        # Each is [rows, members, units].
        unit_input = _apply(self.option_slopes, columns)
        unit_output = unit_weight * ((unit_input + offset).relu() - offset.relu())
        unit_secant = unit_output / unit_input.where(unit_input != 0, 1)

        score = unit_output.sum(dim=2) + value @ self._logit.T
        taste_secant = _secant(self._deviation(value, score, ALL_MEMBERS), taste_reference)
        # A taste's input holds the score itself, so it magnifies all that is in the score.
        magnified = 1 + (taste_secant * self._score_loadings).sum(dim=2)

        # The slopes of each row on its basis columns and on its inputs, summed over members.
        through_units = (magnified[:, :, None] * unit_secant).flatten(1)
        column_slopes = through_units @ self.option_slopes.flatten(0, 1)
        through_tastes = taste_secant.flatten(1) @ self.taste_loadings.flatten(0, 1)
        input_slopes = magnified @ self._logit + through_tastes

        total = self._by_attribute(columns * column_slopes)
        total = total + self._by_attribute(value * input_slopes)
        term = total / len(self.slopes)
        own = self._by_attribute(columns[:, : len(self.own_slopes)] * self.own_slopes)
        return Terms(own, torch.full_like(term, torch.nan), term, term, torch.ones_like(term), term)

    def values(self, batch: Batch) -> Tensor:
        """The curve over each attribute alone that comes nearest to its term."""
        return self._by_attribute(self.basis.own(batch.x) * self.own_slopes)

    @property
    def attribute_of_column(self) -> Tensor:
        """For each of an option's columns. The flag of a none option has -1."""
        return torch.tensor([*self.shape.owners, -1])[self.basis.inputs]

    @property
    def _logit(self) -> Tensor:
        """beta: [members, inputs]."""
        return self.slopes * (1 + DIRECT_SCALE * self.gain)

    @property
    def _score_loadings(self) -> Tensor:
        """scale: [members, tastes]. Along the last taste, people also differ in consistency."""
        return nn.functional.pad(self.taste_scale.tanh(), (TASTES - 1, 0))

    def _deviation(self, x: Tensor, score: Tensor, who: slice) -> Tensor:
        """h: [rows, members, tastes]."""
        return _apply(self.taste_loadings[who], x) + score[:, :, None] * self._score_loadings[who]

    def _units(
        self, batch: Expanded, who: slice = ALL_MEMBERS, masks: Masks | None = None
    ) -> tuple[Tensor, Tensor, Tensor]:
        """o and w, each [sets, members, units], and g, [rows, members]."""
        sets = batch.sets
        option_slopes, situation_slopes = self.option_slopes[who], self.situation_slopes[who]
        if masks:
            option_slopes = option_slopes * masks.option
            situation_slopes = situation_slopes * masks.situation
        offset = _apply(situation_slopes, batch.situation) + self.bias[who]
        active = (_apply(option_slopes, batch.option) + sets.spread(offset)).relu()
        at_rest = offset.relu()
        # The weights come from a set network over the units' own means.
        pooled = torch.einsum("smj,mjk->smk", sets.mean(active) - at_rest, self.set_network[who])
        weight = DIRECT_SCALE * self.weight[who] + SET_NETWORK_SCALE * pooled
        units = (sets.spread(weight) * active).sum(dim=2)
        units_at_rest = sets.spread((weight * at_rest).sum(dim=2))
        return offset, weight, units - units_at_rest + batch.x @ self._logit[who].T

    def _by_attribute(self, columns: Tensor) -> Tensor:
        """Sums of an option's first columns. A none option's constant is shared among them all."""
        count = self.shape.dimensions
        owner = self.attribute_of_column[: columns.shape[1], None]
        belongs = (owner == torch.arange(count)).to(columns)
        return columns @ belongs.where(owner >= 0, 1 / count)


def _secant(deviation: Tensor, reference: Tensor) -> Tensor:
    """A taste's term for each unit of its input. Very near zero, the tangent is more exact."""
    tangent = (deviation / 2 - reference).tanh()
    secant = mixtures.two_point_term(deviation, reference) / deviation
    return secant.where(deviation.abs() > 1e-6, tangent)


def _connections(members: int, inputs: int, density: float) -> Tensor:
    """[members, units, inputs]: one where a unit begins with an input, and zero where it has none.

    A dense unit's other inputs begin faint, so that it starts no louder than the rest.
    """
    connected: Tensor = (torch.rand(members, UNITS, inputs) < density).float()
    connected[:, :DENSE_UNITS].clamp_(min=FAINT)
    return connected


def _apply(matrices: Tensor, table: Tensor) -> Tensor:
    """[members, units, columns] and [rows, columns] -> [rows, members, units]"""
    return (table @ matrices.flatten(0, 1).T).view(len(table), *matrices.shape[:2])
