"""Section A.2 as a model set by hand, and shoppers who follow it."""

import math
from string import ascii_uppercase

import numpy as np
import pandas as pd
import torch

from sda_core.choices.attributes import Amount
from sda_core.choices.data import ChoiceData
from sda_core.choices.encoding import Encoding
from sda_core.choices.examples import EXAMPLES
from sda_core.choices.read import read_like
from sda_core.model.choice_model import ChoiceModel
from sda_core.model.record import FitRecord
from sda_core.model.tensors import shape_of
from sda_core.scoring.aggregator import Aggregator
from sda_core.specs.catalog import PAPER, Spec

ROLES = EXAMPLES["shop"].roles
# One unit of cheapness is $100 below $300, and one unit of quality is a star above three.
PRICE = Amount("price", mean=300, scale=100, knots=(50, 450), flags_missing=False)
QUALITY = Amount("quality", mean=3, scale=1, knots=(1, 5), flags_missing=False)
SET_SIZES = (2, 5)

_SPEC = Spec(
    name="hand_set",
    title="Hand-set shopper",
    summary="Judges price and quality against the set's mean, and attends to what varies.",
    formula=r"g(x \mid s) = \sum_i w_i(s)\, \mu\big(f_i(x) - \bar{s}_i\big)",
    source=f"{PAPER}, section A.2",
    reference="mean",
    curve="anchored",
    weight="range_share",
    dimensions=2,
)


def hand_set_model(loss_aversion: float = 2.25) -> ChoiceModel:
    """A mean reference, a kinked tanh, and weights that sum to 3 as the roots of the ranges."""
    encoding = Encoding((PRICE, QUALITY), context=(), has_none=False, set_sizes=SET_SIZES)
    scorer = Aggregator(_SPEC, shape_of(_SPEC, encoding, 2)).double()
    settings = {
        "value.slopes": torch.tensor([[-1.0, 0.0], [0.0, 1.0]]),
        "curve.log_aversion": torch.full((2,), math.log(loss_aversion), dtype=torch.float64),
    }
    scorer.load_state_dict(scorer.state_dict() | settings)
    record = FitRecord(sets=0, seed=0, log_likelihood=0.0)
    return ChoiceModel(scorer, encoding, ROLES, record, {1: "Cheapness", 2: "Quality"})


def simulate_shop(model: ChoiceModel, sets: int, seed: int = 0) -> ChoiceData:
    """Shelves on which better products tend to cost more, and a pick from `model` for each."""
    random = np.random.default_rng(seed)
    sizes = random.integers(SET_SIZES[0], SET_SIZES[1] + 1, sets)
    visit = np.arange(sets).repeat(sizes)
    grade = random.uniform(-1.5, 1.5, len(visit)) * random.uniform(0.3, 1, sets)[visit]
    grade += random.uniform(-0.5, 0.5, sets)[visit]
    shelves = pd.DataFrame(
        {
            "visit": visit + 1,
            "option": [ascii_uppercase[place] for size in sizes for place in range(size)],
            "price": (250 + 100 * grade + random.normal(0, 40, len(visit))).round(),
            "quality": (3.4 + grade + random.normal(0, 0.4, len(visit))).round(1),
        }
    )
    for amount in (PRICE, QUALITY):
        shelves[amount.name] = shelves[amount.name].clip(amount.low, amount.high)
    return draw_picks(model, shelves, random)


def draw_picks(model: ChoiceModel, table: pd.DataFrame, random: np.random.Generator) -> ChoiceData:
    """The table with one option of each set chosen, by the model's probabilities."""
    data = model.read(table)
    luck = pd.Series(model.log_probability(data) + random.gumbel(size=len(table)))
    chosen = (luck == luck.groupby(data.set_of_row).transform("max")).to_numpy(dtype=int)
    return read_like(table.assign(**{str(model.roles.chosen): chosen}), model.roles)
