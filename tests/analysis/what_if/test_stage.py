"""The stage against calculations on paper, and observed shares against counts."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from scipy.stats import binomtest

import sda_core as sda
from sda_core.charts.stage import stage_figure
from sda_core.errors import collecting_cautions
from sda_core.teaching.shop import hand_set_model
from tests.commuters import FRAMINGS, commutes, read

SHELF = pd.DataFrame(
    {"visit": 1, "option": [*"ABC"], "price": [300, 200, 370], "quality": [4, 3, 4.4]}
)
ROLES = {"set_id": "task", "item": "option", "chosen": "chosen", "person": "person"}


def test_the_hand_set_shoppers_reference_is_the_mean_and_its_options_lie_on_the_curve():
    stage = sda.WhatIf.start(hand_set_model(), SHELF).stage()
    assert stage.references["price"] == pytest.approx((290, -1))
    assert stage.references["quality"] == pytest.approx((3.8, 1))
    curve = stage.curves["Cheapness"]
    np.testing.assert_allclose(curve.across, [-0.1, 0.9, -0.8])
    for gaps, felt in ((curve.across, curve.up), (curve.relative, curve.felt)):
        np.testing.assert_allclose(felt, np.tanh(gaps) * np.where(gaps < 0, 2.25, 1), atol=1e-9)


def test_a_negative_weight_swaps_gains_with_losses():
    model = hand_set_model()
    model.scorer.state_dict()["weight.total"].neg_()
    stage = sda.WhatIf.start(model, SHELF).stage()
    assert [place.better for place in stage.references.values()] == [1, -1]
    np.testing.assert_allclose(stage.curves["Cheapness"].across, [0.1, -0.9, 0.8])


@pytest.mark.parametrize("kind", ["sda_personal", "sda_anchored"])
def test_a_trained_model_finds_the_shoppers_reference(kind, pretrained):
    places = sda.WhatIf.start(pretrained("shop", kind), SHELF).stage().references
    assert places["price"].amount == pytest.approx(290, abs=15)
    assert places["quality"].amount == pytest.approx(3.8, abs=0.15)


def test_a_named_reference_is_drawn_where_it_is_and_not_at_all_when_it_is_blank():
    table = commutes(people=200)
    table.loc[table["person"] == 199, "usual_cost"] = np.nan
    with collecting_cautions():
        data = read(table, **FRAMINGS["columns"])
        edit = sda.WhatIf.start(sda.fit(data), data.select(np.arange(len(data)) == 0))
    places = edit.change("north", {"usual_cost": 11}).stage().references
    assert places["cost"] == pytest.approx((11, -1))
    assert places["time"] == pytest.approx((30, -1))
    assert [*edit.change("north", {"usual_cost": ""}).stage().references] == ["time"]


def test_a_gamble_stands_on_both_sides_of_its_groups_curve():
    random, person = np.random.default_rng(0), np.arange(40).repeat(60)
    aversion, (gain, loss) = 1 + person % 2, random.integers(1, 21, (2, len(person)))
    accepts = 0.25 * (gain - aversion * loss) + random.logistic(size=len(person)) > 0
    sets = pd.DataFrame({"task": range(len(person)), "person": person})
    sets["group"] = np.where(aversion == 2, "wide", "narrow")
    offers = sets.assign(option="accept", gain=gain, loss=loss, chosen=accepts)
    table = pd.concat([offers, sets.assign(option="reject", chosen=~accepts)], ignore_index=True)
    framing = {"gain_loss": {"money": ("gain", "loss")}, "condition": "group", "none": "reject"}
    with collecting_cautions():
        data = sda.read_choices(table, attributes=["gain", "loss"], **ROLES, **framing)
        start = sda.WhatIf.start(sda.fit(data), table[table["task"] == 0])
    for group, planted in (("narrow", 1), ("wide", 2)):
        edit = start.change("accept", {"gain": 12, "loss": 12, "group": group})
        curve = edit.stage().curves["money"]
        assert curve.across.tolist() == [12, -12]
        assert -curve.up[1] / curve.up[0] == pytest.approx(planted, rel=0.25)
        np.testing.assert_allclose(np.interp(curve.across, *curve[:2]), curve.up, atol=0.02)
        same = offers.query("gain == 12 and loss == 12 and group == @group")
        assert edit.observed(data).shares["observed"]["accept"] == pytest.approx(
            same["chosen"].mean()
        )


@pytest.mark.parametrize("kind", ["sda_personal", "sda_anchored"])
def test_its_table_and_its_figure_have_the_predicted_shares(kind, pretrained, swissmetro):
    model, trip = pretrained("swissmetro", kind), swissmetro.table.query("trip == 4")
    stage, predicted = sda.WhatIf.start(model, trip).stage(), model.predict(trip)["probability"]
    odds = np.exp(stage.table()["contribution"].groupby("option", sort=False).sum())
    np.testing.assert_allclose(odds / odds.sum(), predicted)
    traces = {trace.name: trace for trace in stage_figure(stage).data}
    np.testing.assert_allclose(traces["shares"].x, predicted)
    np.testing.assert_allclose(traces["options"].x, trip["cost"])


@pytest.mark.parametrize("axes", [("price", "price"), ("price",), ("price", "colour")])
def test_a_plane_needs_two_of_the_models_amounts(axes):
    with pytest.raises(sda.SdaError, match="numeric attribute"):
        sda.WhatIf.start(hand_set_model(), SHELF).stage(axes)


def answers(cheap_picks, people):
    """Two offers in either order, and then another set, whose choices must not be counted."""
    rows = []
    for task, (is_cheap, person) in enumerate(zip(cheap_picks, people, strict=True)):
        offers = [(200, 3, is_cheap), (300, 4, not is_cheap)][:: 1 if task % 2 else -1]
        rows += [(task, person, name, *own) for name, own in zip("AB", offers, strict=True)]
    rows += [(-1, 0, "A", 200, 3, True), (-1, 0, "B", 300, 5, False)]
    columns = ["task", "person", "option", "price", "quality", "chosen"]
    return sda.read_choices(pd.DataFrame(rows, columns=columns), attributes=columns[3:5], **ROLES)


def observed_in(data):
    model = replace(hand_set_model(), roles=data.roles)
    edit = sda.WhatIf.start(model, data.table.query("task == 1"))
    assert edit.change("A", {"price": 201}).observed(data) is None
    assert edit.remove("A").observed(data) is None
    return edit.observed(data)


def test_observed_shares_are_counts_with_the_binomial_interval():
    seen = observed_in(answers(np.arange(40) < 12, range(40)))
    assert seen.choices == 40
    ends = binomtest(12, 40).proportion_ci(method="exact")
    np.testing.assert_allclose(seen.shares.loc["A"], [0.3, *ends], atol=0.003)


def test_people_who_repeat_themselves_count_about_once():
    seen = observed_in(answers((np.arange(40) < 12).repeat(5), np.arange(40).repeat(5)))
    assert seen.choices == 200
    ends = binomtest(12, 40).proportion_ci(method="exact")
    np.testing.assert_allclose(seen.shares.loc["A"], [0.3, *ends], atol=0.003)


def test_twins_share_what_either_won():
    table = pd.DataFrame({"task": np.arange(20).repeat(3), "option": [*"ABC"] * 20})
    table = table.assign(price=[200, 300, 200] * 20, person=table["task"])
    table["chosen"] = table["option"] == np.where(table["task"] < 4, "B", "A")
    with collecting_cautions():
        data = sda.read_choices(table, attributes=["price"], **ROLES)
        seen = sda.WhatIf.start(sda.fit(data, "mnl", constants=False), table.head(3)).observed(data)
    np.testing.assert_allclose(seen.shares["observed"], [0.4, 0.2, 0.4])
