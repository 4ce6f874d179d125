"""The fitter for `mnl`: the exact optimum on all the data, with standard errors."""

from collections.abc import Callable, Iterable, Iterator

import torch
from torch import Tensor

from sda_core.choices.data import ChoiceData
from sda_core.errors import caution
from sda_core.scoring.batch import Batch
from sda_core.scoring.scorer import Scorer
from sda_core.training import logit
from sda_core.training.task import Task
from sda_core.training.terms import Design, coefficients
from sda_core.wording import quoted

RIDGE = 1.0
# At a true optimum Newton's next move vanishes. Along a separating input it never shrinks.
STILL_MOVING = 1e-2


def fit_exact(task: Task) -> Scorer:
    design = Design.of(task)

    def pieces() -> Iterator[tuple[ChoiceData, Batch]]:
        if task.stream is None:
            return iter([(task.data, design.batch)])
        return ((data, design.columns_of(batch)) for data, batch in task.stream.exactly())

    best, ridge = solve(task, design)
    if task.stream:
        best = _climb(task, lambda: (batch for _, batch in pieces()), best.slopes, ridge)
    task.log_likelihood = best.log_likelihood
    by_person = (_by_person(data, logit.set_gradients(own, best.slopes)) for data, own in pieces())
    task.coefficients += coefficients(design.terms, best.slopes, best.information, by_person)
    for term, slope in zip(design.terms, best.slopes, strict=True):
        if task.data.roles.direction(term.name) * slope < 0:
            caution(f'The coefficient of "{term.name}" runs against its declared direction.')
    return task.linear_scorer(design.widened(best.slopes))


def solve(task: Task, design: Design) -> tuple[logit.Step, float]:
    """The optimum, and the ridge that it took for one to exist."""
    start = design.batch.x.new_zeros(len(design.terms))
    best = _climb(task, lambda: [design.batch], start, ridge=0.0)
    moves = zip(design.terms, best.move, strict=True)
    separating = [term.name for term, move in moves if abs(move) > STILL_MOVING]
    if not separating:
        return best, 0.0
    caution(
        f"No exact fit exists, because {quoted(separating)} can separate chosen options from"
        f" the rest. A ridge of {RIDGE:g} on the standardised coefficients keeps them finite."
    )
    return _climb(task, lambda: [design.batch], start, RIDGE), RIDGE


def _climb(
    task: Task, batches: Callable[[], Iterable[Batch]], start: Tensor, ridge: float
) -> logit.Step:
    # For a mixed logit, this is only the beginning.
    typical = 3 if task.spec.fitter == "exact" else 100
    for step in logit.newton(batches, start, ridge):
        task.report_step(step.loss, typical)
    return step


def _by_person(data: ChoiceData, by_set: Tensor) -> Tensor:
    if data.roles.person is None:
        # A set of weight 2 is two independent choices, not one choice twice the size.
        return by_set / torch.tensor(data.weights).sqrt().clamp(min=1e-150)[:, None]
    people = by_set.new_zeros(data.people, by_set.shape[1])
    return people.index_add(0, torch.tensor(data.person_of_set), by_set)
