"""How well a model predicts what was chosen."""

from collections.abc import Iterable

import numpy as np
import pandas as pd
import torch

from sda_core.choices.data import ChoiceData
from sda_core.choices.stream import ChoiceStream
from sda_core.choices.values.cells import Floats
from sda_core.model.choice_model import ChoiceModel, Choices
from sda_core.scoring.ranks import Standing
from sda_core.scoring.sets import Sets


def evaluate(model: ChoiceModel, choices: Choices | ChoiceStream) -> pd.Series:
    """Means over sets of `log_loss`, `top_1`, `top_5` and `mean_rank`.

    A pick that ties with other options gets the credit it could expect from a random order.
    """
    pieces = choices if isinstance(choices, ChoiceStream) else [choices]
    return _mean_scores(model, map(model.read_to_score, pieces))


def held_out_scores(model: ChoiceModel, held_out: ChoiceData) -> pd.Series:
    """For sets from the model's own dataset, whose units and names cannot have changed."""
    return _mean_scores(model, [model.read(held_out)])


def _mean_scores(model: ChoiceModel, pieces: Iterable[ChoiceData]) -> pd.Series:
    sums, weight = [], 0.0
    for data in pieces:
        by_set = scores_by_set(data, model.log_probability(data))
        sums.append(data.weights @ by_set.to_numpy())
        weight += data.weights.sum()
    return pd.Series(np.sum(sums, axis=0) / weight, by_set.columns)


def scores_by_set(data: ChoiceData, log_probability: Floats) -> pd.DataFrame:
    scores, picks = (torch.from_numpy(rows[data.order]) for rows in (log_probability, data.picks))
    standing = Standing.of(scores, picks, Sets(torch.from_numpy(data.sizes)))
    return pd.DataFrame(
        {
            "log_loss": -data.per_set(log_probability * data.picks),
            "top_1": standing.within(1).numpy(),
            "top_5": standing.within(5).numpy(),
            "mean_rank": standing.rank.numpy(),
        }
    )
