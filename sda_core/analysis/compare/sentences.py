"""What a comparison says."""

from collections.abc import Mapping
from typing import NamedTuple

from sda_core.analysis.compare.plan import Plan
from sda_core.wording import counted


class Place(NamedTuple):
    """A model at one step of the layout, and its mean log-loss."""

    model: str
    at: int
    log_loss: float


class Lead(NamedTuple):
    """Of the best model over the second, on the `splits` that both have. The margin is 95%."""

    mean: float
    margin: float
    splits: int


def of_ranking(plan: Plan, ranking: list[Place], lead: Lead | None) -> str:
    if not ranking:
        return "No model has been scored."
    what = " more choices by the same people" if plan.hold_out == "sets" else ""
    name, loss = _name(plan, ranking[0]), f"a log-loss of {ranking[0].log_loss:.3f}"
    if lead is None:
        return f"{name} predicts{what} with {loss}."
    judged = "is more than" if lead.mean > lead.margin else "cannot be told from"
    return (
        f"{name} predicts{what} best, with {loss}. Its lead of {lead.mean:.3f} over"
        f" {_name(plan, ranking[1])} {judged} chance on {counted(lead.splits, 'split')}."
    )


def of_unfinished(plan: Plan, fits_by_model: Mapping[str, int]) -> list[str]:
    return [
        f"{plan.spec(model).title} stopped before it had converged in {counted(fits, 'fit')}, so"
        " its scores may not be its best."
        for model, fits in fits_by_model.items()
    ]


def _name(plan: Plan, place: Place) -> str:
    size = f" with {counted(place.at, 'dimension')}" if plan.layout == "dimensions" else ""
    return plan.spec(place.model).title + size
