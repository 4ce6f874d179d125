"""Section A.2 as a model set by hand, and shoppers who follow it."""

import math
from collections.abc import Sequence
from dataclasses import replace
from string import ascii_uppercase

import numpy as np
import pandas as pd
import torch

from sda_core.choices.data import ChoiceData
from sda_core.choices.encoding.attributes import Amount
from sda_core.choices.encoding.encoding import Encoding
from sda_core.choices.examples import EXAMPLES
from sda_core.choices.menus import Menus
from sda_core.choices.read import read_like
from sda_core.model.choice_model import ChoiceModel
from sda_core.model.record import FitRecord
from sda_core.model.tensors import shape_of
from sda_core.scoring.aggregator import Aggregator
from sda_core.scoring.decoys import WithDominance
from sda_core.scoring.scorer import Scorer
from sda_core.specs.spec import PAPER, Spec
from sda_core.teaching.shopper import Menu, Shopper

ROLES = EXAMPLES["shop"].roles
# One unit of cheapness is $100 below $300, and one unit of quality is a star above three.
PRICE = Amount("price", mean=300, scale=100, knots=(50, 450), flags_missing=False)
QUALITY = Amount("quality", mean=3, scale=1, knots=(1, 5), flags_missing=False)
SET_SIZES = (2, 5)
ENCODING = Encoding((PRICE, QUALITY), context=(), has_none=False, set_sizes=SET_SIZES)
ATTENTION = 3.0
# The curve divides by its curvature. This little is a straight line to twelve places.
STRAIGHT = 1e-7

_SPEC = Spec(
    name="hand_set",
    title="Hand-set shopper",
    summary="Judges price and quality against the set's mean, and attends to what varies.",
    formula=r"g(x \mid s) = \sum_i w_i(s)\, \mu\big(f_i(x) - \bar{s}_i\big)",
    source=f"{PAPER}, section A.2",
    value="by_attribute",
    reference="mean",
    curve="anchored",
    weight="range_share",
    dimensions=2,
)


def hand_set_model(loss_aversion: float = 2.25) -> ChoiceModel:
    """A mean reference, a kinked tanh, and weights that sum to 3 as the roots of the ranges."""
    return shopper_model(Shopper(loss_aversion=loss_aversion))


def shopper_model(shopper: Shopper) -> ChoiceModel:
    """The aggregator that a shopper's dials describe."""
    # Equal weights share the same total, so that only their dependence on the set is switched off.
    weight = "learned" if shopper.weight == "one" else shopper.weight
    spec = replace(_SPEC, reference=shopper.reference, curve=shopper.curve, weight=weight)
    if weight == "range":
        spec = replace(spec, comparison="over_weight")
    kind = WithDominance if shopper.dominance else Aggregator
    scorer = kind(spec, shape_of(spec, ENCODING, 2)).double()
    dials: dict[str, float | list[float]] = {
        "dominance": shopper.dominance,
        "value.slopes": [-1.0, 1.0],
        "curve.log_aversion": math.log(shopper.loss_aversion),
        "curve.log_curvature": math.log(max(shopper.curvature, STRAIGHT)),
        "weight.weights": ATTENTION / 2,
        "weight.total": ATTENTION,
        "weight.power": shopper.power,
        "weight.log_power": math.log(shopper.power) if shopper.power else -math.inf,
    }
    for name, parameter in scorer.state_dict().items():
        if name in dials:
            parameter.copy_(torch.tensor(dials[name], dtype=torch.float64))
    return shop_model(scorer)


def shop_model(scorer: Scorer, sets: int = 0, log_likelihood: float = 0.0) -> ChoiceModel:
    record = FitRecord(
        sets,
        seed=0,
        log_likelihood=log_likelihood,
        history=(),
        coefficients=(),
        parameters=None,
        settings=None,
        converged=None,
        notes=(),
        clusters=None,
        choices=sets,
        held_out=None,
        ladder=None,
    )
    return ChoiceModel(scorer, ENCODING, ROLES, record, {1: "Cheapness", 2: "Quality"})


def shelves_of(menus: Sequence[Menu]) -> Menus:
    rows = [option for menu in menus for option in menu]
    options = pd.DataFrame(rows).set_index("label").astype(float)
    return Menus.of(options, [len(menu) for menu in menus])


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
