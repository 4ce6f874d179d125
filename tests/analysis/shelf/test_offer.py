"""A shelf's intervals, and what a change to one product is worth."""

import numpy as np
import pytest

import sda_core as sda
from benchmarks.shelf_worlds import TODAY
from sda_core.analysis.inference.population import Population
from sda_core.analysis.inference.shares import shares
from sda_core.analysis.shelf.products import products_in
from tests.analysis.shelf.by_hand import predicted


def test_scoring_like_choosers_once_gives_the_interval_of_scoring_every_set(personal, cameras):
    everyone = Population.of(personal, cameras).each_person_once()
    menus = everyone.offered(TODAY.reindex([*TODAY.index, "none"]).assign(option="a"))
    slow = everyone.mean(lambda model, menus: shares(model, menus).view(len(menus), -1), menus)
    quick = sda.Shelf(personal, TODAY, cameras).figure
    assert quick.value == pytest.approx(slow.value)
    assert quick.margin() == pytest.approx(slow.margin(), rel=0.05)


def test_under_a_logit_a_worth_is_the_ratio_of_coefficients(plain_logit, cameras):
    slope = plain_logit.coefficients()["estimate"]
    for choosers in (None, cameras):
        shelf = sda.Shelf(plain_logit, TODAY, choosers)
        worth = shelf.willingness_to_pay("Pro", "zoom", 2)
        assert worth.estimate == pytest.approx(-2 * slope["zoom"] / slope["price"], rel=1e-4)
        assert worth.low < worth.estimate < worth.high
        losing = shelf.willingness_to_pay("Pro", "acme").estimate
        assert losing == pytest.approx(slope["acme"] / slope["price"], rel=1e-4)


def test_among_people_who_differ_the_change_and_its_worth_leave_the_share_alone(personal, cameras):
    knowing = personal.given(cameras)
    worth = sda.Shelf(knowing, TODAY, cameras).willingness_to_pay("Basic", "zoom", 2)
    changed = TODAY.astype(float)
    changed.loc["Basic", ["zoom", "price"]] += [2, worth.estimate]
    before, after = predicted(knowing, [TODAY, changed], cameras)["Basic"]
    assert worth.estimate > 5
    assert after == pytest.approx(before, abs=2e-4)


def test_a_shelfs_own_sameness_fixes_no_attribute_but_the_datas_does():
    data, model = sda.load_example("swissmetro"), sda.load_pretrained("swissmetro", "sda_personal")
    data = data.select(data.person_of_set < 60)
    products = products_in(model, data.select(np.arange(len(data)) == 3))
    shelf = sda.Shelf(model, products, data)
    worth = shelf.willingness_to_pay("train", "time", -10, "cost")
    changed = products.copy()
    changed.loc["train", ["time", "cost"]] += [-10, worth.estimate]
    after = shelf.with_products(changed).shares()["share"]["train"]
    assert after == pytest.approx(shelf.shares()["share"]["train"], abs=2e-4)
    with pytest.raises(sda.SdaError, match="for no option"):
        shelf.willingness_to_pay("car", "headway", 10, "cost")
