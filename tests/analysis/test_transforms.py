"""A model may read a logarithm, but the user's own column is what counts and what is edited."""

from dataclasses import replace
from functools import cache

import numpy as np
import pandas as pd
import pytest
from scipy.special import softmax

import sda_core as sda
from sda_core.runs.workspace import Workspace
from tests.marks import expects

ROLES = {"set_id": "search", "item": "hotel", "chosen": "chosen"}
RANDOM = np.random.default_rng(0)
PRICES, STARS = RANDOM.integers(50, 400, (600, 3)), RANDOM.uniform(1, 5, (600, 3)).round(1)
LUCK = -3 * np.log(PRICES) + 0.7 * STARS + RANDOM.gumbel(size=PRICES.shape)
TABLE = pd.DataFrame(
    {
        "search": np.arange(600).repeat(3),
        "hotel": list("abc") * 600,
        "price": PRICES.ravel(),
        "stars": STARS.ravel(),
        "chosen": (LUCK.max(axis=1, keepdims=True) == LUCK).ravel(),
    }
)


@cache
def logged():
    data = sda.read_choices(
        TABLE, attributes=["price", "stars"], transforms={"price": "log"}, **ROLES
    )
    return sda.fit(data, "mnl"), data


def worked_shares(prices):
    """The fitted logit, written out."""
    slopes = logged()[0].coefficients()["estimate"]
    return softmax(slopes["log price"] * np.log(prices) + slopes["stars"] * STARS, axis=1)


def dearer_a(factor):
    return PRICES * [factor, 1, 1]


@pytest.mark.parametrize("as_data", [False, True])
def test_changing_the_price_or_its_logarithm_changes_the_prediction(as_data):
    model, data = logged()
    expected = worked_shares(dearer_a(3)).ravel()
    for edit in ({"price": dearer_a(3).ravel()}, {"log price": np.log(dearer_a(3)).ravel()}):
        table = data.table.assign(**edit)
        found = model.predict(replace(data, table=table) if as_data else table)
        np.testing.assert_allclose(found["probability"], expected)


def test_where_it_cannot_be_told_which_was_edited_the_price_decides_with_a_warning():
    model, data = logged()
    with pytest.warns(sda.DataWarning, match='"log price" does not match "price"'):
        found = model.predict(data.table.head(3).assign(price=dearer_a(3)[0]))
    np.testing.assert_allclose(found["probability"], worked_shares(dearer_a(3))[0])


def test_without_the_price_its_logarithm_can_be_set():
    model, data = logged()
    table = data.table.drop(columns="price").assign(**{"log price": np.log(dearer_a(2)).ravel()})
    np.testing.assert_allclose(
        model.predict(table)["probability"], worked_shares(dearer_a(2)).ravel()
    )


@expects("identical attributes")
def test_a_changed_date_changes_its_month():
    dates = np.where(
        TABLE["chosen"] | (RANDOM.random(len(TABLE)) < 0.3), "2026-01-05", "2026-07-05"
    )
    data = sda.read_choices(
        TABLE.assign(day=dates), attributes=["price", "day"], transforms={"day": "month"}, **ROLES
    )
    model, table = sda.fit(data, "mlp"), data.table.assign(day="2026-01-09")
    found = model.predict(table)
    assert found.equals(model.predict(table.drop(columns="day month")))
    assert not found.equals(model.predict(data))


@pytest.mark.parametrize("price", ["price", "log price"])
def test_percentages_revenue_and_elasticities_are_in_money(price):
    market = sda.Market(*logged())
    rise = sda.Scenario("", (sda.Change("price", "percent", 10, ("a",)),), price=price)
    found, shares = market.simulate(rise).shares(), worked_shares(dearer_a(1.1))
    np.testing.assert_allclose(found["after"], shares.mean(axis=0))
    np.testing.assert_allclose(found["revenue_after"], (shares * dearer_a(1.1)).mean(axis=0))
    before, nudged = [worked_shares(dearer_a(factor))[:, 0].mean() for factor in (1, 1 + 1e-6)]
    elasticity = market.elasticities(price)["elasticity"]["a", "a"]
    assert elasticity == pytest.approx((nudged / before - 1) / 1e-6, rel=1e-4)


@pytest.mark.parametrize("price", ["price", "log price"])
def test_willingness_to_pay_is_in_money(price):
    model, _ = logged()
    slopes = model.coefficients()["estimate"]
    one = TABLE[TABLE["search"] == TABLE["search"].iloc[0]]
    worth = sda.Market(model, one).willingness_to_pay("stars", 0.5, price)
    paid = one.set_index("hotel")["price"][worth.options["option"].item()]
    expected = paid * np.expm1(-0.5 * slopes["stars"] / slopes["log price"])
    assert worth.estimate == pytest.approx(expected, rel=1e-4)


def test_a_percentage_of_the_logarithm_is_pointed_out():
    rule = sda.Change("log price", "percent", 10, ("a",))
    notes = sda.Market(*logged()).simulate(sda.Scenario("", (rule,))).cautions()
    assert 'is not a percentage of "price"' in notes[-1]


def test_what_if_edits_sweeps_and_maps_the_price_itself():
    model, data = logged()
    edit = sda.WhatIf.start(model, data.table.head(3))
    assert list(edit.after.columns) == ["price", "stars"]
    doubled, expected = 2.0 * PRICES[0, 0], worked_shares(dearer_a(2))[0]
    for values in ({"price": doubled}, {"log price": np.log(doubled)}):
        np.testing.assert_allclose(edit.change("a", values).shares()["after"], expected)
    swept = edit.sweep("a", "price", [doubled], price="price")
    np.testing.assert_allclose(swept["revenue"], expected * dearer_a(2)[0])
    assert edit.decoy_map("a", "b", "price", "stars").options["x"].tolist() == PRICES[0].tolist()
    with pytest.raises(sda.SdaError, match='"price" cannot go below 0'):
        edit.change("a", {"price": -5})


def test_a_run_keeps_the_price_itself():
    run = Workspace().open(sda.keep(*logged()))
    assert pd.read_parquet(run.data_path)["price"].tolist() == TABLE["price"].tolist()
