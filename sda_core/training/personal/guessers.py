"""The share of people who answer at random.

    likelihood of a person = (1 - share) * that under the model + share * that of guessing

Without them, a few picks that make no sense would flatten every effect, and an unusual option
could be given no chance at all. `lead` is a person's log-likelihood less that of guessing.
"""

import torch
from torch import Tensor

from sda_core.scoring.mixtures import allowing_for_guessers

SHARES = torch.logspace(-6, -0.2, 80, dtype=torch.float64)
# The prior is Beta(1, 1 + PRIOR_PEOPLE): as if so many had been seen, and none was guessing.
PRIOR_PEOPLE = 20


def expected_share(lead: Tensor, weight: Tensor) -> Tensor:
    """The posterior mean, by quadrature. On a logarithmic grid, a point's width is its share."""
    heights = torch.stack([weight @ allowing_for_guessers(lead, share) for share in SHARES])
    return SHARES @ (heights + PRIOR_PEOPLE * (-SHARES).log1p() + SHARES.log()).softmax(dim=0)
