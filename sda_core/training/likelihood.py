"""The fitter for models with a handful of parameters: maximum likelihood on all the data."""

from collections.abc import Callable
from dataclasses import replace

import torch
from scipy.optimize import Bounds, OptimizeResult, minimize
from torch.nn.utils import parameters_to_vector, vector_to_parameters

from sda_core.choices.values.cells import Floats
from sda_core.scoring.batch import Batch
from sda_core.scoring.scorer import Scorer
from sda_core.training.gradient import finish_on_stream, fit_by_gradient
from sda_core.training.loop import Learner
from sda_core.training.start import starting_scorer
from sda_core.training.task import Task

MOST_STEPS = 400
# A weak pull towards the start keeps the fit finite when a few choices can be told apart exactly.
RIDGE = 0.1
# No parameter strays further than this. Most are logs, so a bold trial step could overflow.
REACH = 4.0
# Steps that gain less than this share of the loss cannot be told from sampling noise.
GOOD_ENOUGH = 1e-7


def fit_by_likelihood(task: Task) -> Scorer:
    if task.dimensions and task.spec.by_attribute:
        # Learned dimensions have too many parameters to do without early stopping.
        return fit_by_gradient(replace(task, spec=replace(task.spec, value="linear")))
    scorer = starting_scorer(task).double()
    maximise(scorer, task.exact, task.report_step, GOOD_ENOUGH)
    return finish_on_stream(task, Learner(scorer))


def maximise(
    scorer: Scorer,
    batch: Batch,
    on_step: Callable[[float], None] = lambda _: None,
    tolerance: float = 1e-9,
) -> None:
    """Move the parameters that are not frozen to the best likelihood, by L-BFGS."""
    choices = float(batch.picks.sum())
    free = [parameter for parameter in scorer.parameters() if parameter.requires_grad]
    start = parameters_to_vector(free).detach().numpy().copy()
    pieces = list(batch.pieces())

    def loss(at: Floats) -> tuple[float, Floats]:
        vector_to_parameters(torch.tensor(at), free)
        strayed = at - start
        total, slope = RIDGE * float(strayed @ strayed), 2 * RIDGE * strayed
        for piece in pieces:
            misfit = -piece.picks @ scorer.log_probability(piece)
            slopes = torch.autograd.grad(misfit, free, materialize_grads=True)
            total += float(misfit.detach())
            slope += parameters_to_vector(slopes).numpy()
        return total / choices, slope / choices

    def stepped(intermediate_result: OptimizeResult) -> None:
        on_step(float(intermediate_result.fun))

    best = minimize(
        loss,
        start,
        jac=True,
        method="L-BFGS-B",
        bounds=Bounds(start - REACH, start + REACH),
        callback=stepped,
        options={"maxiter": MOST_STEPS, "maxcor": 30, "ftol": tolerance},
    )
    vector_to_parameters(torch.tensor(best.x), free)
