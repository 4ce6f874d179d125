"""95% intervals for the figures of each dimension, from the covariance of a model's parameters."""

from dataclasses import replace
from functools import cached_property

import numpy as np
import pandas as pd

from sda_core.analysis.dimensions.attributes import value_curves
from sda_core.analysis.dimensions.views import Dimensions
from sda_core.analysis.uncertainty import Uncertainty
from sda_core.errors import SdaError

# The figures are the model's on all the sets. Only their margins come from so many rows.
SAMPLE_ROWS = 4_000


class DimensionIntervals:
    """They take the model's structure as given: its pools, and the context that is switched on."""

    def __init__(self, views: Dimensions) -> None:
        if views.model.covariance is None:
            raise SdaError(f"{views.model.spec.title} has no covariance. Ask for its stability.")
        self._views = views
        average = replace(views.model, scorer=views.model.scorer.of_average_taste())
        self._uncertainty = Uncertainty.of(average)

    def table(self) -> pd.DataFrame:
        """By dimension: `_low` and `_high` for `influence`, `loss_aversion` and `reference`."""
        return self._table.copy()

    def curve_band(self, dimension: int) -> pd.DataFrame:
        """`low` and `high` for each row of its value curves."""
        self._views.model.check_dimension(dimension)
        return self._curves[self._curves["dimension"] == dimension].reset_index()[["low", "high"]]

    @cached_property
    def _table(self) -> pd.DataFrame:
        own, sample = self._views.measures, self._views.sample.sample_rows(SAMPLE_ROWS)
        others = [Dimensions(other, sample).measures for other in self._uncertainty.others]

        def margin(name: str, log: bool = False) -> np.ndarray:
            figures = np.array([other[name] for other in others])
            return self._uncertainty.margin(np.log(figures) if log else figures)

        table = pd.DataFrame(index=own.index)
        for name in ("influence", "reference"):
            table[f"{name}_low"] = (own[name] - margin(name)).clip(lower=0)
            table[f"{name}_high"] = (own[name] + margin(name)).clip(upper=1)
        factor = np.exp(margin("loss_aversion", log=True))
        return table.assign(
            loss_aversion_low=own["loss_aversion"] / factor,
            loss_aversion_high=own["loss_aversion"] * factor,
        )

    @cached_property
    def _curves(self) -> pd.DataFrame:
        own = value_curves(self._views.model)
        others = np.array([value_curves(other)["value"] for other in self._uncertainty.others])
        margin = self._uncertainty.margin(others)
        return own.assign(low=own["value"] - margin, high=own["value"] + margin)


def intervals_if_offered(views: Dimensions) -> DimensionIntervals | None:
    """Other models' dimensions can change places, so only refits say how sure those are."""
    model = views.model
    offered = model.offers.attribute_in_one_dimension and model.covariance is not None
    return DimensionIntervals(views) if offered else None
