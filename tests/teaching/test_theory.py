from itertools import permutations

import numpy as np
import pandas as pd
import pytest
import torch

import sda_core as sda
from sda_core.teaching.shop import shopper_model, simulate_shop
from sda_core.teaching.shopper import Shopper
from sda_core.teaching.theory import regions
from sda_core.teaching.theory.basis import basis_sentence, triple_basis
from sda_core.teaching.theory.bounds import bound
from sda_core.teaching.theory.gap import measure_gap
from tests.marks import expects


@pytest.mark.parametrize("rho", [0.05, 0.5, 1, 2])
def test_the_triple_basis_speaks_on_one_menu_only(rho):
    pair, *others = triple_basis(rho)
    assert (pair.items, pair.winner) == ((0, 1), 0)
    assert pair.margin == pytest.approx(2 ** (1 + rho) - 2)
    assert [menu.items for menu in others] == [(0, 2), (1, 2), (0, 1, 2)]
    assert all(np.ptp(menu.scores) < 1e-12 for menu in others)
    assert others[0].weights[4] == 0


def test_a_plain_sum_has_no_triple_basis():
    menus = triple_basis(0)
    assert all(menu.scores == pytest.approx(5) for menu in menus)
    assert "all four menus tie" in basis_sentence(menus)


def travellers_pick(menu):
    hotels = regions.HOTELS.loc[list(menu)]
    if (hotels.distance > 3).all():
        return hotels.price.idxmin()
    return hotels.distance.idxmin() if (hotels.price > 150).all() else hotels.rating.idxmax()


def test_theorem_1_is_right_where_every_single_score_is_wrong():
    built = regions.construct(2)
    truth = {menu: travellers_pick(menu) for menu in built.menus.index}
    assert len(truth) == 2**6 - 6 - 1
    assert built.menus["aggregator"].to_dict() == truth
    best = max(
        sum(min(menu, key=ranking.index) == pick for menu, pick in truth.items())
        for ranking in permutations("ABCDEF")
    )
    assert built.right("single score") == best < len(truth)


def test_each_module_adds_five_dimensions_and_settles_its_region():
    built = [regions.construct(k) for k in range(3)]
    assert [one.dimensions for one in built] == [1, 6, 11]
    for k, one in enumerate(built):
        wrong = one.menus[one.menus["aggregator"] != one.menus["traveller"]]
        assert set(wrong["region"]) == set(range(k + 1, 3))


def test_a_module_is_silent_outside_its_region():
    built = regions.construct(2)
    outside, inside = built.by_module("ADF"), built.by_module("AD")
    assert np.ptp(outside["exception 1"]) < 1e-12
    assert inside["exception 1"].idxmax() == "D"
    np.testing.assert_allclose(inside.drop(columns="score").sum(axis=1), inside["score"])


def test_the_bounds_match_a_worked_case():
    # sqrt(2 ln 16 / 200) = 0.166511 and sqrt(ln 20 / 200) = 0.122387
    assert bound("sdw", 200, 8, lipschitz=0.5) == pytest.approx(0.455409, abs=1e-6)
    assert bound("sdr", 200, 8, lipschitz=0.5) == pytest.approx(1.121453, abs=1e-6)
    with pytest.raises(sda.SdaError, match='Choose from "sdw", "sdr"'):
        bound("sda", 200, 8)


@pytest.mark.parametrize("model", ["sdw", "sdr"])
@pytest.mark.slow
def test_the_measured_gap_closes_with_data_and_opens_with_attributes(model):
    few, many, narrow = (measure_gap(model, *size) for size in [(25, 16), (400, 16), (25, 2)])
    assert few.gap > max(many.gap, narrow.gap) + 0.1
    assert many.test < 0.5  # guessing among four gets 0.75 wrong


@pytest.mark.slow
def test_a_measured_gap_ignores_the_shared_generator():
    torch.manual_seed(1)
    first = measure_gap("sdr", 25, 2)
    torch.manual_seed(2)
    assert measure_gap("sdr", 25, 2) == first


@pytest.mark.slow
def test_a_measured_gap_is_capped():
    with pytest.raises(sda.SdaError, match="1 to 1,000 sets"):
        measure_gap("sdw", 10**6, 2)


def test_tversky_recovers_a_planted_power():
    truth = shopper_model(Shopper("zero", 1, 0, "range_power", power=0.7))
    model = sda.fit(simulate_shop(truth, 4_000), "tversky")
    assert float(model.scorer.weight.log_power.exp()) == pytest.approx(0.7, abs=0.15)


@expects("before it had converged")
def test_tversky_gives_each_attribute_a_dimension_unless_told_otherwise(swissmetro, tmp_path):
    data = swissmetro.sample(200)
    model = sda.fit(data, "tversky")
    names = [attribute.name for attribute in model.encoding.attributes]
    dearer = data.table.assign(cost=data.table["cost"] + 10)
    moved = np.abs(model.explain(dearer).value - model.explain(data).value).max(axis=0) > 0
    assert moved.tolist() == [name == "cost" for name in names]

    learned = sda.fit(data, "tversky", dimensions=2)
    learned.save(tmp_path / "two.sda")
    assert learned.dimensions == 2
    pd.testing.assert_frame_equal(
        sda.load(tmp_path / "two.sda").predict(data), learned.predict(data)
    )


@expects("learned little")
def test_sdw_moves_only_weights_with_the_set_and_sdr_only_perception(shop):
    shelf = pd.DataFrame(
        {"visit": 1, "option": list("ABC"), "price": [300, 200, 420], "quality": [4, 3, 2]}
    )
    for name, fixed, moving in [("sdw", "perceived", "weight"), ("sdr", "weight", "perceived")]:
        model = sda.fit(shop.sample(100), name, dimensions=3)
        two, three = model.explain(shelf[:2]), model.explain(shelf)
        np.testing.assert_allclose(getattr(two, fixed), getattr(three, fixed)[:2])
        assert not np.allclose(getattr(two, moving), getattr(three, moving)[:2])
