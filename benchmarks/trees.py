"""The peer to beat: LightGBM with a softmax loss over each set, stopped early on other people."""

import lightgbm
import numpy as np
import torch

import sda_core as sda
from sda_core.choices.encoding.encoding import Encoding
from sda_core.choices.values.cells import Floats
from sda_core.model.tensors import to_batch
from sda_core.scoring.batch import Batch

BAGS, MOST_ROUNDS, PATIENCE = 4, 1500, 40
SETTINGS = {
    "learning_rate": 0.05,
    "num_leaves": 15,
    "min_data_in_leaf": 50,
    "feature_fraction": 0.5,
    "lambda_l2": 5,
    "metric": "None",
    "verbose": -1,
}


def boosted(training: sda.ChoiceData, test: sda.ChoiceData, bags: int = BAGS) -> Floats:
    """The test rows' log-probabilities. Each bag stops on its own quarter of the people."""
    encoding = Encoding.learn(training)
    known, unseen = (to_batch(data, encoding) for data in (training, test))
    quarter = torch.tensor(training.person_of_set) % BAGS
    scores = [
        _grow(*(known.take(side.nonzero()[:, 0]) for side in (quarter != bag, quarter == bag)))
        .predict(_columns(unseen))
        for bag in range(bags)
    ]  # fmt: skip
    logs = np.empty(len(test.table))
    logs[test.order] = unseen.sets.log_softmax(torch.tensor(np.array(scores)).mean(dim=0)).numpy()
    return logs


def _columns(batch: Batch) -> Floats:
    """Trees see one option at a time, so they are told how it stands in its set."""
    sets, x = batch.sets, batch.x
    gaps = [x - sets.spread(pool(x)) for pool in (sets.min, sets.mean, sets.max)]
    return torch.column_stack([batch.with_context, *gaps, sets.spread(sets.sizes)]).float().numpy()


def _grow(fitted: Batch, held: Batch) -> lightgbm.Booster:
    def slopes(score: Floats, _: object) -> tuple[Floats, Floats]:
        share = fitted.sets.log_softmax(torch.from_numpy(score)).exp()
        return (share - fitted.picks).numpy(), (share * (1 - share)).clamp(min=1e-6).numpy()

    def loss(score: Floats, _: object) -> tuple[str, float, bool]:
        return "log_loss", -float(held.picks @ held.sets.log_softmax(torch.tensor(score))), False

    tables = [lightgbm.Dataset(_columns(part), part.picks.numpy()) for part in (fitted, held)]
    return lightgbm.train(
        {**SETTINGS, "objective": slopes},
        tables[0],
        MOST_ROUNDS,
        valid_sets=tables[1:],
        feval=loss,
        callbacks=[lightgbm.early_stopping(PATIENCE, verbose=False)],
    )
