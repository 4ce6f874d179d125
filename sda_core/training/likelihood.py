"""The fitter for models with a handful of parameters: maximum likelihood on all the data."""

import copy
from collections.abc import Callable

import torch
from torch import Tensor
from torch.nn.utils import parameters_to_vector, vector_to_parameters

from sda_core.scoring.aggregator import MOST_DIMENSIONS, Aggregator
from sda_core.scoring.batch import Batch
from sda_core.scoring.scorer import Scorer
from sda_core.specs.fitter import Fitter
from sda_core.specs.solvers import QuasiNewton
from sda_core.training import logit
from sda_core.training.gradient import finish_on_stream
from sda_core.training.loop import Learner, log_loss
from sda_core.training.nests import nested_estimates
from sda_core.training.optimise import minimise
from sda_core.training.parameters import labelled_parameters
from sda_core.training.start import set_slopes, starting_scorer
from sda_core.training.task import Fitted, Task


def fit_by_likelihood(task: Task, solver: QuasiNewton) -> Fitted:
    """Start with some context, since no context is often a saddle.

    These likelihoods have several peaks. If that start ends below the plain logit, or does not
    end, a second one begins at the logit itself, and the better of the two is kept.
    """
    batch, on_step = task.exact, task.history.report_step
    scorer = starting_scorer(task).double()
    second = copy.deepcopy(scorer)
    converged = maximise(scorer, batch, solver, on_step)
    if isinstance(second, Aggregator) and second.value.logit_slopes:
        plain, _ = logit.finite_optimum(batch)
        loss = log_loss(scorer, batch)
        if not converged or loss > -plain.log_likelihood / float(batch.picks.sum()):
            set_slopes(second, plain.slopes)
            second.switch_off_context()
            second_converged = maximise(second, batch, solver, on_step)
            if log_loss(second, batch) < loss:
                scorer, converged = second, second_converged
    if task.spec.nests and task.stream is None:
        estimates = nested_estimates(task, scorer)
        return Fitted(
            scorer, converged, parameters=len(estimates.coefficients), estimates=estimates
        )
    if task.stream is None:
        rows = labelled_parameters(task, scorer)
        return Fitted(scorer, converged, parameters=len(rows) or None, coefficients=rows)
    return finish_on_stream(task, Learner(scorer), task.spec.descent.rate, converged)


def maximise(
    scorer: Scorer,
    batch: Batch,
    solver: QuasiNewton,
    on_step: Callable[[float], None] = lambda _: None,
) -> bool:
    """Move the parameters that are not frozen, by L-BFGS-B, and say whether that converged.

    It minimises (ridge * |parameters - initial|^2 - log-likelihood) / choices.
    """
    choices = float(batch.picks.sum())
    free = [parameter for parameter in scorer.parameters() if parameter.requires_grad]
    initial = parameters_to_vector(free).detach()
    pieces = list(batch.pieces())

    def loss_and_gradient(at: Tensor) -> tuple[float, Tensor]:
        vector_to_parameters(at, free)
        moved = at - initial
        loss, gradient = solver.ridge * float(moved @ moved), 2 * solver.ridge * moved
        for piece in pieces:
            piece_loss = -piece.picks @ scorer.log_probability(piece)
            gradients = torch.autograd.grad(piece_loss, free, materialize_grads=True)
            loss += float(piece_loss.detach())
            gradient += parameters_to_vector(gradients)
        return loss / choices, gradient / choices

    best, converged = minimise(
        loss_and_gradient,
        initial,
        max_iter=solver.max_iter,
        tol=solver.tol,
        bounds=(initial - solver.max_distance, initial + solver.max_distance),
        on_step=on_step,
    )
    vector_to_parameters(best, free)
    return converged


LIKELIHOOD = Fitter(
    "likelihood", fit_by_likelihood, QuasiNewton(), most_dimensions=MOST_DIMENSIONS, streams=True
)
