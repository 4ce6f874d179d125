"""The people to whom a shelf is offered."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd
from scipy.cluster.vq import kmeans, vq
from scipy.special import stdtrit

from sda_core.analysis.market.segments import segments_of
from sda_core.analysis.uncertainty import UPPER
from sda_core.choices.data import ChoiceData
from sda_core.choices.menus import Menus
from sda_core.choices.values import cells
from sda_core.choices.values.cells import Floats, Ints
from sda_core.errors import SdaError
from sda_core.model.choice_model import ChoiceModel, Choices
from sda_core.wording import counted, quoted

MOST_KINDS, MOST_GROUPS, RESAMPLES = 5_000, 24, 100


@dataclass(frozen=True, eq=False)
class Choosers:
    """Each person counts once, or by their weight, however many sets they answered.

    Sets that the model cannot tell apart, by the chooser's attributes or by knowing the person, are
    of one kind, and are scored once.

    Attributes:
        data: The sets that describe the people. None stands for one unknown chooser.
        kinds: A set for each kind, with one row.
        kind_of_set: Each of the data's sets' kind.
        is_sample: The data had too many kinds, so these are people drawn from it at random.
    """

    model: ChoiceModel
    data: ChoiceData | None
    kinds: Menus
    kind_of_set: Ints
    is_sample: bool = False

    @classmethod
    def of(cls, model: ChoiceModel, choices: Choices | None) -> "Choosers":
        if choices is None:
            if traits := [trait.name for trait in model.columns.context]:
                raise SdaError(
                    f"This model reads {quoted(traits)} of the chooser. Give their data"
                    " (`choosers`)."
                )
            anyone = Menus.of(pd.DataFrame(index=["anyone"]), [1])
            return cls(model, None, anyone, np.zeros(1, dtype=np.intp))
        data = model.read(choices).first_choices()
        data = data.select((data.per_set(~data.is_none) > 0) & (data.weights > 0))
        whole = cls._sorted_into_kinds(model, data)
        if len(whole) <= MOST_KINDS:
            return whole
        if data.people > MOST_KINDS:
            data = data.select(data.held_out(MOST_KINDS / data.people, seed=0))
        return cls._sorted_into_kinds(model, data.sample(4 * MOST_KINDS), is_sample=True)

    @classmethod
    def _sorted_into_kinds(
        cls, model: ChoiceModel, data: ChoiceData, is_sample: bool = False
    ) -> "Choosers":
        real = np.flatnonzero(~data.is_none)
        first_options = real[np.unique(data.set_of_row[real], return_index=True)[1]]
        menus = data.menus.take(first_options)
        keys = np.column_stack([model.encoding.encode_context(menus), known_as(model, menus)])
        kind_of_set = pd.DataFrame(keys).groupby([*range(keys.shape[1])], sort=False).ngroup()
        kinds = menus.select(~kind_of_set.duplicated().to_numpy())
        return cls(model, data, kinds, np.asarray(kind_of_set, np.intp), is_sample)

    def __len__(self) -> int:
        return len(self.kinds)

    def describe(self) -> str:
        if self.data is None:
            return "people like those whom the model was fitted to"
        noun = ("person", "people") if self.data.roles.person else ("chooser", "choosers")
        sample = "a random sample of " if self.is_sample else ""
        return sample + counted(self.data.people, *noun)

    @cached_property
    def weights(self) -> Floats:
        """[kinds], which sum to one."""
        return self._by_kind(self._set_weights)

    def resampled(self, sets: Floats | float = 1.0) -> Floats:
        """[1 + resamples, kinds]: the weights, and then those of a Bayesian bootstrap of people.

        `sets` is 1 for each of the data's sets that is to count, and 0 for the others.
        """
        data, weights, random = self.data, self._set_weights * sets, np.random.default_rng(0)
        found = [self._by_kind(weights)]
        for _ in range(RESAMPLES if data is not None and len(self) > 1 else 0):
            assert data is not None
            if data.roles.person:
                redrawn = weights * random.exponential(size=data.people)[data.person_of_set]
            else:
                # A set of frequency 2 is then the choices of two people.
                times = data.frequencies * sets
                redrawn = data.survey_weights * random.gamma(times) + 1e-12 * weights
            found.append(self._by_kind(redrawn))
        return np.array(found)

    def margin(self, resampled: Floats) -> Floats:
        """From a figure under each resample, to the half-width of its 95% interval."""
        data = self.data
        choices = 1 if data is None else data.frequencies.sum()
        people = data.people if data and data.roles.person else choices
        if people < 2 or not len(resampled):
            return np.zeros(resampled.shape[1:])
        # This bootstrap's variance is (n - 1) / (n + 1) of the unbiased one.
        variance = np.var(resampled, axis=0, ddof=1) * (people + 1) / (people - 1)
        margin: Floats = stdtrit(people - 1, UPPER) * np.sqrt(variance)
        return margin

    def segments(self, column: str) -> dict[str, Floats]:
        """For each value or band of a column, its `sets` as `resampled` takes them."""
        if self.data is None:
            raise SdaError("Segments need people. Give their data (`choosers`).")
        codes, names = pd.factorize(segments_of(self.model, self.data.menus, column), sort=True)
        return {str(name): 1.0 * (codes == number) for number, name in enumerate(names)}

    @cached_property
    def groups(self) -> tuple[Ints, Ints]:
        """Like kinds, by k-means: each kind's group, and each group's middle kind."""
        context = self.model.encoding.encode_context(self.kinds)
        if not context.shape[1]:
            return np.zeros(len(self), dtype=np.intp), np.zeros(1, dtype=np.intp)
        centres = np.unique(context, axis=0)
        if len(centres) > MOST_GROUPS:
            centres = kmeans(context, MOST_GROUPS, iter=1, rng=0)[0]
        nearest, distance = vq(context, centres)
        group = pd.factorize(nearest)[0]
        return group, np.array(pd.Series(distance).groupby(group).idxmin())

    @cached_property
    def _set_weights(self) -> Floats:
        if (data := self.data) is None:
            return np.ones(1)
        if not data.roles.person:
            return data.weights
        return data.weights / np.bincount(data.person_of_set)[data.person_of_set]

    def _by_kind(self, by_set: Floats) -> Floats:
        totals = np.bincount(self.kind_of_set, by_set, len(self)).astype(float)
        shares: Floats = totals / totals.sum()
        return shares


def known_as(model: ChoiceModel, menus: Menus) -> Ints:
    """By set: the chooser's place among the people whom the model knows, or -1."""
    if menus.person is None or not model.encoding.people:
        return np.full(len(menus), -1)
    codes, names = cells.levels(menus.person)
    return pd.Index(model.encoding.people).get_indexer(pd.Index(names))[codes]
