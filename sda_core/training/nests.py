"""A nested logit's coefficients and each nest's lambda, with their errors."""

from dataclasses import replace

import torch
from torch import Tensor
from torch.autograd.functional import hessian, jvp
from torch.func import functional_call

from sda_core.errors import caution
from sda_core.scoring.scorer import Scorer
from sda_core.training.task import Estimates, Task
from sda_core.training.terms import Design, Term, by_chooser, count_clusters, estimates, placed

SLOPES, LOG_LAMBDA = "value.slopes", "reference.log_dissimilarity"


def nested_estimates(task: Task, scorer: Scorer) -> Estimates:
    """For named nests. One that never holds two options at once has no lambda to estimate."""
    design, batch = Design.of(task), task.exact
    sets, width = batch.sets, len(design.terms)
    together = sets.sum((batch.x[:, list(scorer.shape.groups)] > 0).double()).amax(dim=0) > 1
    nests = together.nonzero().squeeze(1)
    # The scorer has a slope for every level. The same utilities are read against the base levels.
    utility = sets.centre(batch.x @ scorer.get_parameter(SLOPES).detach()[:, None])
    slopes = torch.linalg.lstsq(sets.centre(design.batch.x), utility).solution.squeeze(1)
    log_lambda = scorer.get_parameter(LOG_LAMBDA).detach()
    best = torch.cat([slopes, log_lambda[nests].exp()])

    def log_probability(theta: Tensor) -> Tensor:
        parameters = {
            SLOPES: design.widened(theta[:width]),
            LOG_LAMBDA: log_lambda.index_copy(0, nests, theta[width:].log()),
        }
        return sets.log_softmax(functional_call(scorer, parameters, (batch,)).score)

    information = -hessian(lambda theta: batch.picks @ log_probability(theta), best)
    units = torch.eye(len(best), dtype=best.dtype)
    by_row = torch.column_stack([jvp(log_probability, best, unit)[1] for unit in units])
    names = task.encoding.attribute(str(task.spec.nests)).inputs
    estimated = estimates(
        design,
        [Term(f"lambda of {names[nest]}") for nest in nests],
        best,
        information,
        [by_chooser(task.data, batch, by_row[batch.picks > 0])],
        count_clusters(task.data),
    )
    for nest, value in zip(nests, best[width:].tolist(), strict=True):
        if round(value, 2) > 1:
            caution(f"The lambda of {names[nest]} is {value:.2f}, so these nests do not hold.")
    per_parameter = torch.cat([torch.ones_like(slopes), 1 / best[width:]])
    columns = design.columns + (design.shape.terms + nests).tolist()
    covariance = per_parameter.outer(per_parameter) * estimated.covariance
    size = design.shape.terms + len(log_lambda)
    rows = estimated.coefficients
    rows = (*rows[:width], *(replace(row, null=1) for row in rows[width:]))
    return replace(estimated, coefficients=rows, covariance=placed(covariance, columns, size))
