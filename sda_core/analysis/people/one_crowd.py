"""The rival to segments: one crowd with a single peak, which may be skewed, flat or long-tailed.

    sinh(tail * asinh(w) - skew) ~ N(0, I),    w = mixing @ (u - centre)

That is the sinh-arcsinh distribution (Jones and Pewsey 2009), along axes that are fitted too.
"""

import torch
from torch import Tensor

from sda_core.analysis.people.answers import Answers
from sda_core.analysis.people.mixture import LOSS_UNIT, MAX_ITER, TOL, one_step_out
from sda_core.scoring.mixtures import allowing_for_guessers
from sda_core.training.optimise import minimise

# Far out in any tail, and small enough that single precision stays finite.
LARGEST_ANGLE = 8.0


def left_out_of_one_crowd(answers: Answers) -> Tensor:
    """Each person's log-likelihood under a fit without them. Parameters have a prior of N(0, 1)."""
    size, weight = len(answers.draws), answers.weight.double()
    start = torch.zeros(size * (size + 3), dtype=torch.float64)
    level = float(weight @ _log_likelihood(answers, start[None]))

    def loss_and_gradient(theta: Tensor) -> tuple[float, Tensor]:
        theta = theta.requires_grad_()
        gain = weight @ _log_likelihood(answers, theta[None]) - theta @ theta / 2 - level
        return -float(gain.detach()) / LOSS_UNIT, -torch.autograd.grad(gain, theta)[0] / LOSS_UNIT

    best, _ = minimise(
        loss_and_gradient, start, max_iter=MAX_ITER, tol=TOL / 10 / LOSS_UNIT, gradient_tol=0
    )
    # With a copy of the parameters for each person, one pass gives everyone's scores.
    copies = best.detach().repeat(len(answers), 1).requires_grad_()
    log_likelihood = _log_likelihood(answers, copies)
    (scores,) = torch.autograd.grad(log_likelihood.sum(), copies)
    return one_step_out(log_likelihood.detach(), scores, weight)


def _log_likelihood(answers: Answers, theta: Tensor) -> Tensor:
    """[people], from [people or 1, parameters]. At zero, the crowd is the model's own."""
    size = len(answers.draws)
    table = theta.float().view(len(theta), size, size + 3)
    mixing, centre, skew, log_tail = table.split([size, 1, 1, 1], dim=2)
    mixing = mixing + torch.eye(size)
    w = mixing @ (answers.draws.transpose(0, 1) - centre)
    angle = (log_tail.exp() * w.asinh() - skew).clamp(-LARGEST_ANGLE, LARGEST_ANGLE)
    normal = angle.sinh().square()
    log_density = log_tail + (normal.log1p() - w.square().log1p() - normal) / 2
    terms = log_density.sum(dim=1) + mixing.slogdet()[1][:, None] + answers.log_weight
    attentive = terms.logsumexp(dim=1).double()
    return allowing_for_guessers(attentive, attentive.new_tensor(answers.guessers))
