"""A shelf's shares, and what follows from them."""

import copy

import numpy as np
import pandas as pd
import pytest
import torch
from scipy.special import softmax
from torch.nn.utils import parameters_to_vector, vector_to_parameters

import sda_core as sda
from benchmarks.shelf_worlds import TODAY, cost, survey
from sda_core.analysis.shelf.costs import Costs
from sda_core.analysis.shelf.products import products_in, read_products
from sda_core.analysis.shelf.totals import totals
from sda_core.choices.sources.tables import Upload
from tests.analysis.shelf.by_hand import predicted
from tests.marks import EVERY_MODEL, expects
from tests.worlds import read_trips, trips


@pytest.mark.parametrize("name", EVERY_MODEL)
@expects("There are no intervals", "learned little", "stopped before")
def test_every_model_gives_the_mean_of_its_predictions(name, fitted, trains):
    model, data = fitted(name), read_trips(trips())
    shares = sda.Shelf(model, trains, choosers=data).shares()
    assert shares.columns.tolist() == ["share", "low", "high"]
    expected = predicted(model, [trains], data).loc[0, trains.index]
    assert shares["share"].to_numpy() == pytest.approx(expected.to_numpy())


def test_known_people_choose_by_their_own_tastes_and_none_comes_last(personal, cameras):
    some = cameras.select(cameras.person_of_set < 40)
    knowing = personal.given(cameras.select(cameras.person_of_set < 20))
    shares = sda.Shelf(knowing, TODAY, some).shares()
    assert shares.index.tolist() == [*TODAY.index, "none"]
    expected = predicted(knowing, [TODAY], some).loc[0, shares.index]
    assert shares["share"].to_numpy() == pytest.approx(expected.to_numpy())
    assert not np.allclose(shares["share"], sda.Shelf(personal, TODAY, some).shares()["share"])
    assert ((shares["low"] < shares["share"]) & (shares["share"] < shares["high"])).all()


@expects("identical attributes")
def test_a_logits_interval_is_that_of_the_delta_method(trains):
    data = read_trips(trips(), attributes=["price"])
    model = sda.fit(data, "mnl")
    slope, error = model.coefficients().loc["price", ["estimate", "clustered_error"]]
    shares = sda.Shelf(model, trains.iloc[:2]).shares().loc["Fast"]
    odds = np.log(shares / (1 - shares))
    assert odds["share"] == pytest.approx(30 * slope)
    assert odds["high"] - odds["share"] == pytest.approx(1.985 * 30 * error, rel=0.02)


def test_an_attribute_may_interact_with_the_chooser(trains):
    data = read_trips(trips(), interactions=[("price", "age")])
    model = sda.fit(data, "mnl")
    expected = predicted(model, [trains], data).loc[0, trains.index].to_numpy()
    assert sda.Shelf(model, trains, data).shares()["share"].to_numpy() == pytest.approx(expected)


@expects("identical attributes")
def test_a_person_counts_once_or_by_their_weight(personal, cameras):
    table = cameras.table[cameras.table["person"] < 2]
    table = table[(table["person"] == 0) | (table["task"] == 10)].assign(
        n=lambda own: 1 + 2 * own["person"]
    )
    roles = {"set_id": "task", "item": "option", "person": "person", "none": "none"}
    data = sda.read_choices(table, **roles, frequency="n", attributes=cameras.roles.features)
    alone = [
        sda.Shelf(personal, TODAY, table[table["person"] == own]).shares()["share"]
        for own in (0, 1)
    ]
    both = sda.Shelf(personal, TODAY, data).shares()["share"]
    assert both.to_numpy() == pytest.approx((alone[0] + 3 * alone[1]).to_numpy() / 4)


def test_no_product_gains_from_its_place_in_the_table(trains):
    table = trips(600)
    table["slot"] = table.groupby("trip").cumcount()
    table["chosen"] = table["chosen"].where(table["person"] % 2 == 0, 1 * (table["slot"] == 0))
    data = read_trips(table, position="slot")
    model = sda.fit(data, "mnl")
    forwards, backwards = (sda.Shelf(model, own, data).shares() for own in (trains, trains[::-1]))
    pd.testing.assert_frame_equal(forwards, backwards[::-1])


def test_a_product_that_has_no_constant_takes_their_average(cameras):
    model = sda.fit(cameras, "mnl", constants=True)
    shelf = sda.Shelf(model, TODAY.iloc[[0, 0, 0]].set_axis(["b", "c", "New"]), cameras)
    logs, constants = np.log(shelf.shares()["share"]), model.coefficients()["estimate"]
    constants = constants.reindex([f"option = {own}" for own in "abcd"], fill_value=0).to_numpy()
    assert logs["b"] - logs["c"] == pytest.approx(constants[1] - constants[2])
    assert logs["b"] - logs["New"] == pytest.approx(constants[1] - constants.mean())
    assert "None was given for New" in shelf.cautions()[0]


def test_revenue_and_profit_are_shares_times_prices_and_margins(logit, cameras):
    shelf = sda.Shelf(logit, TODAY, cameras)
    table = shelf.shares("price", Costs({"Basic": 40, "Pro": 50}, {"zoom": 5}))
    assert table["revenue"]["Rival"] == pytest.approx(160 * table["share"]["Rival"])
    assert table["profit_high"]["Pro"] == pytest.approx((190 - 50 - 30) * table["high"]["Pro"])
    assert table["profit"].dropna().index.tolist() == ["Basic", "Pro"]


def test_under_a_logit_a_product_takes_from_the_others_in_proportion(logit, cameras):
    sources = sda.Shelf(logit, TODAY, cameras).sources("Pro")
    assert sources["part"].to_numpy() == pytest.approx(sources["without"].to_numpy())
    assert (sources["lost_low"] > 0).all()


def test_a_price_curve_follows_the_logits_slope(logit, cameras):
    shelf, slope = sda.Shelf(logit, TODAY, cameras), logit.coefficients()["estimate"]["price"]
    curve = shelf.price_curve("Pro", "price", [190, 220, 400], cost)
    now = shelf.shares()["share"]["Pro"]
    dearer = softmax([np.log(now) + 30 * slope, np.log(1 - now)])[0]
    assert curve["share"].to_numpy()[:2] == pytest.approx([now, dearer])
    assert curve["profit"][220] == pytest.approx(dearer * (220 - 40 - 1.2 * 36))
    assert curve["beyond"].tolist() == [False, False, True]
    assert shelf.price_curve("Pro", "price").index[[0, -1]].tolist() == [100, 250]


def test_segments_add_up_and_the_young_mind_prices_more(personal, cameras):
    shelf = sda.Shelf(personal, TODAY, cameras)
    bands = shelf.shares_by("age")["share"].unstack(sort=False)
    assert bands.mean().to_numpy() == pytest.approx(shelf.shares()["share"].to_numpy(), abs=0.005)
    assert bands["Premium rival"].iloc[0] < bands["Premium rival"].iloc[-1]


def test_shelves_are_compared_by_name(logit, cameras):
    today = sda.Shelf(logit, TODAY, cameras, name="Today")
    table = today.compare(today.with_products(TODAY.drop("Pro"), "Lean"))
    assert table["share"]["Lean", "Basic"] > table["share"]["Today", "Basic"]
    with pytest.raises(sda.SdaError, match="a name of its own"):
        today.compare(today)


def test_a_gain_between_shelves_is_surer_than_either_shelfs_profit(logit, cameras):
    today, costs = sda.Shelf(logit, TODAY, cameras), Costs({"Basic": 60, "Pro": 90})
    dearer = today.with_products(TODAY.assign(price=TODAY["price"] + [5, 5, 0, 0, 0]))
    table = totals({"Today": (today, costs), "Dearer": (dearer, costs)}, "price")
    profits = [own.shares("price", costs)["profit"].sum() for own in (today, dearer)]
    assert table["profit"].tolist() == pytest.approx(profits)
    assert table["gain"].tolist() == pytest.approx([0, profits[1] - profits[0]])
    row = table.loc["Dearer"]
    assert 0 < row["gain_high"] - row["gain"] < (row["profit_high"] - row["profit"]) / 3


def test_products_come_from_a_pasted_table_or_a_set(logit, cameras):
    pasted = Upload("pasted.csv", b"Name\tPrice\tzoom\tacme\nOne\t120\t4\t1\nTwo\t150\t6\t0\n")
    assert read_products(logit, pasted)["price"].to_dict() == {"One": 120, "Two": 150}
    taken = products_in(logit, cameras.select(np.arange(len(cameras)) == 0))
    assert taken.index.tolist() == [f"Product {letter}" for letter in "abcd"]
    assert taken["zoom"].tolist() == cameras.table["zoom"][:4].tolist()


def test_a_shelf_says_what_the_model_cannot_know(logit, cameras):
    odd = TODAY.assign(price=[130, 900, 160, 220, 160], zoom=[4, 6, 6, 10, 6])
    beyond, _, twins = sda.Shelf(logit, odd, cameras).cautions()
    assert beyond == 'The model only saw "price" from 100 to 250, so it guesses for Pro.'
    assert twins.startswith("Rival and Cheap rival are identical")
    assert sda.Shelf(logit, TODAY.iloc[:4], cameras).cautions() == []


def test_blank_intervals_come_with_a_reason(fitted, trains):
    shelf = sda.Shelf(fitted("lam"), trains, read_trips(trips()))
    with pytest.warns(sda.DataWarning, match="takes refits"):
        assert shelf.shares()["low"].isna().all()


@pytest.mark.parametrize(
    ("spoil", "message"),
    [
        (lambda own: own.drop(columns="price"), 'no column for "price"'),
        (lambda own: own.assign(operator="rde"), 'Slow: There is no level of "operator" called'),
        (lambda own: own.assign(price="cheap"), 'needs a number, not "cheap"'),
        (lambda own: own.assign(price=np.nan), "cannot be blank"),
        (lambda own: own.set_axis(["A", "A ", "B"]), 'Two products are called "A"'),
        (lambda own: own.set_axis(["A", None, "B"]), "Give every product a name"),
        (lambda own: own.iloc[:0], "1 to 100 products"),
        (lambda own: own.to_dict(), "is a DataFrame"),
    ],
)
def test_a_bad_table_is_refused(fitted, trains, spoil, message):
    with pytest.raises(sda.SdaError, match=message):
        sda.Shelf(fitted("mnl"), spoil(trains), read_trips(trips()))


@pytest.mark.slow
def test_segments_of_people_buy_what_their_tastes_say():
    """Half love the brand, and half dislike it."""
    random, shape = np.random.default_rng(0), (1_500, 3)
    price, acme = random.uniform(1, 3, shape), 1.0 * random.integers(2, size=shape)
    liking = np.where(np.arange(len(price)) < len(price) / 2, 2.5, -2.5)[:, None]
    data = survey({"price": price, "acme": acme}, liking * acme - price, people=150, seed=0)
    model = sda.fit(data, "sda_personal")
    shelf = sda.Shelf(model, pd.DataFrame({"price": 2, "acme": [1, 0]}, ["Acme", "Other"]), data)
    acme_shares = shelf.shares_by(sda.People(model, data)).xs("Acme", level="product")
    assert sorted(acme_shares["share"]) == pytest.approx([0.076, 0.924], abs=0.05)
    assert (acme_shares["high"] - acme_shares["low"]).between(0.01, 0.2).all()


def test_a_personal_models_interval_is_that_of_the_delta_method():
    """Electricity's price curve is poorly pinned down between 0 and 7, where whole steps stray."""
    model = sda.load_pretrained("electricity", "sda_personal")
    data = sda.load_example("electricity")
    one_set = data.select(np.arange(len(data)) == 5)
    start, slopes = parameters_to_vector(model.scorer.parameters()), []
    for nudge in 1e-6 * torch.eye(len(start), dtype=start.dtype):
        moved = copy.deepcopy(model)
        vector_to_parameters(start + nudge, moved.scorer.parameters())
        slopes.append(np.exp(moved.log_probability(one_set)[-1]))
    gradient = (np.array(slopes) - np.exp(model.log_probability(one_set)[-1])) / 1e-6
    margin = 1.96 * np.sqrt(gradient @ model.covariance.numpy() @ gradient)
    shelf = sda.Shelf(model, products_in(model, one_set)).shares().iloc[-1]
    edit = sda.WhatIf.start(model, one_set).bands().iloc[-1]
    assert (shelf["high"] - shelf["low"]) / 2 == pytest.approx(margin, rel=0.35)
    assert edit["after_high"] - edit["after"] == pytest.approx(margin, rel=0.35)
