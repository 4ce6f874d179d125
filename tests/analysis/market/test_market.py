"""Scenarios over every set, against published figures and the logit's closed forms."""

import numpy as np
import pandas as pd
import pytest
from scipy.special import lambertw

import sda_core as sda
from sda_core import Change, Launch, Scenario, Where, Withdraw
from tests.marks import expects
from tests.worlds import read_trips, trips

FULL_SET = 172  # A held-out trip that offers all three modes.
FARE_RISE = Scenario("Dearer", (Change("cost", "percent", 10, ("swissmetro",)),), price="cost")
DEARER = Scenario("Dearer", (Change("price", "amount", 15, ("option 1",)),), price="price")


@pytest.fixture(scope="module")
def market(swissmetro):
    """A logit on four people in five, and the market of the fifth."""
    table = swissmetro.table
    held = table["person"] % 5 == 0
    roles = {"set_id": "trip", "item": "mode", "chosen": "chosen", "person": "person"}
    data = sda.read_choices(table[~held], attributes=["mode", "time", "cost"], **roles)
    return sda.Market(sda.fit(data, "mnl"), table[held])


def test_the_swissmetro_fare_rise_agrees_with_other_libraries(market):
    row = market.simulate(FARE_RISE).shares().loc["swissmetro"]
    assert (row["before"], row["after"]) == pytest.approx((0.5649, 0.5472), abs=5e-5)


def test_revenue_is_share_times_price(market):
    table = market.data.table
    takings = market.model.predict(table)["probability"] * table["cost"] / len(market.data)
    outcome = market.simulate(FARE_RISE)
    expected = takings.groupby(table["mode"]).sum()
    np.testing.assert_allclose(outcome.shares()["revenue_before"].sort_index(), expected)
    assert outcome.total_revenue()["before"] == pytest.approx(expected.sum())


def test_elasticities_match_the_closed_form(market):
    table = market.data.table.assign(share=market.model.predict(market.data)["probability"])
    wide = table.pivot(index="trip", columns="mode", values=["share", "cost"]).fillna(0)
    share, slope = wide["share"], market.model.coefficients()["estimate"]["cost"]
    for (changed, other), found in market.elasticities("cost")["elasticity"].items():
        each = slope * wide["cost"][changed] * ((changed == other) - share[changed])
        assert found == pytest.approx((each * share[other]).sum() / share[other].sum(), rel=1e-6)


def test_willingness_to_pay_is_the_ratio_of_coefficients(market):
    slopes = market.model.coefficients()["estimate"]
    found = market.sampled(900).willingness_to_pay("time", -10, "cost")
    assert found.estimate == pytest.approx(10 * slopes["time"] / slopes["cost"], rel=1e-5)


def test_willingness_to_pay_has_no_interval_without_the_models_error(pretrained, shop):
    market = sda.Market(pretrained("shop"), shop).sampled(900)
    worth = market.willingness_to_pay("quality", 0.2, "price")
    assert worth.estimate > 0
    assert np.isnan([worth.low, worth.high]).all()


def test_the_best_price_matches_the_closed_form(market):
    one = market.data.table.query(f"trip == {FULL_SET}")
    share = market.model.predict(one).set_index("mode")["probability"]["car"]
    slope, unit_cost = -market.model.coefficients()["estimate"]["cost"], 20
    odds_at_cost = share / (1 - share) * np.exp(slope * (one["cost"].iloc[2] - unit_cost))
    best = unit_cost + (1 + lambertw(odds_at_cost / np.e).real) / slope
    found = sda.Market(market.model, one).best_price("car", "cost", (100, 200), "to", unit_cost)
    assert found.setting == pytest.approx(best, abs=2.5)
    assert found.limit is None
    assert market.sampled(300).best_price("car", "cost", (-50, -40)).limit == "range"


def test_segments_and_flows_add_up_to_the_whole(market):
    outcome = market.simulate(FARE_RISE)
    change = outcome.shares()["change"]
    sizes = market.data.table.groupby("purpose")["trip"].nunique() / len(market.data)
    by_segment = outcome.by_segment("purpose")["change"].unstack("segment")
    np.testing.assert_allclose((by_segment @ sizes)[change.index], change)
    flows = outcome.flows()
    assert set(flows["from"]) == {"swissmetro"}
    np.testing.assert_allclose(
        flows.set_index("to")["share"][["train", "car"]], change[["train", "car"]]
    )


def test_a_rule_touches_only_its_segment(market):
    rule = Change(
        "cost", "to", 500, ("car",), (Where("purpose", ("business",)), Where("time", at_least=60))
    )
    change = market.simulate(Scenario("", (rule,))).by_segment("purpose")["change"].unstack()["car"]
    assert change["business"] < -0.1
    assert (change.drop("business") == 0).all()


def test_launching_a_twin_and_withdrawing_the_original_changes_only_the_name(market):
    rules = (Launch("taxi", like="car"), Withdraw(("car",)))
    shares = market.simulate(Scenario("", rules)).shares()
    assert shares["after"]["taxi"] == pytest.approx(shares["before"]["car"])
    assert shares["after"]["car"] == shares["before"]["taxi"] == 0


def test_one_sets_edits_as_rules_give_the_same_shares(market):
    one = market.data.table.query(f"trip == {FULL_SET}")
    edit = sda.WhatIf.start(market.model, one).change("train", {"cost": 5, "mode": "car"})
    edit = edit.add("bus", {"time": 200}, like="train").remove("swissmetro")
    shares = sda.Market(market.model, one).simulate(Scenario("", edit.rules)).shares()
    np.testing.assert_allclose(shares["after"], edit.shares()["after"])


@pytest.mark.parametrize(
    ("rule", "message"),
    [
        (
            Change("cost", "amount", 1, where=(Where("time", at_least=1e9),)),
            "No option in any set matches",
        ),
        (Change("cost", "amount", 1, ("tram",)), 'no option "tram"'),
        (Change("cost", "amount", "__import__('os')"), "needs a number"),
        (Change("mode", "percent", 1), 'a category "to" a level'),
        (Change("fare", "amount", 1), 'no attribute "fare"'),
        (Withdraw(), "with no option at all"),
        (Launch("car", like="train"), "already an option called"),
        (Launch("bus", values={"cost": 1}), 'Give it "mode", "time"'),
    ],
)
def test_a_bad_rule_is_named(market, rule, message):
    with pytest.raises(sda.SdaError, match=f"Rule 2 .*{message}"):
        market.simulate(Scenario("", (*FARE_RISE.rules, rule)))


def test_intervals_from_people_match_the_clustered_standard_error(market):
    table = market.data.table.assign(share=market.model.predict(market.data)["probability"])
    by_person = table[table["mode"] == "swissmetro"].groupby("person")["share"].mean()
    certain = sda.Market(market.model, market.data, refits=[market.model] * 2)
    row = certain.simulate(FARE_RISE).shares().loc["swissmetro"]
    assert row["before_high"] - row["before"] == pytest.approx(1.96 * by_person.sem(), rel=0.2)


@pytest.mark.slow
@expects("identical attributes")
def test_intervals_from_refits_or_a_covariance_match_the_spread_between_studies():
    def study(seed):
        data = read_trips(trips(400, seed), attributes=["price", "operator"])
        return sda.fit(data, "mnl"), data

    def change(model, data, refits=()):
        return sda.Market(model, data, refits).simulate(DEARER).shares().loc["option 1"]

    spread = np.std([change(*study(seed))["change"] for seed in range(40)], ddof=1)
    model, data = study(100)
    for row in (change(model, data), change(model, data, sda.refit(model, data, 40))):
        assert row["change_high"] - row["change"] == pytest.approx(1.96 * spread, rel=0.35)


def test_a_weight_of_two_equals_a_duplicated_set():
    table = trips()
    twice = table["person"] < 30
    weighted = read_trips(table.assign(count=1 + twice), frequency="count")
    doubled = read_trips(pd.concat([table, table[twice].assign(trip=table["trip"] + "b")]))
    first, second = (sda.fit(data, "mnl") for data in (weighted, doubled))
    pd.testing.assert_frame_equal(first.coefficients(), second.coefficients())
    pd.testing.assert_series_equal(sda.evaluate(first, weighted), sda.evaluate(first, doubled))
    shares = [sda.Market(first, data).simulate(DEARER).shares() for data in (weighted, doubled)]
    pd.testing.assert_frame_equal(*shares)
