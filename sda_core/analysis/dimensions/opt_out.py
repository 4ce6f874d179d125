"""How often "none of these" is picked. It has no place on a dimension, so it is shown apart."""

from typing import NamedTuple

import numpy as np
import pandas as pd

from sda_core.analysis.dimensions.trends import context_of_sets, trend
from sda_core.choices.values.cells import Floats
from sda_core.errors import SdaError
from sda_core.model.choice_model import ChoiceModel
from sda_core.model.explanation import Explanation


class NoneShare(NamedTuple):
    """Where it is offered: `overall`, and as `none_by_context` gives it for each attribute."""

    overall: float
    by_context: dict[str, pd.DataFrame]


def none_by_context(model: ChoiceModel, terms: Explanation, attribute: str) -> pd.DataFrame:
    shares, weights = _by_set(terms)
    return trend(shares, context_of_sets(model, terms.data, attribute), weights, "share")


def none_share(model: ChoiceModel, terms: Explanation) -> NoneShare | None:
    if not terms.data.is_none.any():
        return None
    shares, weights = _by_set(terms)
    trends = {
        each.name: none_by_context(model, terms, each.name) for each in model.encoding.context
    }
    return NoneShare(float(np.average(shares, weights=weights)), trends)


def _by_set(terms: Explanation) -> tuple[Floats, Floats]:
    """Its share of each set, and the set's weight, which is zero where it is not offered."""
    data = terms.data
    if not data.is_none.any():
        raise SdaError('These sets have no "none of these" option.')
    return data.per_set(terms.probability * data.is_none), data.weights * data.per_set(data.is_none)
