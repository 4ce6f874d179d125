"""What if's edits reach the market whole, and a scenario keeps what it is reported by."""

import json

import numpy as np
import pytest

import sda_core as sda
from sda_core.analysis.what_if.as_rules import differences, rules_from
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
    outcome = sda.Market(draft.model, ONE).simulate(sda.Scenario("", rules_from(draft)))
    return outcome.shares()["after"]


def test_a_renamed_option_is_changed_under_its_name_in_the_data(draft):
    draft = draft.rename("option 1", "Coach").rename("Coach", "Rail").change("Rail", {"price": 5})
    assert in_the_market(draft)["option 1"] == pytest.approx(draft.shares()["after"]["Rail"])
    assert differences(draft) == ['"Rail" is called "option 1" in the market.']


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
    assert rules_from(older) == (sda.Change("age", "amount", 7),)


def test_a_made_up_chooser_is_named_as_left_out(fitted):
    assert "chooser is left out" in differences(sda.WhatIf.start(fitted("mnl")).add())[0]


def test_another_set_can_be_undone(draft):
    edited = draft.change("option 1", {"price": 5})
    restarted = edited.restart(OTHER)
    assert (restarted.origin.set_id, rules_from(restarted)) == (OTHER["trip"].iloc[0], ())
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
