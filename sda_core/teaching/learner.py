"""Fits small enough to run while a class waits."""

import math
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from sda_core.choices.data import ChoiceData
from sda_core.errors import SdaError
from sda_core.model.choice_model import ChoiceModel
from sda_core.model.tensors import to_batch
from sda_core.scoring.scorer import Scorer
from sda_core.specs.solvers import QuasiNewton
from sda_core.teaching.shop import PRICE, shop_model, shopper_model, simulate_shop
from sda_core.teaching.shopper import Shopper
from sda_core.training.fit import fit_baseline
from sda_core.training.likelihood import maximise
from sda_core.training.loop import log_loss

FEWEST_SHOPPERS, MOST_SHOPPERS = 30, 10_000
TEST_SHELVES = 2_000


def climb(scorer: Scorer, data: ChoiceData, like: ChoiceModel) -> ChoiceModel:
    """It draws no random numbers, so fits for several visitors cannot disturb one another."""
    batch = to_batch(data, like.encoding)
    maximise(scorer, batch, QuasiNewton(tol=1e-9))
    return shop_model(scorer, len(data), -log_loss(scorer, batch) * float(batch.picks.sum()))


@dataclass(frozen=True, eq=False)
class Recovery:
    """`dials` has the columns `truth` and `learned`.

    `miss` is the mean distance from the true shares on new shelves, and `mnl_miss` is the same
    for a logit fitted to the same choices.
    """

    model: ChoiceModel
    truth: ChoiceModel
    dials: pd.DataFrame
    miss: float
    mnl_miss: float

    def sentence(self) -> str:
        return (
            f"Fitted to {self.model.record.sets:,} simulated choices, the model misses the true"
            f" shares by {100 * self.miss:.1f} points on average. The logit misses them by"
            f" {100 * self.mnl_miss:.1f}."
        )


def recover(shopper: Shopper, shoppers: int, seed: int = 0) -> Recovery:
    """Simulate one choice from each shopper, then learn their dials back from the choices alone.

    The learner is told the rules but none of the numbers. It starts indifferent to price and
    quality, without loss aversion, with nearly equal weights, and nearly blind to dominance.
    """
    if not FEWEST_SHOPPERS <= shoppers <= MOST_SHOPPERS:
        raise SdaError(
            f"A lesson simulates {FEWEST_SHOPPERS} to {MOST_SHOPPERS:,} shoppers, not {shoppers:,}."
        )
    truth = shopper_model(shopper)
    data = simulate_shop(truth, shoppers, seed)
    faint = min(shopper.dominance, 0.01)
    blank = replace(shopper, loss_aversion=1.0, curvature=0.5, power=0.1, dominance=faint)
    scorer = shopper_model(blank).scorer
    # At exactly zero every option ties, and a range has no slope.
    scorer.get_parameter("value.slopes").mul_(0.1)
    for name, parameter in scorer.named_parameters():
        # The slopes already set the scale, so the total weight cannot be learned as well.
        parameter.requires_grad_(name not in ("weight.total", "weight.weights"))
    model = climb(scorer, data, truth)

    new = simulate_shop(truth, TEST_SHELVES, seed + 1)
    true_shares = np.exp(truth.log_probability(new))
    miss, mnl_miss = (
        float(np.abs(np.exp(fitted.log_probability(new)) - true_shares).mean())
        for fitted in (model, fit_baseline(data))
    )
    dials = pd.DataFrame({"truth": _dials(truth), "learned": _dials(model)})
    return Recovery(model, truth, dials, miss, mnl_miss)


def _dials(model: ChoiceModel) -> dict[str, float]:
    state = {name: tensor.tolist() for name, tensor in model.scorer.state_dict().items()}
    price, quality = state["value.slopes"]
    dials = {"Dollars for a star": -PRICE.scale * quality / price}
    for dial, name in {"Loss aversion": "log_aversion", "Curvature": "log_curvature"}.items():
        for attribute, log in zip(
            ("price", "quality"), state.get(f"curve.{name}", ()), strict=False
        ):
            dials[f"{dial}, {attribute}"] = math.exp(log)
    if "weight.power" in state:
        dials["Power of the range"] = state["weight.power"]
    if "weight.log_power" in state:
        dials["Power of the range"] = math.exp(state["weight.log_power"])
    if "dominance" in state:
        dials["Dominance"] = state["dominance"]
    return dials
