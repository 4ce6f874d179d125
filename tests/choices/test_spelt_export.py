"""A conjoint export with signs and words in its cells, and a row for "None of these"."""

import numpy as np
import pandas as pd
import pytest

import sda_core as sda
from sda_core.analysis.shelf.products import read_products
from sda_core.choices.cleaning.guess import guess_roles
from sda_core.choices.recipes.recipe import FileOptions
from sda_core.choices.sources.tables import Upload, open_tables
from sda_core.errors import collecting_cautions
from tests.pages import press, said, visit


def export(people=60):
    random, rows = np.random.default_rng(0), []
    for task in range(8 * people):
        brands = random.permutation(["Acme", "Bolt", "Cora"])
        prices, wifi = random.choice([79, 129, 179], 3), random.integers(0, 2, 3)
        pick = np.argmax(np.r_[1.5 + wifi - prices / 80, 0] + random.gumbel(size=4))
        cells = [
            *zip(brands, [f"${own}" for own in prices], np.where(wifi, "Yes", "No"), strict=True)
        ]
        for place, own in enumerate([*cells, ("None of these", "", "")]):
            rows.append((task // 8, task % 8, place + 1, *own, int(place == pick)))
    columns = ["Respondent ID", "Task", "Concept", "Brand", "Price", "Wi-Fi", "Selected"]
    return Upload("export.csv", pd.DataFrame(rows, columns=columns).to_csv(index=False).encode())


@pytest.fixture(scope="module")
def data():
    with collecting_cautions():
        return sda.read_choices(export(), recipe=guess_roles(open_tables(export(), FileOptions())))


@pytest.fixture(scope="module")
def model(data):
    return sda.fit(data, "mnl")


def test_the_opt_out_is_guessed_and_the_sign_becomes_the_unit(data):
    assert (data.roles.none, data.roles.units) == ("4", {"Price": "$"})


def test_an_opt_out_that_is_not_named_is_found():
    roles = {"set_id": ["Respondent ID", "Task"], "item": "Concept", "chosen": "Selected"}
    with collecting_cautions():
        data = sda.read_choices(export(), **roles)
    assert data.is_none.tolist() == (data.table["Concept"].astype(str) == "4").tolist()


def test_products_are_read_as_the_data_spells_them_but_not_in_another_unit(model):
    pasted = "name,Brand,Price,Wi-Fi\nOne,Acme,$99,Yes\nTwo,Bolt,$149,No\n"
    found = read_products(model, Upload("pasted.txt", pasted.encode()))
    assert found[["Price", "Wi-Fi"]].to_numpy().tolist() == [[99, 1], [149, 0]]
    with pytest.raises(sda.SdaError, match="needs a number"):
        read_products(model, Upload("pasted.txt", pasted.replace("$", "€").encode()))


def test_sentences_name_neither_a_place_nor_the_opt_out_by_a_bare_number(model, data):
    draft = sda.WhatIf.start(model, data.sample(1))
    assert "The share of Concept 2 falls" in draft.change("2", {"Price": 400}).summary()
    dear = draft.change("1", {"Price": 900}).change("2", {"Price": 900}).change("3", {"Price": 900})
    assert "led by “none of these”" in dear.keep().summary()


def test_the_market_starts_by_brand_and_a_rule_reaches_every_place(model, data):
    app = visit("market", run=sda.keep(model, data))
    assert next(box for box in app.selectbox if box.label == "Report by").value == "Brand"
    assert "Price of 1" not in said(press(app, "Add the rule"))
    (rule,) = next(iter(app.session_state["market"].values())).scenario.rules
    assert rule.options == ()
