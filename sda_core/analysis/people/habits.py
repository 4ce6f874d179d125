"""What can be seen of people in their answers alone, under any model."""

import numpy as np
import pandas as pd

from sda_core.analysis import edits
from sda_core.choices.data import ChoiceData
from sda_core.model.choice_model import ChoiceModel

# In standard errors. It is strict, since every attribute and level is looked at.
CLEAR = 3.5


def habits(model: ChoiceModel, data: ChoiceData) -> pd.DataFrame:
    """By input: whether a person who departs from the model once does so in the same way again.

    A set's residual is the input of the option that was picked, less its mean under the model.
    `correlation` is between the residuals of two sets of one person. If people choose as the model
    says, independently each time, it is zero.
    """
    surprise = data.picks - edits.shares(model, data.menus)
    inputs = model.encoding.encode_options(data.menus)
    residuals = pd.DataFrame(surprise[:, None] * inputs).groupby(data.set_of_row).sum()
    residuals -= residuals.mean()
    person = data.person_of_set
    squares = (residuals**2).groupby(person).sum()
    products = residuals.groupby(person).sum() ** 2 - squares
    correlation = products.sum() / squares.mul(np.bincount(person) - 1, axis=0).sum()
    z = products.sum() / (products**2).sum() ** 0.5
    table = pd.DataFrame({"correlation": correlation, "z": z, "clear": z > CLEAR})
    table = table.set_axis(pd.Index(model.encoding.inputs, name="attribute"))
    return table.dropna().sort_values("correlation", ascending=False)


def same_option(data: ChoiceData) -> pd.DataFrame:
    """By number of person: their `usual option`, and the `share` of their picks that it had."""
    picks = pd.DataFrame(
        {
            "person": data.person_of_set[data.set_of_row],
            "usual option": edits.labels(data.table[data.roles.item]),
            "share": data.picks,
        }
    )
    counts = picks.groupby(["person", "usual option"], as_index=False).sum()
    counts["share"] /= counts.groupby("person")["share"].transform("sum")
    return counts.loc[counts.groupby("person")["share"].idxmax()].set_index("person")
