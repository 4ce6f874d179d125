import numpy as np
import pandas as pd
import pytest

import sda_core as sda
from sda_core.analysis.decoy import decoy_map
from sda_core.charts.decoy import decoy_figure
from sda_core.teaching.shop import hand_set_model

PAIR = pd.DataFrame({"option": ["A", "B"], "price": [300, 200], "quality": [4, 3]})


def shop_map(model=None, options=PAIR, x="price", y="quality", **settings):
    settings = {"target": "A", "rival": "B"} | settings
    return decoy_map(model or hand_set_model(), options, x, y, **settings)


@pytest.fixture(scope="module")
def lam(swissmetro):
    return sda.fit(swissmetro.sample(400), "lam")


def test_the_map_passes_through_the_known_decoy_and_finds_the_extreme():
    found = shop_map(steps=13)
    spots = found.to_frame().set_index(["x", "y"])
    assert [*found.xs[[0, -1]], *found.ys[[0, -1]]] == [100, 400, 2, 5]
    assert found.baseline == pytest.approx(0.5)
    assert round(spots.pair_share[325, 3.75], 2) == 0.59
    assert round(spots.pair_share[225, 2.75], 2) == 0.41
    assert found.best.target_share == spots.target_share.max() > found.target_alone


def test_the_best_spot_raises_the_targets_own_share():
    model = hand_set_model()
    found = shop_map(model, x_range=(50, 400))
    best = found.best
    decoy = pd.DataFrame({"option": ["C"], "price": best.x, "quality": best.y})
    shares = model.predict(pd.concat([PAIR, decoy], ignore_index=True).assign(visit=1))[
        "probability"
    ]
    assert (best.target_share, best.decoy_share) == pytest.approx((shares[0], shares[2]))
    assert best.target_share > found.target_alone == pytest.approx(0.5)
    # A cheap and excellent option may lift A against B, but it takes from both.
    stealers = shop_map(model, x_range=(50, 200), y_range=(4.5, 5))
    assert stealers.change.max() > 0.05
    assert stealers.best is None


def test_swapping_target_and_rival_mirrors_the_map():
    mirrored = shop_map(target="B", rival="A", steps=9)
    np.testing.assert_allclose(mirrored.change, -shop_map(steps=9).change, atol=1e-12)


def test_a_logit_has_no_best_spot(shop):
    found = shop_map(sda.fit(shop.sample(300), "mnl"))
    assert np.abs(found.change).max() < 1e-12
    assert found.best is None
    assert found.sentence().startswith("No added option on this map changes")


def test_the_decoy_copies_the_targets_label_and_other_attributes(swissmetro, lam):
    """The label is a feature here, so the check gives the decoy its own id in another column."""
    options = swissmetro.table[swissmetro.set_of_row == 0].reset_index(drop=True)
    target, rival = options["mode"][[2, 0]]
    found = decoy_map(lam, options, "time", "cost", target=target, rival=rival, steps=5)

    decoy = options.iloc[[2]].assign(time=found.xs[1], cost=found.ys[3])
    table = pd.concat([options, decoy], ignore_index=True).assign(id=lambda rows: rows.index)
    added = sda.read_choices(table, set_id="trip", item="id", attributes=lam.roles.features)
    shares = lam.predict(added)["probability"]
    assert found.pair_share[3, 1] == pytest.approx(shares[2] / (shares[2] + shares[0]))
    assert found.decoy_share[3, 1] == pytest.approx(shares.iloc[-1])
    assert abs(found.change[3, 1]) > 1e-6


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"target": "Z"}, 'no option "Z"'),
        ({"rival": "A"}, "both"),
        ({"y": "price"}, "two different attributes"),
        ({"y": "qualty"}, 'Did you mean "quality"'),
        ({"x_range": (5, 5)}, "must rise"),
        ({"steps": 1}, "2 to 201 steps"),
        ({"options": pd.concat([PAIR.assign(visit=1), PAIR.assign(visit=2)])}, "has 2 sets"),
    ],
)
def test_a_mistake_is_named(settings, message):
    with pytest.raises(sda.SdaError, match=message):
        shop_map(**settings)


def test_the_figure_shows_labels_as_text():
    options = PAIR.assign(option=["<b>A</b>", "B"])
    drawn = decoy_figure(shop_map(options=options, target="<b>A</b>", steps=3), {})
    assert [trace.name for trace in drawn.data[1:3]] == ["&lt;b&gt;A&lt;/b&gt;", "B"]
    assert "<b>" not in drawn.data[0].colorbar.title.text
