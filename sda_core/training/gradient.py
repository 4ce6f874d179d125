"""The fitter for networks: Adam, stopped early on validation sets."""

from functools import partial

import torch
from torch import Tensor, nn
from torch.nn.functional import softplus

from sda_core.scoring.batch import Batch
from sda_core.scoring.scorer import Scorer
from sda_core.training.loop import Learner, Schedule, cosine, train
from sda_core.training.start import starting_scorer
from sda_core.training.stream import STREAM_BATCH_SETS
from sda_core.training.task import Task

# Section D.3.
BATCH_SETS, DECAY, DECAY_EPOCHS = 128, 0.95, 10


class OnPairs(Learner):
    """RankNet's loss: each pick against each option passed over, as a logistic contest.

    Its scores are log-odds between pairs, so they need no temperature.
    """

    def find_gradients(self, batch: Batch, per_pick: Tensor, done: float) -> Tensor:
        sets, score, picked = batch.sets, self.score(batch), batch.picks > 0
        lead = score - sets.spread(sets.sum(score * picked))
        share = sets.sum(batch.picks) / (sets.sizes - 1).clamp(min=1)
        ((sets.spread(share) * ~picked) @ softplus(lead) * per_pick).backward()
        return -(batch.picks @ sets.log_softmax(score.detach())) * per_pick


def fit_by_gradient(task: Task, learner: type[Learner] = Learner) -> Scorer:
    descent = task.spec.descent
    schedule = Schedule(
        descent.epochs,
        BATCH_SETS,
        descent.rate,
        decay=lambda epoch: DECAY ** (epoch // DECAY_EPOCHS),
        patience=descent.patience,
        weight_decay=descent.weight_decay,
        by_accuracy=descent.stop_on == "top_1",
    )
    scorer = starting_scorer(task).to(task.device)
    for module in scorer.modules():
        if isinstance(module, nn.Dropout):
            module.p = 1 - descent.keep
    train(learner(scorer), *task.split(), schedule, partial(task.report, "Training"))
    return finish_on_stream(task, learner(scorer))


def finish_on_stream(task: Task, learner: Learner) -> Scorer:
    """What was learned from a stream's sample, trained on through the whole file."""
    if stream := task.stream:
        learner.scorer.to(task.device, torch.float32)
        rate, epochs = task.spec.descent.rate, stream.epochs
        schedule = Schedule(epochs, STREAM_BATCH_SETS, rate, cosine(epochs))
        train(learner, stream.epoch, None, schedule, task.report_stream)
    return learner.scorer


def fit_on_pairs(task: Task) -> Scorer:
    return fit_by_gradient(task, OnPairs)
