"""The fitter for the paper's models: Adam, stopped early on validation sets."""

from collections import deque
from dataclasses import replace
from functools import partial

from sda_core.scoring.aggregator import Aggregator
from sda_core.training import logit
from sda_core.training.loop import Learner, Schedule, train
from sda_core.training.task import Task

# Section D.3's batch size and decay. Its rates need hundreds of epochs, so ours is higher.
SCHEDULE = Schedule(
    epochs=100,
    batch_sets=128,
    rate=3e-3,
    decay=lambda epoch: 0.95 ** (epoch // 10),
    patience=10,
    weight_decay=1e-4,
)
# A classic model has few parameters, and they may have far to go.
CLASSIC_SCHEDULE = replace(SCHEDULE, rate=2e-2, weight_decay=0.0)
RIDGE = 1.0


def fit_by_gradient(task: Task) -> Aggregator:
    schedule = CLASSIC_SCHEDULE if task.spec.by_attribute else SCHEDULE
    scorer = _start(task).to(task.device)
    train(Learner(scorer), *task.split(), schedule, partial(task.report, "Training"))
    return scorer


def _start(task: Task) -> Aggregator:
    """A classic model starts from the plain logit, unless asked for learned dimensions."""
    if not task.spec.by_attribute:
        return task.new_scorer(task.dimensions or task.spec.dimensions)
    if task.dimensions:
        return replace(task, spec=replace(task.spec, value="linear")).new_scorer(task.dimensions)
    scorer = task.new_scorer(len(task.encoding.attributes))
    best = deque(logit.newton(task.exact, RIDGE), maxlen=1)[0]
    scorer.value.load_state_dict({"slopes": best.slopes})
    return scorer
