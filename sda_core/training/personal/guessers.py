"""The share of people who answer at random.

    likelihood of a person = (1 - share) * that under the model + share * that of guessing

Without them, a few picks that make no sense would flatten every effect, and an unusual option
could be given no chance at all.
"""

import torch
from torch import Tensor

from sda_core.scoring.mixtures import allowing_for_guessers
from sda_core.training.personal.likelihood import People

SHARES = torch.logspace(-6, -0.2, 80, dtype=torch.float64)
# The prior is Beta(1, 1 + PRIOR_PEOPLE): as if so many had been seen, and none was guessing.
PRIOR_PEOPLE = 20
PEOPLE_AT_ONCE = 10_000


def expected_share(people: People) -> Tensor:
    """The posterior mean, by quadrature. On a logarithmic grid, a point's width is its share."""
    log_posterior = PRIOR_PEOPLE * (-SHARES).log1p() + SHARES.log()
    for weight, log_ratio in zip(
        people.weight.split(PEOPLE_AT_ONCE), people.log_ratio.split(PEOPLE_AT_ONCE), strict=True
    ):
        log_posterior += weight @ allowing_for_guessers(log_ratio[:, None], SHARES)
    return SHARES @ log_posterior.softmax(dim=0)
