"""An attribute that is 1 or 0 is shown as yes or no, and may be typed so."""

import re

import numpy as np
import pandas as pd
import pytest

import sda_core as sda
from sda_core.analysis.shelf.costs import Costs
from sda_core.analysis.shelf.products import read_products
from sda_core.choices.sources.tables import Upload
from tests.choices import tables
from tests.pages import visit

pytestmark = pytest.mark.filterwarnings("ignore::sda_core.errors.DataWarning")
TABLE = tables.trips().drop(columns=["class", "time"])
TABLE["member"] = TABLE["person"] % 2
PRODUCTS = pd.DataFrame({"price": [500.0, 600.0], "wifi": [0, 1]}, ["bus", "car"])


@pytest.fixture(scope="module")
def data():
    return tables.read(TABLE, attributes=["price", "wifi", "member"])


@pytest.fixture(scope="module")
def model(data):
    return sda.fit(data, "mnl")


@pytest.fixture
def without_wifi(model):
    trip = TABLE.query("mode == 'bus' and wifi == 0")["trip"].iloc[0]
    return sda.WhatIf.start(model, TABLE[TABLE["trip"] == trip])


def test_yes_is_one_and_no_is_zero(without_wifi, model):
    for word, number in (("yes", 1), (" No", 0), ("TRUE", 1)):
        assert without_wifi.change("bus", {"wifi": word}).after["wifi"]["bus"] == number
    with pytest.raises(sda.SdaError, match="yes or no"):
        without_wifi.change("bus", {"wifi": "perhaps"})
    with pytest.raises(sda.SdaError, match="a number"):
        without_wifi.change("bus", {"price": "yes"})
    pasted = Upload("pasted.txt", b"name\tprice\twifi\nbus\t500\tno\ncar\t600\tYes\n")
    assert read_products(model, pasted)["wifi"].tolist() == [0, 1]


def test_an_edit_to_yes_is_yes_in_every_set_and_never_two(without_wifi, model, data):
    rules = without_wifi.change("bus", {"wifi": 1}).rules
    after = sda.Market(model, data).simulate(sda.Scenario("", rules)).after
    assert set(after.table["wifi"][after.named("bus")]) == {1}


def test_a_condition_a_segment_and_a_cost_may_say_yes(model, data):
    rule = sda.Change("price", "to", 1, where=(sda.Where("wifi", ("yes",)),))
    outcome = sda.Market(model, data).simulate(sda.Scenario("", (rule,)))
    np.testing.assert_array_equal(outcome.after.table["price"] == 1, TABLE["wifi"] == 1)
    assert set(outcome.by_segment("member").index.unique("segment")) == {"yes", "no"}
    assert Costs(per_level={"wifi": {"yes": 3}}).of(PRODUCTS).tolist() == [0, 3]


@pytest.mark.parametrize("page", ["what_if", "shelf"])
def test_the_tables_that_are_edited_show_words(page, model, data):
    app = visit(page, run=sda.keep(model, data, "Trips"))
    assert set(app.dataframe[0].value["wifi"]) <= {"yes", "no"}


@pytest.mark.slow
def test_the_report_has_words_and_no_digits_for_it(model, data):
    best = sda.Shelf(model, PRODUCTS, data).best({"bus": {"wifi": [0, 1]}}, maximise="share")
    scenario = sda.Scenario("Wired", (sda.Change("wifi", "to", 1),))
    html = sda.report(model, data, [scenario], shelves=[best])
    for words in ("wifi from no to yes", "wifi was tried at no, yes", "every option to yes"):
        assert words in html
    assert {"yes", "no"} <= set(re.findall("<td>(.*?)</td>", html))
