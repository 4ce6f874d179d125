"""How often "none of these" is picked. It has no place on a dimension, so it is shown apart."""

import numpy as np
import pandas as pd

from sda_core.analysis.dimensions.trends import context_of_sets, trend
from sda_core.choices.values.cells import Floats
from sda_core.errors import SdaError
from sda_core.model.choice_model import ChoiceModel
from sda_core.model.explanation import Explanation
from sda_core.wording import amount

WORTH_SAYING = 0.05


def none_by_context(model: ChoiceModel, terms: Explanation, attribute: str) -> pd.DataFrame:
    shares, weights = _by_set(terms)
    return trend(shares, context_of_sets(model, terms.data, attribute), weights, "share")


def none_summary(model: ChoiceModel, terms: Explanation) -> str:
    if not terms.data.is_none.any():
        return ""
    shares, weights = _by_set(terms)
    share = np.average(shares, weights=weights)
    overall = f"By the model, “None of these” takes {share:.0%} where it is offered."
    trends = {own.name: none_by_context(model, terms, own.name) for own in model.encoding.context}
    gaps = {name: np.ptp(found["share"]) for name, found in trends.items()}
    if max(gaps.values(), default=0) < WORTH_SAYING:
        return overall
    name = max(gaps, key=gaps.__getitem__)
    ranked = trends[name].sort_values("share")
    low, *_, high = (
        f"{share:.0%} ({at if isinstance(at, str) else amount(at)})"
        for share, at in zip(ranked["share"], ranked["at"], strict=True)
    )
    return f"{overall} By {model.roles.label(name)}, that runs from {low} to {high}."


def _by_set(terms: Explanation) -> tuple[Floats, Floats]:
    """Its share of each set, and the set's weight, which is zero where it is not offered."""
    data = terms.data
    if not data.is_none.any():
        raise SdaError('These sets have no "none of these" option.')
    return data.per_set(terms.probability * data.is_none), data.weights * data.per_set(data.is_none)
