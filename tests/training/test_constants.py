"""Options that are chosen more than their attributes explain get constants, unasked."""

from pathlib import Path

import numpy as np
import pytest

import sda_core as sda
from tests.choosers import SLOPES, choose, offers, read
from tests.marks import expects

pytestmark = expects("identical attributes", "The attributes are")
X = offers(1_000)
FIRST_FAVOURED = X @ SLOPES + [1.2, 0, 0]


def price_slope(data, **options):
    return sda.fit(data, "mnl", **options).coefficients()["estimate"]["price"]


@expects("learned little")
def test_named_brands():
    path = Path(__file__).parents[1] / "choices" / "files" / "brands-without-constants.csv"
    data = sda.read_choices(path, layout="wide", chosen="choice")
    assert price_slope(data) == pytest.approx(-0.993, abs=5e-4)
    assert price_slope(data, constants=False) > -0.7


@expects("the same for every option")
def test_modecanada_has_the_published_cost():
    """Koppelman and Wen's logit, with a constant for each mode."""
    table = sda.load_example("modecanada").table
    model = sda.fit(sda.read_choices(table, set_id="trip", item="mode", chosen="chosen"), "mnl")
    assert model.coefficients()["estimate"]["cost"] == pytest.approx(-0.051, abs=0.001)
    assert "a constant for each option" in model.describe()


@pytest.mark.parametrize("name", ["mnl", "lam", pytest.param("mlp", marks=pytest.mark.slow)])
def test_a_favoured_position(name):
    table = choose(X, FIRST_FAVOURED, names="123")
    alike = table.head(3).assign(price=3, quality=3)
    planted = pytest.approx(np.exp(1.2) / (np.exp(1.2) + 2), abs=0.07)
    assert sda.fit(read(table), name).predict(alike)["probability"][0] == planted

    model = sda.fit(read(table.assign(slot=table["item"]), position="slot", item="item"), name)
    assert model.predict(alike.assign(slot=alike["item"]))["probability"][0] == planted
    # Without the column, no option is favoured.
    np.testing.assert_allclose(model.predict(alike)["probability"], 1 / 3)


@expects("not seen in training")
def test_named_products_are_scored_by_a_model_with_constants_for_places():
    table = choose(X, FIRST_FAVOURED, names="123")
    alike = table.head(3).assign(item=["Basic", "Pro", "Max"], price=3, quality=3)
    np.testing.assert_allclose(sda.fit(read(table), "mnl").predict(alike)["probability"], 1 / 3)


def test_labels_that_mean_nothing_seldom_get_constants():
    tables = (choose(offers(200, seed), seed=seed) for seed in range(20))
    assert not any(sda.fit(read(table), "mnl").spec.constants for table in tables)


@expects("can separate")
def test_one_rare_label_does_not_hide_the_others():
    table = choose(X, FIRST_FAVOURED)
    table.loc[1, "item"] = "seen once"
    assert sda.fit(read(table), "mnl").spec.constants


def test_a_few_people_with_many_answers():
    table = choose(X, FIRST_FAVOURED)
    data = read(table.assign(person=table.index // 300))
    assert sda.fit(data, "mnl").spec.constants


def test_the_roles_of_a_decoy_experiment_get_none():
    table = choose(X, FIRST_FAVOURED)
    table["item"] = ["target", "competitor", "decoy"] * len(X)
    assert not sda.fit(read(table), "mnl").spec.constants


def test_the_logit_that_a_model_must_beat_has_constants_too():
    found = sda.compare(read(choose(X, FIRST_FAVOURED)), ["lam"], splits=1)
    assert abs(found.results[0].held_out.over_logit.mean) < 0.02
