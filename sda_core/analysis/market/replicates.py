"""A market's figures many times over, from which their intervals are read.

The first replicate is the figure itself. The next `RESAMPLES` reweigh the people, by the Bayesian
bootstrap (Rubin 1981), which never leaves a small segment empty. The rest swap the model for each
of those that its uncertainty allows. The two margins are added in squares.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.sparse import csr_array
from scipy.special import stdtrit

from sda_core.analysis import edits
from sda_core.analysis.uncertainty import UPPER, Estimate, Uncertainty
from sda_core.choices.data import ChoiceData
from sda_core.choices.menus import Menus
from sda_core.choices.values.cells import Flags, Floats, Ints
from sda_core.model.choice_model import ChoiceModel

RESAMPLES = 100
# Only the spread among the other models is wanted, and so many rows show it well.
ROWS_FOR_OTHER_MODELS = 60_000


@dataclass(frozen=True)
class Replicates:
    data: ChoiceData
    uncertainty: Uncertainty

    @property
    def model(self) -> ChoiceModel:
        return self.uncertainty.model

    @property
    def covers(self) -> str:
        resampled = f"resampled {'people' if self.data.roles.person else 'sets'}"
        match self.uncertainty.source:
            case "refits":
                origin = f"{len(self.uncertainty.others)} refits"
            case "covariance":
                origin = "the covariance of its coefficients"
            case "members":
                return (
                    f"Ranges cover {resampled}, and how far the ensemble's members disagree."
                    " Members share most of their data, so these are not 95% intervals. Refits"
                    " give those."
                )
            case None:
                return (
                    "There are no intervals, since this model's uncertainty takes refits to find."
                )
        return (
            f"Intervals are 95%. They cover both {resampled} and model uncertainty, from {origin},"
            " but not the choice of model."
        )

    @cached_property
    def weights(self) -> Floats:
        """[1 + resamples, sets]"""
        data, random = self.data, np.random.default_rng(0)
        if data.roles.person:
            by_person = random.exponential(size=(RESAMPLES, data.people))
            return np.vstack([data.weights, data.weights * by_person[:, data.person_of_set]])
        # A set of frequency 2 is then the choices of two people.
        redrawn = random.gamma(data.frequencies, size=(RESAMPLES, len(data)))
        return np.vstack([data.weights, data.survey_weights * redrawn])

    def some_sets(self, rows: int) -> Flags:
        """Sets at random with about so many rows in all, or every set. Always the same ones."""
        places = np.random.default_rng(0).permutation(len(self.data))
        return places < max(1, rows * len(self.data) // len(self.data.table))

    def means(
        self,
        menus: Menus,
        group: Ints,
        groups: int,
        amounts: Sequence[Floats] = (),
        segment: Ints | None = None,
    ) -> Floats:
        """[replicates, 1 + amounts, segments, groups]: each group's share of all choices.

        After the share comes the mean, for each choice made, of each of the `amounts`. Those go by
        row, as `group` does. `segment` goes by set.
        """
        segment = np.zeros(len(menus), dtype=np.intp) if segment is None else segment
        segments, sets = int(segment.max()) + 1, menus.set_of_row
        cell = segment[sets] * groups + group
        by_row = np.array([np.ones(len(sets)), *amounts])

        def averaged(weights: Floats, shares: Floats, rows: Flags) -> Floats:
            size, places = (len(menus), segments * groups), (sets[rows], cell[rows])
            sums = [weights @ csr_array((shares * own[rows], places), size) for own in by_row]
            totals = np.array([np.bincount(segment, own, segments) for own in weights])
            by_cell = np.stack(sums, axis=1).reshape(len(weights), -1, segments, groups)
            with np.errstate(invalid="ignore"):
                means: Floats = by_cell / totals[:, None, :, None]
            return means

        own, *others = self._of_the_data if menus is self.menus else self._shares(menus)
        some = self.some_sets(ROWS_FOR_OTHER_MODELS)
        found = [averaged(self.weights, own, np.full(len(sets), True))]
        found += [averaged(self.weights[:1] * some, shares, some[sets]) for shares in others]
        return np.concatenate(found)

    @cached_property
    def menus(self) -> Menus:
        """The data's own sets, with which every scenario is compared."""
        return edits.editable(self.model, self.data)

    @cached_property
    def _of_the_data(self) -> list[Floats]:
        return self._shares(self.menus)

    def _shares(self, menus: Menus) -> list[Floats]:
        """The model's, for every row, and then each other model's for the rows of some sets."""
        some = self.some_sets(ROWS_FOR_OTHER_MODELS)
        fewer = menus if some.all() else menus.select(some)
        return [edits.shares(self.model, menus), *self.uncertainty.shares(fewer)]

    def estimate(self, figures: Floats) -> Estimate:
        """From [replicates, ...]. Without the model's own uncertainty, there is no margin."""
        resampled, by_model = figures[1 : 1 + RESAMPLES], figures[1 + RESAMPLES :]
        people = self.data.people if self.data.roles.person else self.data.frequencies.sum()
        from_people = np.zeros_like(figures[0])
        if people >= 2:
            # This bootstrap's variance is (n - 1) / (n + 1) of the unbiased one.
            variance = np.var(resampled, axis=0, ddof=1) * (people + 1) / (people - 1)
            from_people = stdtrit(people - 1, UPPER) * np.sqrt(variance)
        return Estimate(figures[0], np.hypot(from_people, self.uncertainty.margin(by_model)))
