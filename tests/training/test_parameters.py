"""The classic models' tables of parameters, against fits that share no code with them."""

import numpy as np
import pandas as pd
import pytest
from scipy.optimize import minimize
from scipy.special import log_softmax

import sda_core as sda
from sda_core.errors import collecting_cautions
from sda_core.specs.classics import CLASSICS
from tests.worlds import read_trips, trips

SETS = 4_000


def loss_averse(theta, x):
    value = theta[:2] * x
    gain = value - (value.max(axis=1, keepdims=True) + value.min(axis=1, keepdims=True)) / 2
    return log_softmax(np.where(gain > 0, gain, theta[2] * gain).sum(axis=2), axis=1)


def range_weighted(theta, x):
    value = theta[:2] * x
    return log_softmax((np.ptp(value, axis=1, keepdims=True) ** theta[2] * value).sum(axis=2), 1)


@pytest.mark.parametrize(
    ("name", "rule", "truth", "null"),
    [("lam", loss_averse, [-0.04, 0.5, 2], 1), ("tversky", range_weighted, [-0.04, 0.5, 0.5], 0)],
)
def test_estimates_and_errors_are_those_of_a_direct_fit(name, rule, truth, null):
    random = np.random.default_rng(0)
    x = random.uniform([10, 1], [60, 5], (SETS, 4, 2))
    picks = (rule(np.array(truth), x) + random.gumbel(size=(SETS, 4))).argmax(axis=1)
    table = pd.DataFrame(x.reshape(-1, 2), columns=["price", "stars"]).assign(
        task=np.arange(SETS).repeat(4),
        option=np.arange(4 * SETS),
        chosen=(picks[:, None] == np.arange(4)).ravel(),
    )
    data = sda.read_choices(table, set_id="task", item="option", chosen="chosen")
    found = sda.fit(data, name).coefficients()

    def by_set(theta):
        return rule(theta, x)[np.arange(SETS), picks]

    best = minimize(lambda theta: -by_set(theta).sum(), truth, method="Nelder-Mead", tol=1e-6).x
    scores = np.array([by_set(best + h) - by_set(best - h) for h in 1e-6 * np.eye(3)]) / 2e-6
    errors = np.sqrt(np.linalg.inv(scores @ scores.T).diagonal())
    np.testing.assert_allclose(found["estimate"], best, rtol=0.02)
    np.testing.assert_allclose(found["standard_error"], errors, rtol=0.06)
    np.testing.assert_allclose(found["clustered_error"], errors, rtol=0.1)
    assert found["z"].iloc[2] == pytest.approx((best[2] - null) / errors[2], rel=0.1)


@pytest.mark.parametrize("spec", CLASSICS, ids=lambda spec: spec.name)
def test_every_classic_model_has_the_logits_terms_and_keeps_its_table(spec, tmp_path):
    data = read_trips(trips(200))
    with collecting_cautions():
        model, logit = sda.fit(data, spec.name), sda.fit(data, "mnl").coefficients()
    table = model.coefficients()
    assert table.index.is_unique
    assert model.parameters == len(table)
    assert (table["standard_error"][logit.index] > 0).all()
    assert table["estimate"]["price"] < 0
    model.save(tmp_path / "m.sda")
    pd.testing.assert_frame_equal(sda.load(tmp_path / "m.sda").coefficients(), table)
