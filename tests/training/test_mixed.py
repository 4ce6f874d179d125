"""The mixed logit, against the published Electricity fit."""

import numpy as np
import pytest

import sda_core as sda

pytestmark = pytest.mark.slow

# R's mlogit: a panel, six independent normal coefficients, 100 Halton draws.
MEANS = [-0.973, -0.206, 2.076, 1.476, -9.053, -9.104]
DEVIATIONS = [0.220, 0.378, 1.483, 1.000, 2.289, 1.181]


@pytest.fixture(scope="module")
def model():
    return sda.fit(sda.load_example("electricity"), "mixed_mnl")


def test_the_published_fit_is_within_simulation_error(model):
    """Refits with other draws move means by up to a tenth, and deviations by up to a third."""
    estimates = model.coefficients()["estimate"].to_numpy()
    np.testing.assert_allclose(estimates[:6], MEANS, rtol=0.15)
    np.testing.assert_allclose(estimates[6:], DEVIATIONS, rtol=0.35)


def test_information_criteria(model):
    assert model.parameters == 12
    assert model.aic == pytest.approx(24 - 2 * model.log_likelihood)
    assert model.bic == pytest.approx(12 * np.log(4308) - 2 * model.log_likelihood)


def test_a_prediction_ignores_the_persons_other_choices(model):
    table = sda.load_example("electricity").table.head(48)
    strangers = table.assign(person=table["question"])
    assert model.predict(table)["probability"].equals(model.predict(strangers)["probability"])
