"""A population sorted into kinds of chooser, so that each kind is scored once."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd
from scipy.cluster.vq import kmeans, vq

from sda_core.analysis.edits import Cell
from sda_core.analysis.inference.population import Population
from sda_core.analysis.scenarios.references import shared_by_all
from sda_core.choices.menus import Menus
from sda_core.choices.values import cells
from sda_core.choices.values.cells import Floats, Ints
from sda_core.model.choice_model import ChoiceModel, Choices

MOST_KINDS, MOST_GROUPS = 5_000, 24


@dataclass(frozen=True, eq=False)
class Kinds:
    """Choosers are of one kind if the model cannot tell them apart, by attributes or by name.

    Attributes:
        menus: A set for each kind, with one row.
        context: [kinds, inputs]: the chooser's attributes, as the population's model reads them.
        kind_of_set: For each of the population's sets that is in view.
        is_sample: The data had too many kinds, so the population was drawn from it at random.
    """

    population: Population
    menus: Menus
    context: Floats
    kind_of_set: Ints
    is_sample: bool = False

    @classmethod
    def among(
        cls,
        model: ChoiceModel,
        choices: Choices | None,
        refits: Sequence[ChoiceModel] = (),
        references: Mapping[str, Cell] | None = None,
    ) -> "Kinds":
        """Each person counts once, or by their weight, however many sets they answered.

        `references` are by amount, and take the place of everyone's own.
        """
        shared = shared_by_all(model, references or {}, has_choosers=choices is not None)
        if choices is None:
            return cls.of(Population.of_anyone(model, refits, shared).sharing(shared))
        data = model.read(choices).first_choices()
        data = data.select((data.per_set(~data.is_none) > 0) & (data.weights > 0))
        everyone = cls.of(Population.of(model, data, refits).each_person_once().sharing(shared))
        if len(everyone) <= MOST_KINDS:
            return everyone
        if data.people > MOST_KINDS:
            data = data.select(data.held_out(MOST_KINDS / data.people, seed=0))
        sample = Population.of(model, data.sample(4 * MOST_KINDS), refits)
        return cls.of(sample.each_person_once().sharing(shared), is_sample=True)

    @classmethod
    def of(cls, population: Population, is_sample: bool = False) -> "Kinds":
        model, menus = population.model, population.menus
        real = np.flatnonzero(~menus.is_none)
        first_options = real[np.unique(menus.set_of_row[real], return_index=True)[1]]
        menus = menus.take(first_options).select(population.weights > 0)
        # A status quo among the options belongs to a line-up, and not to the chooser.
        menus = menus.renamed(~menus.is_none, "")
        context = model.encoding.encode_context(menus)
        keys = pd.DataFrame(
            np.column_stack([context, _habits(model, menus), known_as(model, menus)])
        )
        kind_of_set = keys.groupby([*keys.columns], sort=False).ngroup()
        is_first = ~kind_of_set.duplicated().to_numpy()
        kinds = np.asarray(kind_of_set, np.intp)
        return cls(population, menus.select(is_first), context[is_first], kinds, is_sample)

    def __len__(self) -> int:
        return len(self.menus)

    @property
    def model(self) -> ChoiceModel:
        return self.population.model

    def context_for(self, model: ChoiceModel) -> Floats:
        """A refit has an encoding of its own."""
        is_ours = model.encoding is self.model.encoding
        return self.context if is_ours else model.encoding.encode_context(self.menus)

    @cached_property
    def weights(self) -> Floats:
        """[kinds], which sum to one."""
        by_set = self.population.weights[self.population.weights > 0]
        weights: Floats = np.bincount(self.kind_of_set, by_set) / by_set.sum()
        return weights

    @cached_property
    def groups(self) -> tuple[Ints, Ints]:
        """Like kinds, by k-means: each kind's group, and each group's middle kind."""
        context = np.column_stack([self.context, _habits(self.model, self.menus)])
        if not context.shape[1]:
            return np.zeros(len(self), dtype=np.intp), np.zeros(1, dtype=np.intp)
        centres = np.unique(context, axis=0)
        if len(centres) > MOST_GROUPS:
            centres = kmeans(context, MOST_GROUPS, iter=1, rng=0)[0]
        nearest, distance = vq(context, centres)
        group = pd.factorize(nearest)[0]
        return group, np.array(pd.Series(distance).groupby(group).idxmin())


def _habits(model: ChoiceModel, menus: Menus) -> Floats:
    """[sets, inputs]: the columns that decide which product is each chooser's status quo."""
    status_quo = model.encoding.active_status_quo
    names = status_quo.columns if status_quo else []
    inputs = [model.columns.attribute(name).encode(menus.table[name]) for name in names]
    return np.column_stack([np.empty((len(menus), 0)), *inputs])


def known_as(model: ChoiceModel, menus: Menus) -> Ints:
    """By set: the chooser's place among the people whom the model knows, or -1."""
    if menus.person is None or not model.encoding.people:
        return np.full(len(menus), -1)
    codes, names = cells.levels(menus.person)
    return pd.Index(model.encoding.people).get_indexer(pd.Index(names))[codes]
