"""The personal model's parts of a report: its cards, its people and its own verdict."""

from contextlib import suppress

import pandas as pd

from sda_core.analysis.dimensions.cards.card import Worths
from sda_core.analysis.dimensions.cards.phrases import Unit
from sda_core.analysis.dimensions.draws import Interval
from sda_core.analysis.people.people import People
from sda_core.analysis.verdict.ladder import verdict
from sda_core.analysis.verdict.result import Verdict
from sda_core.choices.data import ChoiceData
from sda_core.errors import SdaError
from sda_core.model.choice_model import ChoiceModel


def own_verdict(model: ChoiceModel, data: ChoiceData) -> Verdict | None:
    return verdict(data, model=model) if model.record.ladder and data.roles.chosen else None


def people_to_report(model: ChoiceModel, data: ChoiceData, given: People | None) -> People | None:
    """None without picks or a spread of tastes, and for the model of one segment or person."""
    with suppress(SdaError):
        if (people := given or People(model, data)).has_spread:
            return people
    return None


def in_a_unit_square(worths: Worths) -> pd.DataFrame:
    """Its table, with `y`, `y_low`, `y_high` and an amount's `x` from 0 to 1, and `in_words`."""
    table = worths.table
    low, high = min(table["low"].min(), 0), max(table["high"].max(), 0)
    places = {"y": table["worth"], "y_low": table["low"], "y_high": table["high"]}
    across = table["amount"] - table["amount"].min()
    scaled = {name: (own - low) / ((high - low) or 1) for name, own in places.items()}
    figures = map(Interval._make, table[["worth", "low", "high"]].to_numpy().tolist())
    words = [Unit().figure(own, signed=True) if any(own) else "0" for own in figures]
    return table.assign(x=across / (across.max() or 1), in_words=words, **scaled)
