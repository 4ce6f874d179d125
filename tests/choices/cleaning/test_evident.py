"""A trap that has one sensible reading is read so."""

import numpy as np
import pytest

import sda_core as sda
from sda_core.choices.fingerprint import fingerprint
from tests.choices.cleaning.shoppers import (
    QUIET,
    TABLE,
    choose,
    estimates,
    finds_price,
    offers,
    read,
    with_levels,
    with_zeros,
)

pytestmark = QUIET


@pytest.mark.parametrize(
    ("label", "fill"), [("none", 0), ("No thanks", 0), ("none", -999), ("3", np.nan)]
)
def test_an_empty_option_is_none_of_these(label, fill):
    table = with_zeros(label, fill)
    data = read(table)
    assert data.is_none.tolist() == (table["slot"] == label).tolist()
    assert finds_price(data)
    if fill != -999:
        assert not read(table, real={"slot": label}).is_none.any()


def test_zeros_are_seen_however_a_file_spells_them(tmp_path):
    table = with_zeros("None")
    table.assign(price=table["price"].map("${:.2f}".format)).to_csv(tmp_path / "t.csv", index=False)
    assert fingerprint(read(tmp_path / "t.csv")) == fingerprint(read(table, none="None"))


def test_an_option_called_none_that_has_attributes_is_an_option():
    assert not read(TABLE.replace({"slot": {3: "none"}})).is_none.any()


def test_availability_in_a_long_table():
    table = offers()
    absent = (table["slot"] > 1) & (table.index % 5 == 0)
    table = choose(table, -99 * absent).assign(available=1 - absent)
    expected = read(table[~absent].drop(columns="available"))
    assert fingerprint(read(table)) == fingerprint(expected)
    assert len(read(table, attributes=["price", "available"]).table) == len(table)


def test_available_is_an_attribute_where_people_pick_what_is_not():
    assert "available" in read(TABLE.assign(available=TABLE.index % 2)).roles.features


@pytest.mark.parametrize("name", ["mode", "way"])
def test_a_number_that_names_the_options(name):
    table = offers()
    table = choose(table.assign(**{name: table["slot"] - 1}), -2 * (table["slot"] == 2))
    data = read(table)
    shares = sda.fit(data, "mnl").predict(data).groupby("slot")["probability"].mean()
    np.testing.assert_allclose(shares, table.groupby("slot")["chosen"].mean(), atol=1e-4)
    assert data.roles.categories == (name,)
    assert read(table, amounts=name).roles.categories == ()


def test_each_products_own_price_is_an_amount():
    table = offers().assign(price=lambda own: 100 * own["slot"])
    assert read(choose(table)).roles.categories == ()


def test_numbered_brands_are_categories():
    found = sda.fit(read(with_levels("brand"), base={"brand": 1}), "mnl").coefficients()["estimate"]
    worths = found[[f"brand = {level}" for level in (2, 3, 4)]]
    np.testing.assert_allclose(worths, [1.5, -1, 1], atol=0.3)
    assert read(with_levels("brand")).roles.categories == ("brand",)


@pytest.mark.parametrize("every", [50, 4])
def test_not_available_among_prices_is_missing(every):
    blank = TABLE.index % every == 0
    data = read(TABLE.assign(price=TABLE["price"].astype(str).mask(blank, "n.a.")))
    assert data.table["price"].equals(TABLE["price"].mask(blank))


@pytest.mark.parametrize("set_id", ["task", ["respondent", "task"]])
@pytest.mark.parametrize("attributes", [None, ["price", "quality"]])
def test_a_respondent_column_is_the_person(set_id, attributes):
    table = TABLE.rename(columns={"person": "respondent"})
    data = read(table, person=None, set_id=set_id, attributes=attributes)
    assert fingerprint(data) == fingerprint(read(TABLE))
    assert read(table, person=None, leave_out="respondent").people == 1_600


def test_a_households_size_is_not_the_person():
    table = TABLE.assign(household=TABLE["person"] % 5 + 1).drop(columns="person")
    assert read(table, person=None).roles.features == ("price", "quality", "household")


def test_records_of_a_trial_are_attributes_only_if_listed():
    table = TABLE.assign(rt=TABLE["task"] % 7, condition=TABLE["task"] % 2)
    assert estimates(read(table)).equals(estimates(read(TABLE)))
    assert read(table).roles.features == ("price", "quality")
    assert "condition" in read(table, chooser="condition").roles.features
