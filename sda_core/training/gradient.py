"""The fitter for the paper's models: Adam, stopped early on validation sets."""

from functools import partial

from sda_core.scoring.aggregator import Aggregator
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


def fit_by_gradient(task: Task) -> Aggregator:
    scorer = task.new_scorer(task.dimensions or task.spec.dimensions).to(task.device)
    train(Learner(scorer), *task.split(), SCHEDULE, partial(task.report, "Training"))
    return scorer
