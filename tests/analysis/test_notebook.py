"""Results print in words, and their figures draw the numbers in their tables."""

import numpy as np
import pytest

import sda_core as sda
from tests.marks import EVERY_MODEL
from tests.worlds import read_trips, trips

DATA = read_trips(trips())


@pytest.mark.parametrize("name", EVERY_MODEL)
def test_every_model_prints_and_has_figures_for_the_parts_it_has(name, fitted):
    model = fitted(name)
    views = sda.Dimensions(model, DATA)
    assert model.spec.formula in model._repr_markdown_()
    assert repr(views).startswith(views.summary())
    drawn = sda.figures(views)
    influence = views.overview()["influence"].sort_values(ascending=False)
    np.testing.assert_allclose(drawn["influence"].data[0].x, influence)
    offers = model.offers
    if not (offers.tests_context or offers.mechanisms):
        assert ("gains and losses" in drawn) == offers.gain_loss_curve
        assert ("weight" in drawn) == (offers.set_weights and offers.values_on_a_line)
    assert len(sda.figures(model)["loss"].data) > 0 or not model.record.history


def test_edits_and_scenarios_are_drawn_in_points(fitted):
    model = fitted("sda_anchored")
    edit = sda.WhatIf.start(model, DATA.table.query("trip == 't000'")).change(
        "option 1", {"price": 9}
    )
    market = sda.Market(model, DATA)
    outcome = market.simulate(
        sda.Scenario("", (sda.Change("price", "percent", 10, ("option 1",)),))
    )
    for result in (edit, outcome):
        bars = sda.figures(result)["change"].data[0]
        np.testing.assert_allclose(bars.x, 100 * result.shares()["change"], atol=1e-9)
    causes = sda.figures(edit)["causes for option 1"].data[0].x
    assert sum(causes) == pytest.approx(100 * edit.shares()["change"]["option 1"])
    decoy = edit.decoy_map("option 1", "option 2", "price", "minutes")
    drawn = sda.figures(decoy)["map"].data[0].z
    np.testing.assert_allclose(drawn[~decoy.beyond], 100 * decoy.change[~decoy.beyond])
    assert not drawn[decoy.beyond].any()
    assert [
        repr(result) for result in (edit, outcome, decoy, market) if " at 0x" in repr(result)
    ] == []


@pytest.mark.slow
def test_a_shelf_and_its_people_are_drawn():
    data = sda.load_example("electricity").sample(400)
    model = sda.load_pretrained("electricity", "sda_personal")
    shelf = sda.Shelf(model, data.table.head(3).set_index("offer")[list(data.roles.features)])
    bars = sda.figures(shelf)["shares"].data[0]
    np.testing.assert_allclose(bars.x, 100 * shelf.shares()["share"])
    assert list(sda.figures(sda.People(model, data))) == ["spread"]
    assert "worth of fixed price" in {
        name for n in range(1, 7) for name in sda.figures(sda.Dimensions(model, data), dimension=n)
    }


def test_what_has_no_figures_is_named():
    with pytest.raises(sda.SdaError, match="ChoiceData has no figures"):
        sda.figures(DATA)
