"""Which combinations of attributes a model has seen.

An option can lie within every attribute's range and still be unlike anything in the data: the
fastest and the cheapest, say. Such hidden extrapolation shows in its Mahalanobis distance (Cook
1975). That draws an ellipsoid around the data, so a gap inside the data goes unnoticed.
"""

from dataclasses import dataclass
from typing import Self

import numpy as np

from sda_core.choices.values.cells import Flags, Floats

MOST_LEVELS, MOST_INPUTS = 12, 60
COVERED = 0.999
# In variances. It makes a combination that never occurs very distant, instead of infinitely so.
RIDGE = 1e-3


@dataclass(frozen=True)
class Support:
    """An option is inside if |(x[columns] - centre) @ whitening| is at most `radius`."""

    columns: tuple[int, ...]
    centre: tuple[float, ...]
    whitening: tuple[tuple[float, ...], ...]
    radius: float

    @classmethod
    def learn(cls, inputs: Floats, columns: list[int]) -> Self | None:
        columns = columns[:MOST_INPUTS]
        if len(columns) < 2:
            return None
        x = inputs[:, columns]
        centre = x.mean(axis=0)
        variances, axes = np.linalg.eigh(np.cov(x, rowvar=False, ddof=0))
        whitening = axes / np.sqrt(variances + RIDGE)
        distance = np.linalg.norm((x - centre) @ whitening, axis=1)
        radius = float(np.quantile(distance, COVERED, method="higher")) * (1 + 1e-9)
        rows = tuple(tuple(row) for row in whitening.tolist())
        return cls(tuple(columns), tuple(centre.tolist()), rows, radius)

    def outside(self, inputs: Floats) -> Flags:
        whitened = (inputs[:, self.columns] - self.centre) @ np.array(self.whitening)
        found: Flags = np.linalg.norm(whitened, axis=1) > self.radius
        return found
