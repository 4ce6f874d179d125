"""A report's readings of a model: its cards' pictures, its people and its own verdict."""

from contextlib import suppress

import numpy as np
import pandas as pd

from sda_core.analysis.dimensions.cards.worth import AttributeWorths
from sda_core.analysis.dimensions.views import Dimensions
from sda_core.analysis.people.people import People
from sda_core.analysis.verdict.ladder import verdict
from sda_core.analysis.verdict.result import Verdict
from sda_core.choices.data import ChoiceData
from sda_core.choices.values.cells import Floats
from sda_core.errors import SdaError
from sda_core.model.choice_model import ChoiceModel

CURVES_DRAWN = 3


def own_verdict(model: ChoiceModel, data: ChoiceData) -> Verdict | None:
    return verdict(data, model=model) if model.record.ladder and data.roles.chosen else None


def people_to_report(model: ChoiceModel, data: ChoiceData, given: People | None) -> People | None:
    """None without picks or a spread of tastes, and for the model of one segment or person."""
    with suppress(SdaError):
        if (people := given or People(model, data)).has_spread:
            return people
    return None


def in_a_unit_square(worths: AttributeWorths) -> pd.DataFrame:
    """Its bounded rows, with `in_words`, and `x`, `y`, `y_low` and `y_high` from 0 to 1."""
    table = worths.table.assign(in_words=worths.in_words())
    table = table[table["high"] < np.inf]
    y, low, high = _from_0_to_1(table[["worth", "low", "high"]].to_numpy()).T
    return table.assign(x=_from_0_to_1(table["amount"].to_numpy()), y=y, y_low=low, y_high=high)


def value_curves_drawn(views: Dimensions, dimension: int) -> dict[str, pd.DataFrame]:
    """By label: the curves of a dimension's main attributes, with `x` and `y` from 0 to 1."""
    curves = views.value_curves(dimension)
    curves = curves[curves["usual"].astype(bool)]
    if curves.empty:
        return {}
    curves["y"] = _from_0_to_1(curves["value"].to_numpy())
    drawn = {}
    for name in views.attributes(dimension)["attribute"].head(CURVES_DRAWN):
        curve = curves[curves["attribute"] == name]
        across = _from_0_to_1(curve["amount"].to_numpy())
        drawn[views.model.roles.label(name)] = curve.assign(x=across)
    return drawn


def _from_0_to_1(numbers: Floats) -> Floats:
    return np.asarray((numbers - numbers.min()) / (np.ptp(numbers) or 1))
