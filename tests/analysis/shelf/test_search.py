"""What a search lists, and what it calls its objective."""

from itertools import combinations

import pytest

import sda_core as sda
from benchmarks.shelf_worlds import TODAY
from sda_core.analysis.shelf import tables
from sda_core.analysis.shelf.costs import Costs
from tests.analysis.shelf.by_hand import predicted

PRICES = [100, 130, 160, 190, 220]
TRIPLETS = {name: {"price": PRICES, "zoom": [6], "acme": [1]} for name in "ABC"}


def three(prices):
    return (
        TODAY.loc[["Pro"] * 3 + ["Rival"]].set_axis([*"ABC", "Rival"]).assign(price=[*prices, 160])
    )


@pytest.mark.parametrize("method", ["exhaustive", "evolution"])
@pytest.mark.parametrize("cost", [50, {"A": 50, "B": 60, "C": 70}])
def test_the_next_best_are_other_products_and_not_the_same_renamed(plain_logit, method, cost):
    found = sda.Shelf(plain_logit, three(PRICES[:3])).best(TRIPLETS, cost=cost, method=method)
    offers = [
        tuple(sorted(found.space.products(each)["price"][:3])) for each in found.ranking.versions
    ]
    assert sorted(offers) == list(combinations(PRICES, 3))
    assert (found.alternatives()["behind"] > 1e-6).all()


def test_the_best_shelf_is_not_told_to_swap_its_names(plain_logit):
    best = (
        sda.Shelf(plain_logit, three(PRICES[:3]))
        .best(TRIPLETS, cost=50)
        .products["price"][:3]
        .tolist()
    )
    for today in (best, best[::-1]):
        assert sda.Shelf(plain_logit, three(today)).best(TRIPLETS, cost=50).changes == []


@pytest.mark.parametrize("cost", [0.0, {"Pro": 0}, Costs({"Pro": 0.0})])
def test_a_search_without_costs_is_for_revenue(plain_logit, cameras, cost):
    found = sda.Shelf(plain_logit, TODAY).best({"Pro": {"price": PRICES}}, cost=cost)
    assert "profit" not in found.shares()
    assert "profit" not in found.summary() + tables.alternatives(found).to_csv()
    assert "profit" not in sda.report(plain_logit, cameras, shelves=[found])
    shares = predicted(plain_logit, [found.products], cameras).loc[0]
    assert found.revenue == pytest.approx(shares["Pro"] * found.products["price"]["Pro"])


def test_a_shelf_of_a_size_that_no_set_had_is_warned_of_under_any_model(plain_logit):
    assert plain_logit.encoding.set_sizes == (4, 4)
    cautions = [sda.Shelf(plain_logit, TODAY.iloc[:size]).cautions() for size in (3, 4, 5)]
    assert [len(each) for each in cautions] == [1, 0, 1]
    assert "sets of 4 options, so for a shelf of 5" in cautions[2][0]
