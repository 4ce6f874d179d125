"""The fitter for `mnl`: the exact optimum on all the data, with standard errors."""

from dataclasses import replace

import torch
from torch import Tensor

from sda_core.choices.attributes import Category
from sda_core.choices.encoding import Encoding
from sda_core.errors import caution
from sda_core.model.record import Coefficient
from sda_core.scoring.aggregator import Aggregator
from sda_core.scoring.batch import Batch
from sda_core.training import logit
from sda_core.training.task import Task
from sda_core.wording import quoted

RIDGE = 1.0
# At a true optimum Newton's next move vanishes. Along a separating input it never shrinks.
STILL_MOVING = 1e-2
TYPICAL_STEPS = 8


def fit_exact(task: Task) -> Aggregator:
    encoding = task.encoding
    if encoding.context:
        caution(
            f"{quoted((attribute.name for attribute in encoding.context), 12)}: the same for every"
            " option of a set, so a logit cannot use them. They are left out."
        )
    kept = _identifiable_inputs(task.exact, encoding)
    batch = replace(task.exact, x=task.exact.x[:, kept])
    terms = [encoding.inputs[column] for column in kept]
    best = _solve(task, batch, ridge=0.0)
    if separating := [
        t for t, move in zip(terms, best.move, strict=True) if abs(move) > STILL_MOVING
    ]:
        caution(
            f"No exact fit exists, because {quoted(separating)} can separate chosen options from"
            f" the rest. A ridge of {RIDGE:g} on the standardised coefficients keeps them finite."
        )
        best = _solve(task, batch, RIDGE)

    errors = torch.linalg.inv(best.information).diagonal().sqrt()
    scales = {encoding.spans[amount.name].start: amount.scale for amount in encoding.amounts}
    for term, column, slope, error in zip(terms, kept, best.slopes, errors, strict=True):
        scale = scales.get(column, 1.0)
        task.coefficients.append(Coefficient(term, float(slope) / scale, float(error) / scale))
        if task.data.roles.direction(term) * slope < 0:
            caution(f'The coefficient of "{term}" runs against its declared direction.')

    slopes = torch.zeros(len(encoding.inputs), 1, dtype=torch.float64)
    slopes[kept, 0] = best.slopes
    scorer = task.new_scorer(1).double()
    scorer.value.load_state_dict({"slopes": slopes})
    return scorer


def _solve(task: Task, batch: Batch, ridge: float) -> logit.Step:
    for step in logit.newton(batch, ridge):
        loss = -step.log_likelihood / float(batch.picks.sum())
        task.report("Solving", loss, None, 1 - 0.5 ** (len(task.history) / (TYPICAL_STEPS / 3)))
    return step


def _identifiable_inputs(batch: Batch, encoding: Encoding) -> list[int]:
    """Inputs that, within sets, are no combination of earlier ones.

    A category's commonest level is tried last, so it becomes the base that others are read against.
    """
    spans = encoding.spans
    bases = [spans[a.name].start for a in encoding.attributes if isinstance(a, Category)]
    columns = [column for column in range(len(encoding.inputs)) if column not in bases]
    _, unexplained = logit.derivatives(batch, batch.x.new_zeros(batch.x.shape[1]))
    negligible = 1e-10 * unexplained.diagonal() + 1e-20 * batch.picks.sum()
    kept = []
    for column in [*columns, *bases]:
        if unexplained[column, column] > negligible[column]:
            kept.append(column)
            unexplained = _partial_out(unexplained, column)
    if redundant := [encoding.inputs[column] for column in columns if column not in kept]:
        caution(f"{quoted(redundant)}: determined by other features within each set, so left out.")
    return sorted(kept)


def _partial_out(covariance: Tensor, column: int) -> Tensor:
    return covariance - covariance[column].outer(covariance[column]) / covariance[column, column]
