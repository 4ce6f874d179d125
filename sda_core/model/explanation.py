"""Why each option got its probability: the terms of the sum, row by row."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from sda_core.choices.data import ChoiceData
from sda_core.choices.values.cells import Floats

TERMS = ("value", "reference", "relative", "perceived", "weight", "contribution")


@dataclass(frozen=True, eq=False, repr=False)
class Explanation:
    """Each term is [rows, dimensions], with rows in the order of `data.table`.

    Where values are vectors (`sda_plus`), `value` and `reference` are NaN: neither is a point on
    a line. A model that is not an aggregator has one term, its score, and NaN for `reference` and
    `weight`. An ensemble's many terms are summed by attribute: `value` is what the attribute is
    worth alone, `weight` is one, and `reference` is NaN.

    `probability` is the softmax, within each set, of the summed contributions. The personal model
    adds `others`, a column for each of the `other_terms`, which belong to no dimension.
    """

    data: ChoiceData
    value: Floats
    reference: Floats
    relative: Floats
    perceived: Floats
    weight: Floats
    contribution: Floats
    probability: Floats
    others: Floats | None = None
    other_terms: tuple[str, ...] = ()

    def __repr__(self) -> str:
        rows, dimensions = self.contribution.shape
        return f"<Explanation of {rows:,} options on {dimensions} dimensions; see to_frame()>"

    @property
    def score(self) -> Floats:
        total: Floats = self.contribution.sum(axis=1)
        return total if self.others is None else total + self.others.sum(axis=1)

    def centred(self, term: Floats) -> Floats:
        """A term less its mean in the set. Only such differences move probabilities."""
        sums = np.column_stack([self.data.per_set(column) for column in term.T])
        return term - (sums / self.data.sizes[:, None])[self.data.set_of_row]

    def among_real(self, term: Floats) -> Floats:
        """The same for real options alone: "none of these" has no place on a dimension."""
        real = ~self.data.is_none
        own = pd.DataFrame(term[real])
        return (own - own.groupby(self.data.set_of_row[real]).transform("mean")).to_numpy()

    def to_frame(self) -> pd.DataFrame:
        """One row per option and dimension. Dimensions are numbered from 1.

        The `other_terms` take the next numbers, in their order, and have no `value`.
        """
        rows = len(self.contribution)
        others = np.empty((rows, 0)) if self.others is None else self.others
        of_others = dict.fromkeys(TERMS, np.full_like(others, np.nan))
        of_others |= {"perceived": others, "weight": np.ones_like(others), "contribution": others}
        dimensions = self.contribution.shape[1] + others.shape[1]
        roles = self.data.roles
        ids = self.data.table[[*roles.set_id, roles.item]].iloc[np.arange(rows).repeat(dimensions)]
        columns = {"dimension": np.tile(np.arange(1, dimensions + 1), rows)}
        columns |= {
            name: np.hstack([getattr(self, name), of_others[name]]).ravel() for name in TERMS
        }
        return beside(ids.reset_index(drop=True), columns)


def beside(ids: pd.DataFrame, results: dict[str, np.ndarray]) -> pd.DataFrame:
    """The user's columns, then ours. One of theirs that has one of our names gains `_id`."""
    return ids.rename(columns={name: f"{name}_id" for name in results}).assign(**results)
