"""95% intervals for the figures of each dimension, from the covariance of a model's parameters."""

from functools import cached_property

import numpy as np
import pandas as pd
import torch
from torch import Tensor

from sda_core.analysis.dimensions.attributes import value_curves
from sda_core.analysis.dimensions.cards.probes import FEW_ROWS
from sda_core.analysis.dimensions.views import Dimensions
from sda_core.analysis.inference.uncertainty import estimate
from sda_core.errors import SdaError
from sda_core.model.choice_model import ChoiceModel
from sda_core.model.tensors import encode


class DimensionIntervals:
    """They take the model's structure as given: its pools, and the context that is switched on."""

    def __init__(self, views: Dimensions) -> None:
        if views.model.covariance is None:
            raise SdaError(f"{views.model.spec.title} has no covariance. Ask for its stability.")
        self._views = views

    def table(self) -> pd.DataFrame:
        """By dimension: `_low` and `_high` for `influence`, `loss_aversion` and `reference`."""
        return self._table.copy()

    def curve_band(self, dimension: int) -> pd.DataFrame:
        """`low` and `high` for each row of its value curves."""
        self._views.model.check_dimension(dimension)
        return self._curves[self._curves["dimension"] == dimension].reset_index()[["low", "high"]]

    @cached_property
    def _table(self) -> pd.DataFrame:
        measures, findings = self._views.measures, self._views.findings
        batch = encode(findings.sample.some(FEW_ROWS), findings.model.encoding)
        gap = torch.tensor(self._views.typical_gap)

        def reference_and_log_aversion(model: ChoiceModel) -> Tensor:
            terms, sets = model.scorer(batch), batch.sets
            worst = sets.min(terms.value)
            extent = sets.max(terms.value) - worst
            varies = extent > 1e-9
            position = (terms.reference[sets.starts] - worst) / extent.where(varies, 1)
            mean = position.where(varies, 0).sum(dim=0) / varies.sum(dim=0).clamp(min=1)
            loss, gain = model.scorer.felt(torch.stack([-gap, gap]).nan_to_num(0))
            return torch.stack([mean, (-loss).clamp(min=1e-12).log() - gain.clamp(min=1e-12).log()])

        reference, log_aversion = estimate(reference_and_log_aversion, findings.typical).margin()
        table = pd.DataFrame(index=measures.index)
        for name, margin in (("influence", findings.influence.margin()), ("reference", reference)):
            table[f"{name}_low"] = (measures[name] - margin).clip(lower=0)
            table[f"{name}_high"] = (measures[name] + margin).clip(upper=1)
        return table.assign(
            loss_aversion_low=measures["loss_aversion"] / np.exp(log_aversion),
            loss_aversion_high=measures["loss_aversion"] * np.exp(log_aversion),
        )

    @cached_property
    def _curves(self) -> pd.DataFrame:
        return value_curves(self._views.model, banded=True)
