"""The best price is a product's, and one that the data can speak to."""

import numpy as np
import pytest

import sda_core as sda
from tests.choosers import choose, offers, read
from tests.pages import said, visit


@pytest.fixture(scope="module")
def electricity():
    model = sda.load_pretrained("electricity", "sda_personal")
    return sda.Market(model, sda.load_example("electricity")).sampled(1_500)


@pytest.fixture(scope="module")
def conjoint():
    table = choose(offers(300), names=["Concept 1", "Concept 2", "Concept 3"])
    data = read(table.assign(brand=np.random.default_rng(0).choice(["Acme", "Bolt"], 900)))
    return sda.Market(sda.fit(data, "mnl"), data)


def test_a_price_that_never_applies_is_not_set(electricity):
    with pytest.raises(sda.SdaError, match="beyond the data"):
        electricity.best_price("1", "fixed price", (0, 9), "to", by="time-of-day rates")


def test_prices_in_a_gap_of_the_data_are_beyond_it_and_never_the_best(electricity):
    option = electricity.population.menus.option.iloc[0]
    best = electricity.best_price(option, "fixed price", (1, 11), "to")
    assert best.curve.index[~best.curve["beyond"]].tolist() == [7, 7.5, 8, 8.5, 9]
    assert 7 <= best.setting <= 9


def test_by_a_column_it_prices_that_product_in_every_position(conjoint):
    curve = conjoint.best_price("Acme", "price", (2, 4), "to", by="brand").curve
    table = conjoint.data.table
    is_ours = table["brand"] == "Acme"
    share = conjoint.model.predict(table.assign(price=table["price"].mask(is_ours, 3)))
    expected = 3 * share["probability"][is_ours].sum() / 300
    assert curve["profit"][3] == pytest.approx(expected)


@pytest.mark.slow
def test_the_page_prices_a_conjoints_products(conjoint):
    page = visit("market", run=sda.keep(conjoint.model, conjoint.data), ask="Best price")
    (box,) = [box for box in page.selectbox if box.label == "Price" and "Acme" in box.options]
    assert set(box.options) == {"Acme", "Bolt"}
    assert conjoint.best_price(box.value, "price", by="brand").summary() in said(page)
