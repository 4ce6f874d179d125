"""The optimiser, against brute force and against worlds whose truth is known."""

import copy

import numpy as np
import pandas as pd
import pytest

import sda_core as sda
from benchmarks import shelf_worlds as worlds
from benchmarks.shelf_billions import nine_attributes
from benchmarks.shelf_worlds import DECOY, DUEL, TODAY, VARY, Cameras, cost
from sda_core.analysis.shelf.simulator import LineUps, Simulator
from sda_core.errors import StopRequestedError
from tests.analysis.shelf.by_hand import brute_force
from tests.marks import IN_QUICK_TESTS, expects
from tests.worlds import read_trips, trips

SMALL = {
    "Basic": {"price": [100, 160, 220], "zoom": [2, 6]},
    "Pro": {"price": [130, 190, 250], "zoom": [6, 10]},
    "Mini": {"price": [100, 130], "zoom": [2], "acme": [1]},
}


def margin(camera):
    return camera["price"] - cost(camera)


@pytest.fixture(scope="module")
def few(cameras):
    return cameras.select(cameras.person_of_set < 3)


@pytest.fixture
def shelf(logit, few):
    return sda.Shelf(logit, TODAY, few)


@pytest.mark.parametrize("name", sorted(IN_QUICK_TESTS | {"mcfadden", "deep_sets", "sda_ensemble"}))
@expects("There are no intervals", "learned little", "stopped before")
@pytest.mark.slow
def test_under_every_kind_of_model_it_finds_what_brute_force_finds(name, fitted, trains):
    model, data = fitted(name), read_trips(trips()[lambda own: own["person"] < 8])
    vary = {
        "Slow": {"price": [30, 60, 90]},
        "Fast": {"price": [60, 110], "operator": ["red", "blue"]},
    }
    found = sda.Shelf(model, trains, data).best(vary, "price", 25, optional=["Slow"])
    values, _ = brute_force(model, data, trains, vary, lambda own: own["price"] - 25, ["Slow"])
    assert found.profit == pytest.approx(values[0])
    assert (found.is_exhaustive, found.space.size) == (True, 16)
    assert "context" in found.context().summary() or "decoy" in found.context().summary()
    assert "profit per chooser" in found.summary()


@pytest.mark.parametrize(
    ("rules", "per_sale", "allowed"),
    [
        ({}, margin, lambda shelf, shares: True),
        ({"maximise": "revenue"}, lambda own: own["price"], lambda shelf, shares: True),
        ({"maximise": "share"}, lambda own: 1, lambda shelf, shares: True),
        (
            {"price_order": ["Pro", "Rival", "Basic"]},
            margin,
            lambda shelf, shares: shelf["price"]["Pro"] < 160 < shelf["price"]["Basic"],
        ),
        (
            {"forbid": [{"zoom": 6, "acme": 1}]},
            margin,
            lambda shelf, shares: 6 not in shelf["zoom"][["Basic", "Pro"]].tolist(),
        ),
        (
            {"least_share": 0.6},
            margin,
            lambda shelf, shares: shares[["Basic", "Pro", "Mini"]].sum() >= 0.6,
        ),
        ({"least_share": {"Pro": 0.3}}, margin, lambda shelf, shares: shares["Pro"] >= 0.3),
    ],
)
def test_objectives_and_rules_agree_with_brute_force(shelf, few, rules, per_sale, allowed):
    found = shelf.best(SMALL, "price", cost, optional=["Mini"], **{"distinct": False} | rules)
    values, best = brute_force(shelf.model, few, TODAY, SMALL, per_sale, ["Mini"], allowed)
    assert getattr(found, rules.get("maximise", "profit")) == pytest.approx(values[0])
    pd.testing.assert_frame_equal(found.products, best, check_dtype=False, check_names=False)
    behind = found.alternatives()["behind"].to_numpy()
    assert behind == pytest.approx(values[0] - np.array(values[1 : 1 + len(behind)]))
    assert len(behind) == min(5, len(values) - 1)
    if rules.keys() - {"maximise"}:
        assert (
            found.profit
            < shelf.best(SMALL, "price", cost, optional=["Mini"], distinct=False).profit
        )


@pytest.mark.parametrize("least_share", [0, 0.5])
@pytest.mark.slow
def test_a_condensed_crowd_finds_what_everyone_would(personal, cameras, least_share):
    shelf = sda.Shelf(personal.given(cameras), TODAY, cameras)
    vary = {name: {"price": worlds.PRICES, "zoom": [4, 8]} for name in VARY}
    found = shelf.best(vary, "price", cost, least_share=least_share, distinct=False)
    assert 0 < found.ranking.rechecked < 144
    every = found.space.candidates(np.indices((12, 12)).reshape(2, -1).T)
    shares = Simulator(shelf.model, shelf.choosers).shares(every.line_ups)
    values = every.values(shares)[shares[:, :2].sum(axis=1) >= least_share]
    assert found.profit == pytest.approx(values.max())


def test_a_line_up_that_is_no_better_is_not_recommended(logit, few):
    numbered = sda.Shelf(logit, TODAY.reset_index(drop=True), few)
    found = numbered.best({0: {"zoom": [2]}}, cost={0: 50}, optional=[0])
    assert found.gain.high < 0
    assert found.summary().startswith("Nothing that you allowed is clearly better")
    assert "Recommended" not in sda.report(logit, few, shelves=[found])


def test_twins_are_named_or_kept_out(shelf):
    twins = shelf.best(VARY, "price", cost, distinct=False)
    assert "Basic and Pro are identical" in " ".join(twins.cautions())
    distinct = shelf.best(VARY, "price", cost).products
    assert not distinct.duplicated().any()


@pytest.mark.slow
@expects("combine attributes")
def test_among_a_billion_line_ups_it_comes_within_one_percent():
    shelf, question, optimum = nine_attributes(0)
    found = shelf.best(**question)
    assert "There are 1,000,000,000 line-ups, too many to try" in found.how_found()
    assert 0.99 * optimum <= found.profit <= optimum * (1 + 1e-9)


def test_evolution_keeps_the_rules_and_may_leave_a_product_off(shelf):
    question = {"optional": ["Mini"], "price_order": ["Basic", "Pro"], "least_share": {"Pro": 0.2}}
    costs = {"Basic": 60, "Pro": 90, "Mini": 125}
    evolved = shelf.best(SMALL, "price", costs, **question, method="evolution")
    assert not evolved.is_exhaustive
    assert "Mini" not in evolved.products.index
    assert evolved.profit == pytest.approx(shelf.best(SMALL, "price", costs, **question).profit)


@pytest.mark.slow
def test_it_earns_nearly_the_true_best_and_its_interval_holds_the_true_gain(personal, cameras):
    world, found = Cameras(0), sda.Shelf(personal, TODAY, cameras).best(VARY, "price", cost)
    profit = world.true_profit()
    assert profit(found.products) >= 0.97 * world.true_best()
    assert found.gain.low < profit(found.products) - profit(TODAY) < found.gain.high
    assert "draws of tastes that the search did not use" in found.how_found()


@pytest.mark.slow
def test_a_gain_that_is_only_luck_is_taken_off():
    """Colour does nothing, so the best of twelve colours gains nothing in truth."""
    raw, corrected = [], []
    for seed in range(6):
        random = np.random.default_rng(seed)
        price, colour = random.uniform(1, 3, (600, 3)), 1.0 * random.integers(12, size=(600, 3))
        table = worlds.survey({"price": price, "colour": colour}, -price, 600, seed).table
        roles = {"set_id": "task", "item": "option", "chosen": "chosen", "categories": ["colour"]}
        model = sda.fit(sda.read_choices(table, **roles, attributes=["price", "colour"]), "mnl")
        today = pd.DataFrame({"price": 2, "colour": [0, 1]}, ["Ours", "Rival"])
        found = sda.Shelf(model, today).best({"Ours": {"colour": range(12)}}, maximise="share")
        raw.append(found.gain.value + found.optimism)
        corrected.append(found.gain.value)
    assert abs(np.mean(corrected)) < 0.7 * np.mean(raw)


@pytest.mark.slow
def test_it_adds_a_decoy_only_in_the_world_where_one_pays():
    models = {bonus: sda.fit(worlds.duel_answers(bonus), "sda_personal") for bonus in (1, 0)}
    paying, plain = (sda.Shelf(models[bonus], DUEL).best(**DECOY) for bonus in (1, 0))
    truth = worlds.duel_profit(paying.products, 1) - worlds.duel_profit(DUEL, 1)
    assert "Decoy" in paying.products.index
    assert 0 < paying.gain.low < truth < paying.gain.high
    assert worlds.duel_profit(paying.products, 0) < worlds.duel_profit(DUEL, 0)
    context = paying.context()
    assert context.products.index.tolist() == ["Ours", "Rival"]
    assert context.worth.low < truth < context.worth.high
    assert [(own.name, own.helps) for own in context.decoys] == [("Decoy", "Ours")]
    assert "Decoy earns its place only by making Ours look better" in context.summary()

    assert plain.changes == []
    assert "a decoy has no support in this data" in plain.context().summary()


@pytest.mark.parametrize("name", ["sda_anchored", "lam", "deep_sets", "sda_ensemble"])
@expects("learned little", "stopped before")
def test_without_context_no_product_moves_the_odds_between_two_others(name, fitted, trains):
    data = read_trips(trips())
    shelf = sda.Shelf(fitted(name), trains, data.select(data.person_of_set == 0))
    line_ups = LineUps(shelf.products, np.array([[0, 1, 2], [0, -1, 2]]))
    real = Simulator(shelf.model, shelf.choosers).shares(line_ups)
    fixed = Simulator(shelf.model, shelf.choosers, fixed=shelf.products).shares(line_ups)
    assert fixed[0] == pytest.approx(real[0])
    assert fixed[1, 0] / fixed[1, 2] == pytest.approx(real[0, 0] / real[0, 2])
    assert real[1, 0] / real[1, 2] != pytest.approx(real[0, 0] / real[0, 2])


@pytest.mark.slow
def test_it_warns_of_a_price_that_only_random_answers_would_pay(personal, cameras):
    careless = copy.deepcopy(personal)
    careless.scorer.guessers.fill_(0.2)
    shelf = sda.Shelf(careless, TODAY, cameras)
    found = shelf.best({"Basic": {"price": [130, 5_000]}, "Pro": {}}, extrapolate=True)
    assert found.products["price"]["Basic"] == 5_000
    assert found.bought_by_chance == ["Basic"]
    assert found.cautions()


def test_it_stays_within_the_data_unless_told_otherwise(shelf):
    vary = {"Pro": {"zoom": [6, 10, 40]}}
    with pytest.warns(sda.DataWarning, match='only saw "zoom" from 2 to 10, so Pro cannot have 40'):
        assert shelf.best(vary).products["zoom"]["Pro"] == 10
    beyond = shelf.best(vary, extrapolate=True)
    assert beyond.products["zoom"]["Pro"] == 40
    assert "so it guesses for Pro" in beyond.cautions()[0]


def test_it_keeps_to_combinations_that_the_data_has():
    random = np.random.default_rng(0)
    quality = random.uniform(1, 5, (800, 3))
    price = 20 * quality + random.normal(0, 5, quality.shape)
    data = worlds.survey({"price": price, "quality": quality}, quality - 0.05 * price, 800, 0)
    today = pd.DataFrame({"price": [40, 60], "quality": [2, 3]}, ["Ours", "Rival"])
    with pytest.warns(sda.DataWarning, match="combine attributes .*1 of 3"):
        found = sda.Shelf(sda.fit(data, "mnl"), today).best({"Ours": {"quality": [2, 2.3, 4.5]}})
    assert found.products["quality"]["Ours"] == 2.3


@pytest.mark.parametrize("method", ["exhaustive", "evolution"])
def test_it_reports_progress_and_can_be_stopped(shelf, method):
    seen = []
    shelf.best(SMALL, method=method, on_progress=seen.append)
    assert seen == sorted(seen)
    assert (seen[0], seen[-1]) == (0, 1)

    def stop(done):
        if done > 0:
            raise StopRequestedError

    with pytest.raises(StopRequestedError):
        shelf.best(SMALL, method=method, on_progress=stop)


HUGE = {
    name: {"price": np.linspace(100, 250, 999), "zoom": np.linspace(2, 10, 99)} for name in VARY
}


@pytest.mark.parametrize(
    ("question", "message"),
    [
        ({"least_share": 0.99}, "No line-up keeps every rule. The nearest falls .* points short"),
        ({"least_share": 0.99, "method": "evolution"}, "The search found no line-up"),
        (
            {"price_order": ["Pro", "Basic", "Pro"]},
            "Of 72 line-ups tried, 72 break the price order",
        ),
        ({"forbid": [{"acme": 1}]}, "72 have a forbidden combination"),
        ({"forbid": [{"colour": 1}]}, 'no attribute "colour"'),
        ({"least_share": 30}, "between 0 and 1"),
        ({"optional": ["Rival"]}, 'no product of your own called "Rival"'),
        ({"maximise": "profits"}, 'Did you mean "profit"'),
        ({"price": "prize"}, 'Did you mean "price"'),
        ({"cost": {"Basik": 3}}, 'Did you mean "Basic"'),
        ({"cost": lambda own: own["zom"], "method": "evolution"}, 'Did you mean "zoom"'),
        ({"cost": lambda own: None}, "must be a number"),
        ({"vary": {}}, "Name 1 to 20 products"),
        ({"vary": {"Prro": {"price": [100]}}}, 'Did you mean "Pro".* give its "zoom", "acme" too'),
        ({"vary": {"Pro": {"zoom": []}}}, "between 1 and 1,000 values"),
        ({"vary": {"Pro": {"zoom": range(10**12)}}}, "between 1 and 1,000 values"),
        ({"vary": {"Pro": {"zoom": ["far"]}}}, 'needs a number, not "far"'),
        ({"vary": {"Pro": {"zoom": [50]}}}, "Pro cannot have 50"),
        ({"vary": HUGE, "method": "exhaustive"}, "at most 20,000,000 can be tried"),
    ],
)
def test_a_bad_question_is_refused_and_the_shelf_stays(shelf, question, message):
    before = shelf.products.copy()
    with pytest.raises(sda.SdaError, match=message):
        shelf.best(**{"vary": SMALL, **question})
    pd.testing.assert_frame_equal(shelf.products, before)


def test_by_default_no_two_products_are_the_same(shelf):
    """A logit gives every copy its own share, so the best product thrice would win."""
    vary = {name: {"price": [100, 160, 220], "zoom": [10], "acme": [1]} for name in "ABC"}
    prices = shelf.best(vary, maximise="share").products.loc[[*"ABC"], "price"]
    assert sorted(prices) == [100, 160, 220]
    copies = shelf.best(vary, maximise="share", distinct=False).products.loc[[*"ABC"], "price"]
    assert copies.tolist() == [100] * 3
