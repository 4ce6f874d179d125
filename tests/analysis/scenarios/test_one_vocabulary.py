"""The same rules edit one set, a market and a shelf, and give each the same outcome."""

import json
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

import sda_core as sda
from sda_core.analysis.shelf.products import products_of
from tests.choosers import choose, offers, read
from tests.worlds import read_trips, trips

TABLE = trips()
DATA = read_trips(TABLE)
WHOLE = TABLE.groupby("trip").filter(lambda rows: len(rows) == 4 and rows["minutes"].notna().all())
ONE, OTHER = (rows for _, rows in list(WHOLE.groupby("trip"))[:2])
DEARER = (sda.Change("price", "percent", 50, where=(sda.Where("operator", ("red",)),)),)


@pytest.fixture
def draft(fitted):
    return sda.WhatIf.start(fitted("mnl"), ONE)


def in_the_market(draft):
    outcome = sda.Market(draft.model, ONE).simulate(sda.Scenario("", draft.rules))
    return outcome.shares()["after"]


def test_a_renamed_option_is_changed_under_its_name_in_the_data(draft):
    draft = draft.rename("option 1", "Coach").rename("Coach", "Rail").change("Rail", {"price": 5})
    assert in_the_market(draft)["option 1"] == pytest.approx(draft.shares()["after"]["Rail"])


def test_a_new_option_may_take_a_renamed_ones_name(draft):
    draft = draft.rename("option 1", "Rail").add("option 1", {"price": 5})
    np.testing.assert_allclose(in_the_market(draft), draft.shares()["after"])


def test_edits_from_before_keep_as_start_are_carried(draft):
    draft = draft.change("option 1", {"price": 5}).remove("option 2").add("bus").keep()
    draft = draft.change("bus", {"minutes": 40})
    found = in_the_market(draft)
    assert found["option 2"] == 0
    np.testing.assert_allclose(found.drop("option 2"), draft.shares()["after"])


def test_an_edit_to_the_chooser_is_carried(draft):
    older = draft.change("option 1", {"age": ONE["age"].iloc[0] + 7})
    assert older.rules == (sda.Change("age", "amount", 7),)


def test_a_made_up_chooser_is_carried_only_as_far_as_it_was_edited(fitted):
    made_up = sda.WhatIf.start(fitted("mnl")).add("bus")
    assert [rule.kind for rule in made_up.rules] == ["launch"]
    older = made_up.change("bus", {"age": made_up.after["age"]["bus"] + 7})
    assert older.rules == (sda.Change("age", "amount", 7), *made_up.rules)


def test_a_blank_is_carried_as_a_blank(draft):
    draft = draft.change("option 1", {"minutes": None}).add(like="option 1")
    assert draft.after["minutes"][["option 1", "option 1 copy"]].isna().all()
    np.testing.assert_allclose(in_the_market(draft), draft.shares()["after"])


def test_one_set_a_market_of_it_and_a_shelf_of_it_have_one_outcome(draft):
    rules = (
        sda.Change("price", "percent", 20, ("option 1",)),
        sda.Change("age", "amount", 10),
        sda.Launch("bus", "option 3", {"minutes": 25}),
        sda.Withdraw(("option 2",)),
    )
    model, scenario, edited = draft.model, sda.Scenario("", rules), draft.apply(*rules)
    by_hand = pd.concat([ONE, ONE[2:3].assign(option="bus", minutes=25)], ignore_index=True)
    by_hand.loc[0, "price"] *= 1.2
    by_hand = by_hand.drop(index=1, columns="chosen").assign(age=ONE["age"].iloc[0] + 10)
    expected = model.predict(by_hand)["probability"]
    np.testing.assert_allclose(edited.shares()["after"][by_hand["option"]], expected)
    shelf = sda.Shelf(model, products_of(model, draft.current), ONE)
    for elsewhere in (sda.Market(model, ONE), shelf):
        pd.testing.assert_frame_equal(elsewhere.simulate(scenario).shares(), edited.bands())
    assert edited.undo() is draft


def test_a_market_and_a_shelf_have_one_price_curve(draft):
    model, prices = draft.model, np.linspace(20, 120, 21)
    of_market = sda.Market(model, ONE).best_price("option 1", "price", (20, 120), "to", 15)
    shelf = sda.Shelf(model, products_of(model, draft.current), ONE)
    of_shelf = shelf.best_price("option 1", "price", prices[::-1], 15)
    figures = of_market.curve.columns.drop("beyond")
    pd.testing.assert_frame_equal(of_shelf.curve[figures], of_market.curve[figures])
    swept = draft.sweep("option 1", "price", prices).query("option == 'option 1'")
    np.testing.assert_allclose(of_shelf.curve["profit"], swept["share"] * (prices - 15))
    assert (of_shelf.low, of_shelf.high) == pytest.approx((of_market.low, of_market.high))


def test_the_best_line_ups_changes_are_rules_that_lead_to_it(draft):
    shelf = sda.Shelf(draft.model, products_of(draft.model, draft.current), ONE)
    new = {"price": [40, 60], "minutes": [50], "operator": ["red"]}
    best = shelf.best({"option 1": {"price": [30, 70]}, "new": new}, "price", extrapolate=True)
    assert {rule.kind for rule in best.changes} == {"change", "launch"}
    after = shelf.simulate(sda.Scenario("", tuple(best.changes))).shares()["after"]
    np.testing.assert_allclose(after, best.shares()["share"][after.index])


def test_another_set_can_be_undone(draft):
    edited = draft.change("option 1", {"price": 5})
    restarted = edited.restart(OTHER)
    assert (restarted.set_id, restarted.rules) == (OTHER["trip"].iloc[0], ())
    assert restarted.undo() is edited


@pytest.mark.slow
def test_a_scenario_is_reported_by_its_own_column(fitted, tmp_path):
    sda.save_scenario(sda.Scenario("Red", DEARER, by="operator"), tmp_path / "red.json")
    assert json.loads((tmp_path / "red.json").read_text())["version"] == 2
    own, plain = sda.load_scenario(tmp_path / "red.json"), sda.Scenario("Plain", DEARER)
    market = sda.Market(fitted("mnl"), DATA)
    expected = market.simulate(plain, "operator")
    assert market.simulate(own).shares().equals(expected.shares())
    assert expected.summary() in sda.report(fitted("mnl"), DATA, [own])
    assert ("Red", "red") in market.compare([own]).index
    assert ("Red", "option 1") in market.compare([own, plain]).index
    assert "option 1" in market.simulate(own, "option").shares().index


def test_a_made_up_set_launches_its_options_and_not_its_none():
    data = read(choose(offers(200), names=["a", "b", "none"]), none="none")
    made_up = sda.WhatIf.start(sda.fit(data, "mnl")).add("new", {"price": 2, "quality": 4})
    assert made_up.rules == (sda.Launch("new", values={"price": 2, "quality": 4}),)


def test_a_saved_shelf_takes_the_same_rules_and_forgets_the_cost_of_what_goes(draft):
    model = draft.model
    shelf = sda.SavedShelf("", {}).with_products(model, products_of(model, draft.current))
    shelf, gone = replace(shelf, costs=sda.Costs({"option 2": 5})), sda.Withdraw(("option 2",))
    rules = (sda.Change("price", "to", "12", ("option 1",)), sda.Launch("bus", "option 1"), gone)
    for rule in rules:
        shelf = shelf.edited(model, rule)
    expected = draft.apply(*rules).after[shelf.table.columns]
    pd.testing.assert_frame_equal(shelf.table, expected)
    assert shelf.costs.base == {}
