"""One structure of the personal model, fitted."""

from dataclasses import dataclass

from torch import Tensor

from sda_core.scoring.personal.scorer import Personal
from sda_core.specs.spec import Spec
from sda_core.training.personal.newton import Optimum
from sda_core.training.personal.priors import Priors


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
