import math
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from itertools import product

import numpy as np
import pytest
from scipy import stats

import sda_core as sda
from sda_core import bundle
from sda_core.charts.hands import chance_figure
from sda_core.specs import classics
from sda_core.teaching import effects, shopper
from sda_core.teaching.claims import EFFECTS
from sda_core.teaching.decoys import ON_THE_PLANE, best_decoy, decoy_sentence, pair_map
from sda_core.teaching.hands import show_of_hands
from sda_core.teaching.learner import recover
from sda_core.teaching.shop import hand_set_model, shelves_of, shopper_model, simulate_shop
from sda_core.teaching.shopper import (
    DECOY,
    OPENING,
    PLAIN,
    A,
    B,
    Option,
    Shopper,
    on_the_scale,
    presets,
)
from sda_core.teaching.storefront import USUAL, Scale, Storefront
from sda_core.teaching.studies import (
    NOGUCHI_STEWART,
    NOGUCHI_STEWART_EVERYONE,
    contrast_between,
)
from sda_core.teaching.theory.gap import Errors
from sda_core.teaching.tour import STEPS
from sda_core.teaching.view import Reveal, View, menu_shares

EXTREME = on_the_scale("C", -1, 2)
CROWD = (A, B, Option("C", 480, 4.4), Option("D", 90, 1.5))


@pytest.mark.parametrize(
    ("loss_aversion", "third", "percent"),
    [
        (2.25, (), 50),
        (2.25, (DECOY,), 59),
        (2.25, (EXTREME,), 81),
        (1, (DECOY,), 48),
        (1, (EXTREME,), 50),
    ],
)
def test_the_hand_set_figures(loss_aversion, third, percent):
    assert round(100 * View(hand_set_model(loss_aversion), (A, B, *third)).pair_share) == percent


def on_paper(menu, reference, weight, aversion, curvature, power):
    """Section A.2 in NumPy, with nothing from the library."""
    values = np.array([((300 - price) / 100, quality - 3) for _, price, quality in menu])
    low, high = values.min(axis=0), values.max(axis=0)
    references = {"mean": values.mean(axis=0), "worst": low, "best": high, "zero": np.zeros(2)}
    point = (references | {"midpoint": (low + high) / 2})[reference]
    gap = values - point
    felt = (np.tanh(curvature * gap) / curvature if curvature else gap) * np.where(
        gap < 0, aversion, 1
    )
    raised = (high - low) ** power
    weights = {"one": 1.5, "range_power": raised, "range_share": 3 * raised / raised.sum()}[weight]
    odds = np.exp((weights * felt).sum(axis=1))
    return odds / odds.sum(), (300 - 100 * point[0], 3 + point[1])


@pytest.mark.parametrize("reference", ["mean", "midpoint", "worst", "best", "zero"])
def test_every_dial_matches_a_calculation_on_paper(reference):
    rules = ["one", "range_power", "range_share"]
    for weight, (aversion, curvature, power) in product(rules, [(3, 0.4, 1.5), (0.5, 0, 0)]):
        view = View(shopper_model(Shopper(reference, aversion, curvature, weight, power)), CROWD)
        shares, point = on_paper(CROWD, reference, weight, aversion, curvature, power)
        np.testing.assert_allclose(view.shares, shares, rtol=1e-6)
        # A fixed point marks nothing unless the curve bends there, as it does under both settings.
        assert [place.amount for place in view.references.values()] == pytest.approx(point)


def test_dominance_matches_a_calculation_on_paper():
    """A beats C and E, and C beats E. D is A's twin, so neither beats the other."""
    menu = (A, B, DECOY, A._replace(label="D"), Option("E", 325, 3.5))
    odds = on_paper(menu, "mean", "range_share", 2.25, 1, 0.5)[0] * np.exp([1, 0, -1, 1, -2])
    view = View(shopper_model(Shopper(dominance=2)), menu)
    np.testing.assert_allclose(view.shares, odds / odds.sum(), rtol=1e-6)


def test_in_the_opening_scene_hardly_anyone_picks_the_decoy_and_its_neighbour_gains():
    view = View(shopper_model(OPENING), (A, B, DECOY))
    np.testing.assert_allclose(view.shares, EFFECTS["attraction"].trials[1].shares, atol=0.04)
    assert "Of all choices, C takes 5%, and A's share rises from 50% to 67%" in view.sentence()


def test_the_opening_dominance_is_the_one_that_fits_the_attraction_study_best():
    trials = EFFECTS["attraction"].trials

    def log_likelihood(dominance):
        model = shopper_model(Shopper(dominance=dominance))
        shares = menu_shares(model, [trial.menu for trial in trials])
        return sum(np.log(own) @ trial.choices for own, trial in zip(shares, trials, strict=True))

    assert max(np.arange(21) / 10, key=log_likelihood) == OPENING.dominance


@pytest.mark.parametrize("who", presets().values())
def test_no_decoy_that_can_be_dragged_beats_the_best_one(who):
    model = shopper_model(who)
    found = pair_map(model, (A, B))
    spots = product(range(300, 501, 5), np.arange(100, 401, 5) / 100)
    decoys = [decoy for spot in spots if A.dominates(decoy := Option("C", *spot))]
    shares = np.exp(model.log_probability(shelves_of([(A, B, each) for each in decoys])))[::3]
    if best := best_decoy(found, ON_THE_PLANE):
        assert A.dominates(Option("C", best.x, best.y))
        assert best.target_share == pytest.approx(shares.max())
        assert found.best.target_share >= best.target_share > found.target_alone
    else:
        assert shares.max() < found.target_alone + 0.01


def test_an_extreme_that_helps_more_is_called_no_decoy():
    found = pair_map(shopper_model(Shopper()), (A, B))
    assert not A.dominates(Option("C", found.best.x, found.best.y))
    assert "but that is no decoy" in decoy_sentence(found, ON_THE_PLANE)


def test_profit_is_in_the_lecturers_own_units():
    """From 1 to 10 euros, A is at 6 and B at 4. C has no cost, so it is a rival's."""
    store = Storefront(price=Scale(name="price", unit="€", low=1, high=10), costs={"A": 2, "B": 1})
    assert store.profit((A, B, DECOY), [0.5, 0.3, 0.2]) == pytest.approx(0.5 * 4 + 0.3 * 3)
    assert store.option("A", *store.shown(*A[1:])) == pytest.approx(A)
    with pytest.raises(sda.SdaError, match="must be at least"):
        store.price.changed(low=10)


def test_figures_in_one_sentence_agree():
    assert (str(Option("C", 50, 1)), USUAL.spot(50, 1)) == ("C ($50, 1 star)", "$50, 1 star")
    words = Errors(0.326, 0.334).sentence(2)
    assert "33% of its training sets wrong and 33% of new ones, a gap of 0.00" in words


def test_options_on_one_spot_share_equally_under_every_preset():
    for preset in shopper.presets().values():
        view = View(shopper_model(preset), (A, A._replace(label="B"), A._replace(label="C")))
        np.testing.assert_allclose(view.shares, 1 / 3)


def test_a_landslide_still_has_a_sentence():
    fierce = Shopper("best", 4, 0, "range_power", 2)
    view = View(
        shopper_model(fierce), (Option("A", 500, 1), Option("B", 500, 1), Option("C", 50, 5))
    )
    assert "A's share against B is 50%" in view.sentence()


def test_the_bundled_shop_comes_from_the_hand_set_model(shop):
    again = simulate_shop(hand_set_model(), len(shop))
    np.testing.assert_array_equal(again.picks, shop.picks)


def test_a_new_classic_row_becomes_a_preset(monkeypatch):
    row = replace(sda.catalog()["tversky"], name="new", title="New", reference="midpoint")
    monkeypatch.setattr(classics, "CLASSICS", (*classics.CLASSICS, row))
    assert shopper.presets()["New"] == Shopper("midpoint", 1, 0, "range_power")
    assert "SDW" not in shopper.presets()


@pytest.mark.parametrize(
    "dial", [{"reference": "median"}, {"loss_aversion": 0}, {"power": math.nan}]
)
def test_an_impossible_shopper_is_refused(dial):
    with pytest.raises(sda.SdaError):
        Shopper(**dial)


def test_each_step_of_the_tour_turns_out_as_its_text_says():
    def outcome(step, who):
        return Reveal.of(step, shopper_model(who)).direction

    answers = ["rises", "stays", "rises", "falls", "rises"]
    assert [outcome(step, step.shopper) for step in STEPS] == answers
    assert [outcome(step, PLAIN) for step in STEPS] == ["rises", *["stays"] * 4]
    # The principle that a step names is the cause: without it, the effect is gone.
    even_handed = shopper_model(replace(STEPS[2].shopper, loss_aversion=1))
    assert Reveal.of(STEPS[2], even_handed).after == pytest.approx(0.5, abs=0.03)
    assert outcome(STEPS[3], replace(STEPS[3].shopper, weight="one")) == "stays"


def test_training_recovers_planted_dials():
    found = recover(Shopper(loss_aversion=3, curvature=0.5, power=1), 10_000)
    np.testing.assert_allclose(found.dials["truth"], [100, 3, 3, 0.5, 0.5, 1])
    np.testing.assert_allclose(found.dials["learned"], found.dials["truth"], rtol=0.25)
    assert found.miss < 0.01 < found.mnl_miss


def test_training_recovers_planted_dominance():
    learned = recover(Shopper(dominance=2), 10_000).dials["learned"]
    assert learned["Dominance"] == pytest.approx(2, rel=0.2)


def test_training_finds_no_loss_aversion_where_there_is_none():
    learned = recover(Shopper(loss_aversion=1), 10_000).dials["learned"]
    np.testing.assert_allclose(learned.filter(like="Loss aversion"), 1, atol=0.2)


def test_the_smallest_class_gives_a_finite_fit_for_extreme_shoppers():
    for extreme in (Shopper("best", 4, 0, "range_power", 2), Shopper("worst", 0.5, 3, "one")):
        found = recover(extreme, 30)
        assert np.isfinite(found.dials.to_numpy()).all()
        assert found.miss < 0.3


def test_fits_for_several_visitors_do_not_disturb_each_other():
    def learned(seed):
        return recover(Shopper(), 100, seed).dials["learned"].tolist()

    with ThreadPoolExecutor(3) as pool:
        assert list(pool.map(learned, range(3))) == [learned(seed) for seed in range(3)]


def test_a_fit_is_capped():
    with pytest.raises(sda.SdaError, match="30 to 10,000 shoppers"):
        recover(Shopper(), 10**6)


def test_the_published_counts_are_of_the_people_whom_the_authors_keep():
    kept, everyone = (study.trials[:2] for study in (NOGUCHI_STEWART, NOGUCHI_STEWART_EVERYONE))
    assert [sum(len(x.by_person) for x in trials) for trials in (kept, everyone)] == [49, 93]
    assert [trial.choices for trial in everyone] == [(142, 276, 32), (329, 138, 13)]


@pytest.mark.parametrize("study", [NOGUCHI_STEWART, NOGUCHI_STEWART_EVERYONE])
def test_the_published_p_value_is_that_of_shuffling_whole_people(study):
    similar = study.trials[4:]
    people = np.array([counts[:2] for trial in similar for counts in trial.by_person])

    def change(*menus):
        first, second = (people[who.astype(int)].sum(axis=0) for who in menus)
        return second[0] / second.sum() - first[0] / first.sum()

    menus = np.split(np.arange(len(people)), [len(similar[0].by_person)])
    shuffled = stats.permutation_test(menus, change, rng=0).pvalue
    assert contrast_between(*similar).p_value == pytest.approx(shuffled, rel=0.3)


def test_dominance_mends_attraction_and_the_subscriptions_and_similarity_stays_unexplained():
    said = {name: effects.compare(effect).sentence() for name, effect in EFFECTS.items()}
    assert said["attraction"].endswith("model gets it.")
    assert "gets the direction" in said["regularity"]
    assert "gets it backwards" in said["similarity"]
    assert "unexplained" in EFFECTS["similarity"].mechanism
    alone = effects.compare(EFFECTS["regularity"], shopper=Shopper())
    assert alone.sda.direction == "falls"


def test_the_lessons_say_where_the_four_principles_fail():
    found = {name: effects.compare(x.varied(), shopper=Shopper()) for name, x in EFFECTS.items()}
    assert {one.mnl.verdict(one.people) for one in found.values()} == {"misses it"}
    assert found["attraction"].people.after == pytest.approx(329 / (329 + 138))
    assert "too weakly" in found["attraction"].sentence()
    assert "too strongly" in found["compromise"].sentence()
    assert "gets it backwards" in found["similarity"].sentence()
    assert "could be chance" in found["similarity"].sentence()
    assert "could be chance" not in found["attraction"].sentence()
    assert "gets it backwards" in found["regularity"].sentence()


def test_the_hand_set_model_can_break_regularity():
    pair = EFFECTS["regularity"].trials[0].menu
    alone, joined = (View(hand_set_model(), m) for m in (pair, (*pair, Option("C", 225, 4))))
    assert joined.shares[0] > alone.shares[0] + 0.05


def test_the_best_mnl_misses_real_people_by_24_points():
    miss = effects.worst_miss(effects.best_mnl(NOGUCHI_STEWART_EVERYONE), NOGUCHI_STEWART_EVERYONE)
    assert round(100 * miss) == 24


@pytest.mark.slow
def test_a_close_fit_to_the_counts_comes_with_its_parameter_count():
    found = effects.compare(EFFECTS["similarity"], fitted=True)
    assert effects.worst_miss(found.model, NOGUCHI_STEWART) < 0.03
    assert found.sda.direction == "falls"
    assert f"({found.model.parameters} parameters)" in found.small_print()
    assert "proves nothing" in found.small_print()
    guide = (bundle.APP.parent / "docs" / "teaching.md").read_text(encoding="utf-8")
    assert f"{found.model.parameters} parameters for 12" in guide


@pytest.mark.parametrize(
    "hands",
    [
        ((15, 15), (21, 9)),
        ((3, 1), (1, 3)),
        ((0, 9), (7, 0)),
        ((5, 0), (8, 0)),
        ((999, 1), (2, 999)),
    ],
)
def test_a_show_of_hands_is_fishers_exact_test(hands):
    poll = show_of_hands(*hands)
    assert poll.p_value == pytest.approx(stats.fisher_exact(hands).pvalue)
    assert poll.chance["probability"].sum() == pytest.approx(1)
    assert np.isclose(poll.chance["difference"], poll.difference).sum() == 1


def test_a_show_of_hands_gives_a_verdict():
    assert "within reach of chance (p = 0.486)" in show_of_hands((3, 1), (1, 3)).sentence()
    assert "more than chance" in show_of_hands((10, 30), (30, 10)).sentence()


def test_a_landslide_of_hands_shows_the_zones_that_its_caption_cites():
    shapes = chance_figure(show_of_hands((30, 0), (0, 30))).layout.shapes
    left, right = (shape for shape in shapes if shape.type == "rect")
    assert left.x0 < -1 < left.x1 < -0.9 < 0.9 < right.x0 < 1 < right.x1


@pytest.mark.parametrize("hands", [(0, 0), (-1, 4), (1.5, 2)])
def test_impossible_hands_are_refused(hands):
    with pytest.raises(sda.SdaError):
        show_of_hands(hands, (1, 1))
