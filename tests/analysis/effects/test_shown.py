"""Cards, the picture, the report and the verdict all give the model's own estimates."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

import sda_core as sda
from sda_core.analysis.effects.sentences import figure
from sda_core.errors import collecting_cautions
from sda_core.model.held_out import Gain
from tests.commuters import commutes, read
from tests.pages import visit
from tests.terminal import run_sda

AVERSION = {"wide": 2.0, "narrow": 1.0}


@pytest.fixture(scope="module")
def gambles():
    """Each of 60 people accepts or rejects 60 gambles."""
    random, person = np.random.default_rng(0), np.arange(60).repeat(60)
    group = np.array([*AVERSION])[person % 2]
    gain, loss = random.integers(1, 21, (2, len(person)))
    utility = 0.25 * (gain - pd.Series(group).map(AVERSION) * loss)
    accepts = utility + random.logistic(size=len(person)) > 0
    sets = pd.DataFrame({"task": range(len(person)), "person": person, "group": group})
    offers = sets.assign(option="accept", gain=gain, loss=loss, chosen=accepts)
    table = pd.concat([offers, sets.assign(option="reject", chosen=~accepts)], ignore_index=True)
    roles = {"set_id": "task", "item": "option", "chosen": "chosen", "person": "person"}
    framing = {"gain_loss": {"money": ("gain", "loss")}, "condition": "group", "none": "reject"}
    with collecting_cautions():
        data = sda.read_choices(table, attributes=["gain", "loss"], **roles, **framing)
        return sda.Dimensions(sda.fit(data, "sda_personal"), data)


@pytest.fixture(scope="module")
def trips():
    with collecting_cautions():
        data = read(commutes(120), references={"cost": "usual_cost", "time": 30})
        return sda.Dimensions(sda.fit(data, "sda_personal"), data)


def test_gains_and_losses_share_a_card_with_their_loss_aversion_by_condition(gambles):
    cards = gambles.cards()
    (card,) = cards
    assert (card.name, cards[1], cards[2]) == ("Money", card, card)
    assert card.influence.estimate == pytest.approx(1)
    assert [each.attribute for each in card.worths] == ["gain", "loss"]
    row = cards.table().iloc[0]
    for level, truth in AVERSION.items():
        assert row[f"loss_aversion [{level}]"] == pytest.approx(truth, rel=0.2)
    assert all(figure(each) in card.context[0] for each in gambles.model.effects)


def test_a_lone_offers_influence_is_how_far_it_varies_between_sets(gambles):
    loss = np.sqrt(np.mean(np.square([*AVERSION.values()])))
    assert gambles.overview()["influence"][2] == pytest.approx(loss / (1 + loss), abs=0.05)


def test_a_card_gives_every_estimate_and_names_its_reference(trips):
    table, cards = trips.model.context_effects(), trips.cards()
    for name, reference in (("cost", "usual_cost"), ("time", "30")):
        card = next(each for each in cards if cards.attributes[each.dimension] == [name])
        by_measure = table[table["dimension"] == name].set_index("measure")
        for measure in ("loss aversion", "range exponent"):
            columns = [measure.replace(" ", "_") + end for end in ("", "_low", "_high")]
            shown = cards.table().loc[card.dimension, columns].astype(float)
            expected = by_measure.loc[measure, ["estimate", "low", "high"]].astype(float)
            np.testing.assert_array_equal(shown, expected)
        assert card.figures()["loss_aversion_low"] < 2 < card.figures()["loss_aversion_high"]
        assert f"against {reference}:" in card.context[0]


def test_the_picture_draws_each_interval_and_marks_the_established(gambles):
    (dots,) = sda.figures(gambles.model)["context effects"].data
    drawn = np.c_[dots.x, dots.x - dots.error_x.arrayminus, dots.x + dots.error_x.array]
    table = gambles.model.context_effects()
    rows = pd.concat([table, gambles.model.context_differences()])
    np.testing.assert_allclose(drawn, rows[["estimate", "low", "high"]])
    assert [each.endswith(", 1)") for each in dots.marker.color] == rows["established"].tolist()
    assert table["established"].sum() == 1


def test_each_condition_has_its_own_kink_side_by_side(gambles):
    """A gain of 10 adds 2.5 to the log-odds for everyone."""
    curves = gambles.cards()[1].curves["gains and losses"].curves
    for curve, effect in zip(curves, gambles.model.effects[:2], strict=True):
        loss, gain = np.interp([-10, 10], curve.points["x"], curve.points["y"])
        assert gain == pytest.approx(2.5, rel=0.2)
        assert -loss / gain == pytest.approx(AVERSION[effect.condition], rel=0.2)
        assert curve.note.startswith(effect.condition)
        assert curve.is_pale == (effect.condition == "narrow")


def test_a_named_reference_is_marked_where_it_was_named(trips):
    time = next(card for card in trips.cards() if card.name == "Time")
    (curve,) = time.curves["gains and losses"].curves
    assert curve.mark[0] == pytest.approx(30)
    assert (np.sign(curve.points["y"].round(6)) == np.sign((30 - curve.points["x"]).round(6))).all()


def test_the_report_and_the_page_give_the_same_figures(gambles):
    model, data = gambles.model, gambles.data
    html = sda.report(model, data, views=gambles)
    app = visit("dimensions", run=sda.keep(model, data))
    page = " ".join(each.proto.body for each in app.get("html"))
    assert all(figure(each) in html and figure(each) in page for each in model.effects)


def test_the_command_writes_the_same_tables(gambles, tmp_path):
    gambles.model.save(tmp_path / "m.sda")
    tables = {"": gambles.model.context_effects, "--differences": gambles.model.context_differences}
    for flag, table in tables.items():
        run_sda("effects", tmp_path / "m.sda", "--out", tmp_path / "e.csv", *flag.split())
        np.testing.assert_allclose(pd.read_csv(tmp_path / "e.csv")["high"], table()["high"])


def test_the_verdict_sees_no_sign_only_where_no_interval_excludes_no_effect(trips):
    found = sda.verdict(trips.data, model=trips.model)
    flat = Gain(0.0, -0.001, 0.001)
    steps = dict.fromkeys(found.steps, flat)
    quiet = replace(found, kept=(), shift=None, sets=5_000, menus=99, context=flat, steps=steps)
    effect = next(each for each in found.estimates if each.measure == "loss aversion")
    unclear, clear = (
        replace(quiet, estimates=(replace(effect, interval=ends, established=False),))
        for ends in ((1.1, 0.8, 1.5), (1.3, 1.1, 1.5))
    )
    assert (unclear.conclusion, clear.conclusion) == ("no sign", "not established")
    assert "1.30 (1.10 to 1.50)" in clear.summary()
    assert f"about {clear.most_points} points" in clear.headline()
    assert replace(quiet, kept=("named references",)).mechanism == "named references"


def test_a_rung_is_blank_only_if_its_own_mechanism_was_not_tested(trips):
    """Every amount has a named reference, so weights are tested and the set's references not."""
    found = sda.verdict(trips.data, model=trips.model)
    assert found.table().loc["Reference points"].isna().all()
    assert found.steps.get("weights") == trips.model.record.ladder.steps.get("weights")


def test_the_methods_follow_the_models_record(trips):
    model = trips.model
    solver = replace(model.settings.solver, draws=77)
    changed = {"seed": 4242, "release": "9.8.7", "settings": replace(model.settings, solver=solver)}
    said = sda.methods(replace(model, record=replace(model.record, **changed)))
    assert all(number in said for number in ("77 importance", "4242", "9.8.7", "120 people"))
    assert model.record.release in sda.methods(model)
