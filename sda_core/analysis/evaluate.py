"""How well a model predicts what was chosen."""

import numpy as np
import pandas as pd

from sda_core.model.choice_model import ChoiceModel, Choices

# Log-probabilities this close count as tied.
TIE = 1e-9


def evaluate(model: ChoiceModel, choices: Choices) -> pd.Series:
    """Means over sets of `log_loss`, `top_1`, `top_5` and `mean_rank`.

    A pick that ties with other options gets the credit it could expect from a random order.
    """
    data = model.read(choices)
    log_probability = model.log_probability(data)
    of_pick = data.per_set(log_probability * data.picks)
    lead = log_probability - of_pick[data.set_of_row]
    ahead, tied = data.per_set(lead > TIE), data.per_set(np.abs(lead) <= TIE)
    by_set = {
        "log_loss": -of_pick,
        "top_1": np.clip((1 - ahead) / tied, 0, 1),
        "top_5": np.clip((5 - ahead) / tied, 0, 1),
        "mean_rank": ahead + (tied + 1) / 2,
    }
    return pd.Series({name: np.average(by_set[name], weights=data.weights) for name in by_set})
