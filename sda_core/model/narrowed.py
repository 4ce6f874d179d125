"""A personal model narrowed to one segment or one person: the same scorer, with their tastes.

The mean of those tastes becomes a parameter, and its covariance joins the model's. So every
interval from the model allows for how little may be known of these people.
"""

from dataclasses import replace
from typing import Literal

import torch
from torch import Tensor

from sda_core.model.choice_model import ChoiceModel
from sda_core.scoring.personal.population import Population
from sda_core.scoring.personal.scorer import Personal
from sda_core.scoring.scorer import Scorer


def narrowed(
    model: ChoiceModel, tastes: Population, error: Tensor, audience: Literal["segment", "person"]
) -> ChoiceModel:
    """`tastes` has one row, and `error` is the covariance of its mean."""
    scorer = as_personal(model.scorer).narrowed_to(tastes, audience)
    if model.covariance is None:
        return replace(model, scorer=scorer)
    joint = torch.block_diag(model.covariance, error)
    places = _places(model.scorer)
    places["stranger_mean"] = torch.arange(len(model.covariance), len(joint))
    # Everyone's spread is only the unit of these tastes, so its errors are not theirs.
    units = torch.cat([places["tastes.log_sd"], places["tastes.loadings"]])
    joint[units] = joint[:, units] = 0
    order = torch.cat([places[name] for name, _ in scorer.named_parameters()])
    return replace(model, scorer=scorer, covariance=joint[order][:, order])


def as_personal(scorer: Scorer) -> Personal:
    """For code that has asked the model's offers already."""
    assert isinstance(scorer, Personal)
    return scorer


def _places(scorer: Scorer) -> dict[str, Tensor]:
    """Where each parameter lies in the flat vector of them all."""
    sizes = {name: parameter.numel() for name, parameter in scorer.named_parameters()}
    return dict(zip(sizes, torch.arange(sum(sizes.values())).split([*sizes.values()]), strict=True))
