"""The personal model's scorer.

    u_n(x | s) = sum over dimensions d of  taste_nd * w_d(s) * mu_d(f_d(x) - r_d(s))
    P(x | s)   = mean over people n of  softmax_x(u_n)

The dimensions' terms are those of an average person with the chooser's attributes. Categories and
yes/no attributes have part-worths, and neither reference nor curve. For the `guessers`, a share of
people who answer at random, u is zero.
"""

import copy
from dataclasses import replace
from typing import NamedTuple, Self

import torch
from torch import Tensor, nn

from sda_core.scoring import mixtures
from sda_core.scoring.aggregator import Aggregator
from sda_core.scoring.batch import Batch
from sda_core.scoring.dominance import dominance_in
from sda_core.scoring.parts import SetValues, Shape
from sda_core.scoring.personal.layout import Layout
from sda_core.scoring.personal.panel import Blocks, Posterior
from sda_core.scoring.personal.parts import ChooserEffects, PartWorths, bounded_exp, marked
from sda_core.scoring.personal.tastes import Tastes
from sda_core.scoring.scorer import Terms
from sda_core.specs.offers import Offers
from sda_core.specs.spec import Spec

DRAWS, FEWER_DRAWS = 256, 32
SMALLEST_SLOPE = 1e-6


class Steps(NamedTuple):
    """`outside` is [rows, 2], for the position and for none. `by_taste` is [rows, tastes]."""

    terms: Terms
    outside: Tensor
    by_taste: Tensor
    scale: Tensor


class Personal(Aggregator):
    """The `known_` buffers have a row for each person whose answers it has been given.

    They hold the posterior of the person's tastes, the chance that they guess, and a `summary` to
    show: how many choices they made, and then their part-worth for each input.
    """

    name = "personal"
    value: PartWorths
    normal: Tensor
    guessers: Tensor
    known_guessing: Tensor
    known_mean: Tensor
    known_root: Tensor
    known_summary: Tensor
    is_one_way: Tensor

    def __init__(self, spec: Spec, shape: Shape) -> None:
        super().__init__(spec, shape)
        self.layout = layout = Layout(shape)
        self.chooser = ChooserEffects(shape)
        self.tastes = Tastes(shape) if shape.structure.tastes != "shared" else None
        if shape.structure.dominance:
            self.dominance_effects = nn.Parameter(torch.zeros(2))
        size, draws = layout.tastes + 1, DRAWS if self.tastes else 0
        self.register_buffer("normal", torch.zeros(size, draws))
        self.register_buffer("guessers", torch.zeros(()))
        self.register_buffer("known_guessing", torch.zeros(shape.people))
        self.register_buffer("known_mean", torch.zeros(shape.people, size))
        self.register_buffer("known_root", torch.zeros(shape.people, size, size))
        self.register_buffer("known_summary", torch.zeros(shape.people, 1 + shape.inputs))
        one_way = marked(shape.dimensions, layout.one_way)
        self.register_buffer("is_one_way", one_way, persistent=False)

    @classmethod
    def offers(cls, spec: Spec) -> Offers:
        return replace(
            super().offers(spec),
            reference_points=spec.curve != "identity",
            attribute_in_one_dimension=True,
            tests_context=True,
            most_dimensions=0,
            tastes=spec.structure.tastes != "shared",
            personal=spec.structure.tastes != "shared",
            dominance=bool(spec.structure.dominance),
        )

    def ingredients(self, batch: Batch, own_curves: bool = True) -> tuple[Tensor, Tensor, Tensor]:
        """Values are followed by the inputs, and weights by the effects of the chooser."""
        seen = SetValues(self.value(batch, own_curves), batch.sets, batch.context)
        weight = torch.cat([self.weight(seen), self.chooser(batch.context)], dim=1)
        value = torch.cat([seen.values, batch.x], dim=1)
        return value, batch.sets.spread(self.reference(seen)), batch.sets.spread(weight)

    def combine(self, value: Tensor, reference: Tensor, weight: Tensor) -> Terms:
        return self._steps(value, reference, weight).terms

    def values(self, batch: Batch) -> Tensor:
        """To an average person with the chooser's attributes."""
        return self.combine(*self.ingredients(batch)).value

    def felt(self, relative: Tensor) -> Tensor:
        graded = marked(self.shape.dimensions, self.layout.graded).to(relative.device)
        return torch.where(graded, super().felt(relative), relative)

    @property
    def compared(self) -> list[int]:
        return self.layout.graded

    def outright(self, batch: Batch) -> Tensor:
        columns = []
        for attribute, way in self.shape.structure.dominance:
            x = batch.x[:, self.layout.inputs_of(attribute)]
            # Counted both ways, any difference leaves each option ahead in something.
            columns += [way * x[:, :1]] if way else [x, -x]
        if not columns:
            return super().outright(batch)
        return dominance_in(torch.cat(columns, dim=1), batch.sets)

    def terms_by_taste(
        self, value: Tensor, reference: Tensor, weight: Tensor, outright: Tensor, person: Tensor
    ) -> tuple[Tensor, Tensor]:
        terms = self._by_draw(self._steps(value, reference, weight), outright, person)
        guessing = self._guessing(person)
        shares = torch.cat([guessing, ((1 - guessing) / len(terms)).expand(len(terms))])
        return torch.cat([torch.zeros_like(terms[:1]), terms]), shares

    def _by_draw(self, steps: Steps, outright: Tensor, person: Tensor) -> Tensor:
        count = self.shape.dimensions
        of_dominance = self._dominance(outright, steps)
        outside = steps.outside.sum(dim=1) + of_dominance
        average = torch.column_stack([steps.terms.contribution, outside])
        if self.tastes is None:
            return average[None]
        homes = torch.tensor([*self.layout.homes_of_tastes, count]).clamp(max=count)
        shifts = self.multipliers(person)[0, :-1]
        by_taste = _columns(steps, of_dominance)[:, :-1] * shifts.T[:, None]
        return average + by_taste @ torch.eye(count + 1).to(average)[homes]

    def columns(self, batch: Batch, with_dominance: bool = True) -> Tensor:
        """[rows, tastes + 2]: what each taste shifts, dominance, and the average person's score."""
        steps = self._steps(*self.ingredients(batch))
        outright = self.outright(batch) if with_dominance else super().outright(batch)
        return _columns(steps, self._dominance(outright, steps))

    def forward(self, batch: Batch) -> Terms:
        """The dimensions show the curves that all options share.

        Under its own curve, a slower option could come out ahead on "Low time". So what an option's
        own curves add goes with its position, into the term for its label.
        """
        shown = steps = self._steps(*self.ingredients(batch))
        if self.value.options:
            shown = self._steps(*self.ingredients(batch, own_curves=False))
        others = {
            self._label_term: steps.outside[:, 0] + steps.terms.score - shown.terms.score,
            "none of these": steps.outside[:, 1],
            "dominance": self._dominance(self.outright(batch), steps),
        }
        columns = _columns(steps, others["dominance"])
        average = batch.sets.log_softmax(columns[:, -1])
        others["people differ"] = self._crowd(batch, columns) - average
        present = [others[name] for name in self.other_terms]
        return shown.terms._replace(others=torch.column_stack(present) if present else None)

    @property
    def other_terms(self) -> tuple[str, ...]:
        present = {
            "people differ": self.tastes is not None or bool(self.guessers),
            "dominance": bool(self.shape.structure.dominance),
            "none of these": self.shape.has_none,
            self._label_term: bool(self._label_term),
        }
        return tuple(name for name in present if present[name])

    @property
    def _label_term(self) -> str:
        present = {
            "position": self.shape.structure.position is not None,
            "the option's own curves": bool(self.value.options and self.layout.graded),
        }
        return " and ".join(name for name in present if present[name])

    def log_probability(self, batch: Batch) -> Tensor:
        return self._crowd(batch, self.columns(batch))

    def of_average_taste(self) -> Self:
        """Of the population or, for a person whom it knows, of that person."""
        average = copy.deepcopy(self)
        average.guessers = torch.zeros_like(self.guessers)
        average.known_guessing = torch.zeros_like(self.known_guessing)
        average.normal = self.normal.new_zeros(len(self.normal), 1)
        return average

    def with_fewer_draws(self) -> Self:
        rough, halves = copy.deepcopy(self), self.normal.chunk(2, dim=1)
        rough.normal = torch.cat([half[:, : FEWER_DRAWS // 2] for half in halves], dim=1)
        return rough

    def multipliers(self, person: Tensor) -> Tensor:
        """[people, tastes + 2, draws]. A person's number is -1 if nothing is known of them."""
        assert self.tastes is not None
        latent = self.normal.expand(len(person), *self.normal.shape)
        if self.shape.people:
            known = Posterior(self.known_mean[person], self.known_root[person]).drawn(self.normal)
            latent = known.where(person[:, None, None] >= 0, latent)
        multipliers: Tensor = self.tastes(latent)
        return multipliers

    def knowing(self, posterior: Posterior, guessing: Tensor, summary: Tensor) -> Self:
        """A copy that knows these people, and no others."""
        scorer = copy.deepcopy(self)
        scorer.shape = replace(self.shape, people=len(summary))
        scorer.known_mean, scorer.known_root = posterior.mean, posterior.root
        scorer.known_guessing, scorer.known_summary = guessing, summary
        return scorer

    def _guessing(self, person: Tensor) -> Tensor:
        """The chance that each of these people answers at random."""
        return torch.cat([self.known_guessing, self.guessers[None]])[
            person.clamp(max=self.shape.people)
        ]

    def _crowd(self, batch: Batch, columns: Tensor) -> Tensor:
        sets, guessing = batch.sets, self._guessing(batch.person)
        at_random = sets.spread((guessing / sets.sizes).log())
        attentive = self._attentive(batch, columns) + sets.spread((-guessing).log1p())
        return torch.logaddexp(attentive, at_random)

    def _attentive(self, batch: Batch, columns: Tensor) -> Tensor:
        if self.tastes is None:
            return batch.sets.log_softmax(columns[:, -1])
        if self.shape.people:
            people, person = batch.person.unique(return_inverse=True)
            utilities = Blocks(batch.sets.spread(person)).times(columns, self.multipliers(people))
        else:
            utilities = columns @ self.tastes(self.normal)
        return mixtures.crowd_log_probability(batch.sets, utilities)

    def _dominance(self, outright: Tensor, steps: Steps) -> Tensor:
        if not self.shape.structure.dominance:
            return outright.new_zeros(len(outright))
        return steps.scale * (outright * self.dominance_effects).sum(dim=1)

    def _steps(self, value: Tensor, reference: Tensor, weight: Tensor) -> Steps:
        layout, count = self.layout, self.shape.dimensions
        scaled, flags, belongs = layout.scaled, layout.flags, self.value.belongs
        graded, x = value[:, :count], value[:, count:]
        by_set, effects = weight[:, :count], weight[:, count:]
        real = 1 - x[:, -1:] if self.shape.has_none else torch.ones_like(x[:, -1:])

        scale = bounded_exp(effects[:, -1:])
        by_chooser = scale * _placed(bounded_exp(effects[:, : len(scaled)]), scaled, count, 1.0)
        coefficients = self.value.coefficients()
        worths = coefficients + _placed(effects[:, len(scaled) : -1], flags, x.shape[1], 0.0)
        plain = (x * worths * ~self.value.is_compared) @ belongs

        eq5 = super().combine(graded, reference, by_set * by_chooser)
        perceived = real * eq5.perceived + plain[:, :count]
        terms = eq5._replace(
            value=graded + plain[:, :count],
            relative=eq5.relative + plain[:, :count],
            perceived=perceived,
            contribution=eq5.weight * perceived,
        )
        # Options are judged against the reference, so none must be too, or it would lose its place.
        of_none = -(1 - real) * by_chooser * reference
        outside = scale * plain[:, count:] + nn.functional.pad(of_none.sum(1, keepdim=True), (1, 0))
        if self.tastes is None:
            return Steps(terms, outside, x[:, :0], scale[:, 0])

        slope = coefficients[..., [layout.lead(number) for number in range(count)]]
        slope = slope.where(slope.abs() > SMALLEST_SLOPE, SMALLEST_SLOPE)
        per_slope = (eq5.weight * real * eq5.perceived + of_none) / slope
        by_dimension = torch.where(self.is_one_way, terms.contribution + of_none, per_slope)
        by_flag = x * (torch.cat([eq5.weight, scale, scale], dim=1) @ belongs.T)
        by_taste = torch.cat([by_dimension[:, scaled], by_flag[:, flags]], dim=1)
        return Steps(terms, outside, by_taste, scale[:, 0])


def _columns(steps: Steps, outright: Tensor) -> Tensor:
    score = steps.terms.score + steps.outside.sum(dim=1) + outright
    return torch.column_stack([steps.by_taste, outright, score])


def _placed(columns: Tensor, places: list[int], width: int, fill: float) -> Tensor:
    """[rows, width], with these columns at these places."""
    index = torch.tensor(places, dtype=torch.long, device=columns.device)
    return columns.new_full((len(columns), width), fill).index_copy(1, index, columns)
