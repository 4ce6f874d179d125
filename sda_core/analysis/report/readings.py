"""A report's readings of a model: its people and its own verdict."""

from contextlib import suppress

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
