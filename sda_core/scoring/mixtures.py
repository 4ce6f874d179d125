"""People who differ: a crowd of logit choosers, each with one of several tastes.

    P(x | s) = sum over tastes k of  share_k * softmax_x(u_k(x))

The mixed logit, the personal model and the ensemble use this. See Train, Discrete Choice Methods
with Simulation (2009), chapter 6. `utilities` are [rows, tastes]. Shares are equal unless given.
"""

import math

import torch
from scipy.stats import qmc
from torch import Tensor

from sda_core.scoring.sets import Sets


def uniform_draws(count: int, draws: int, seed: int) -> Tensor:
    """[count, draws]: a scrambled Sobol sequence in the unit cube."""
    return torch.from_numpy(qmc.Sobol(count, rng=seed).random(draws).T)


def normal_draws(count: int, draws: int, seed: int) -> Tensor:
    """[count, draws]: standard normal, in antithetic pairs."""
    half = torch.special.ndtri(uniform_draws(count, draws // 2, seed))
    return torch.cat([half, -half], dim=1)


def shifted_normal(sequence: Tensor, shifts: Tensor) -> Tensor:
    """[people, count, draws]: one sequence, shifted for each person so that errors cancel."""
    uniform = (sequence + shifts[:, :, None]).frac()
    normal: Tensor = torch.special.ndtri(uniform.clamp(1e-6, 1 - 1e-6))
    return normal


def crowd_log_probability(
    sets: Sets, utilities: Tensor, log_shares: Tensor | None = None
) -> Tensor:
    """[rows]: the log of P(x | s), for someone whose taste is unknown."""
    return _mixed(sets.log_softmax(utilities), log_shares)


def panel_log_likelihood(
    sets: Sets, utilities: Tensor, picks: Tensor, person: Tensor, log_shares: Tensor | None = None
) -> Tensor:
    """[people]: the log-probability of all of a person's picks, who keeps one taste throughout.

    `picks` is [rows]. `person` is [sets], and numbers the people from zero.
    """
    chosen = picks.nonzero().squeeze(1)
    by_pick = picks[chosen, None] * sets.log_softmax(utilities)[chosen]
    by_person = by_pick.new_zeros(int(person.max()) + 1, utilities.shape[1])
    return _mixed(by_person.index_add(0, person[sets.index[chosen]], by_pick), log_shares)


def two_point_reference(sets: Sets, score: Tensor, deviation: Tensor) -> Tensor:
    """r(s), where half the people choose by g + h and the other half by g - h.

    That crowd chooses as one person would by g + log cosh(h - r), which is a term of Eq. 5, with

        r = (logsumexp(g + h) - logsumexp(g - h)) / 2

    `score` is g, [rows, ..., 1], and `deviation` is h, [rows, ..., tastes].
    """
    both = sets.log_sum_exp(score + torch.cat([deviation, -deviation], dim=-1))
    one_half, other_half = both.chunk(2, dim=-1)
    return (one_half - other_half) / 2


def two_point_term(deviation: Tensor, reference: Tensor) -> Tensor:
    """log cosh(h - r), less its value at h = 0, which is the same for all of a set's options."""
    gap = deviation - reference
    return gap.logaddexp(-gap) - reference.logaddexp(-reference)


def _mixed(logs: Tensor, log_shares: Tensor | None) -> Tensor:
    if log_shares is None:
        return logs.logsumexp(dim=1) - math.log(logs.shape[1])
    return (logs + log_shares).logsumexp(dim=1)
