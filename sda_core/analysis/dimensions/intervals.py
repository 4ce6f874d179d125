"""95% intervals for the figures of each dimension, from the covariance of a model's parameters."""

from dataclasses import replace
from functools import cached_property

import numpy as np
import pandas as pd

from sda_core.analysis.dimensions.attributes import value_curves
from sda_core.analysis.dimensions.cards.deck import has_cards
from sda_core.analysis.dimensions.draws import FEW_ROWS, Draws
from sda_core.analysis.dimensions.views import Dimensions
from sda_core.choices.values.cells import Floats
from sda_core.errors import SdaError
from sda_core.model.choice_model import ChoiceModel
from sda_core.scoring.scorer import Scorer

MEASURES = ["influence", "reference", "loss_aversion"]


class DimensionIntervals:
    """They take the model's structure as given: its pools, and the context that is switched on."""

    def __init__(self, views: Dimensions) -> None:
        if views.model.covariance is None:
            raise SdaError(f"{views.model.spec.title} has no covariance. Ask for its stability.")
        self._views, self._draws = views, Draws(views.model)

    def table(self) -> pd.DataFrame:
        """By dimension: `_low` and `_high` for `influence`, `loss_aversion` and `reference`."""
        return self._table.copy()

    def curve_band(self, dimension: int) -> pd.DataFrame:
        """`low` and `high` for each row of its value curves."""
        self._views.model.check_dimension(dimension)
        return self._curves[self._curves["dimension"] == dimension].reset_index()[["low", "high"]]

    @cached_property
    def _table(self) -> pd.DataFrame:
        own, sample = self._views.measures, self._views.sample.sample_rows(FEW_ROWS)

        def measure(scorer: Scorer) -> Floats:
            measures = Dimensions(self._with(scorer), sample).measures[MEASURES]
            return measures.assign(loss_aversion=np.log(measures["loss_aversion"])).to_numpy()

        margins = pd.DataFrame(self._draws.figures(measure).margin, own.index, MEASURES)
        table = pd.DataFrame(index=own.index)
        for name in ("influence", "reference"):
            table[f"{name}_low"] = (own[name] - margins[name]).clip(lower=0)
            table[f"{name}_high"] = (own[name] + margins[name]).clip(upper=1)
        factor = np.exp(margins["loss_aversion"])
        return table.assign(
            loss_aversion_low=own["loss_aversion"] / factor,
            loss_aversion_high=own["loss_aversion"] * factor,
        )

    @cached_property
    def _curves(self) -> pd.DataFrame:
        own = value_curves(self._views.model)
        drawn = self._draws.figures(lambda own: value_curves(self._with(own))["value"].to_numpy())
        return own.assign(low=own["value"] - drawn.margin, high=own["value"] + drawn.margin)

    def _with(self, scorer: Scorer) -> ChoiceModel:
        return replace(self._views.model, scorer=scorer)


def intervals_if_offered(views: Dimensions) -> DimensionIntervals | None:
    """Other models' dimensions can change places, so only refits say how sure those are."""
    return DimensionIntervals(views) if has_cards(views.model) else None
