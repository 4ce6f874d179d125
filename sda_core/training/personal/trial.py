"""One structure of the personal model, fitted."""

import math
from dataclasses import dataclass

import torch
from torch import Tensor

from sda_core.scoring.personal.scorer import Personal
from sda_core.specs.spec import Spec
from sda_core.training.personal.newton import Optimum
from sda_core.training.personal.priors import Priors

FIRST_SD, LEAST_DECLARED_SLOPE = 0.5, 0.05
# The parameters that mean the same whether or not a direction is declared.
_OF_CONTEXT = ("reference.", "curve.", "weight.", "dominance")


@dataclass(frozen=True)
class Trial:
    """`scorer` is at the optimum, in double precision on the CPU."""

    scorer: Personal
    priors: Priors
    optimum: Optimum

    @property
    def spec(self) -> Spec:
        return self.scorer.spec

    @property
    def variances(self) -> dict[str, Tensor]:
        """The priors', by parameter. An entry that is not free has zero."""
        return self.priors.by_name(self.optimum.variance)

    @property
    def errors(self) -> dict[str, Tensor]:
        return self.priors.by_name(self.optimum.covariance.diagonal().sqrt())


def carry_over(scorer: Personal, priors: Priors, earlier: Trial | Tensor) -> Tensor:
    """Start a scorer from an earlier trial where that still fits, or from a logit's slopes.

    The result is the priors' first variances.
    """
    start, variances = priors.by_name(priors.centre), priors.by_name(priors.first_variance)
    if scorer.tastes:
        start["tastes.log_sd"][:] = math.log(FIRST_SD)
    if isinstance(earlier, Trial):
        before, start["guessers"] = earlier.variances, earlier.scorer.guessers
        alike = earlier.spec.structure.directions == scorer.spec.structure.directions
        for name, own in earlier.scorer.named_parameters():
            fits = name in start and start[name].shape == own.shape
            if fits and (alike or name.startswith(_OF_CONTEXT)):
                both_free = (variances[name] > 0) & (before[name] > 0)
                start[name] = own.where(both_free, start[name])
                variances[name] = before[name].where(both_free, variances[name])
    slopes = earlier.scorer.value.coefficients() if isinstance(earlier, Trial) else earlier
    direction = scorer.value.direction
    log_size = (direction * slopes).clamp(min=LEAST_DECLARED_SLOPE).log()
    start["value.slopes"] = slopes.where(direction == 0, log_size)
    scorer.load_state_dict(start, strict=False)
    return torch.cat([own.flatten() for own in variances.values()])[priors.free]
