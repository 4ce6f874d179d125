"""What the cards say of choosers whose tastes are known."""

import numpy as np
import pytest

import sda_core as sda
from sda_core.analysis.dimensions.cards.units import Unit
from sda_core.analysis.dimensions.cards.worth import round_amounts
from sda_core.analysis.inference.figure import Figure, Interval
from sda_core.charts.cards import card_figures
from sda_core.choices.examples import EXAMPLES
from tests.analysis.dimensions.worlds import read
from tests.marks import expects
from tests.pages import visit


def card_of(cards, attribute):
    return next(card for card in cards if attribute in cards.attributes[card.dimension])


def covers(figure, truth):
    """Within half as much again as its margin, so that a dozen checks seldom fail by chance."""
    margin = (figure.high - figure.low) / 2
    return abs(figure.estimate - truth) < 1.5 * margin and margin < 0.6 * abs(truth)


def measured(card, measure):
    return next(Interval(*each.interval) for each in card.effects if each.measure == measure)


def worth_of(cards, attribute):
    (worth,) = card_of(cards, attribute).worths[0].changes
    return worth


@pytest.mark.parametrize(
    ("attribute", "step", "price", "truth"),
    [
        ("time", -10, "fare", 3),
        ("wait", -10, "fare", 3),
        ("wifi", 1, "fare", 5),
        ("fare", -5, None, 0.5),
    ],
)
def test_worths_are_the_planted_ones(commuting, attribute, step, price, truth):
    worth = worth_of(commuting.cards(), attribute)
    assert (worth.contrast.change, worth.price) == (step, price)
    assert covers(worth.interval, truth)


def test_a_card_says_its_own_figures_and_cautions(commuting):
    cards = commuting.cards()
    card, worth = card_of(cards, "wifi"), worth_of(cards, "wifi")
    assert Unit("$").figure(worth.interval) in card.worth
    # Fares run up to $50, and wifi adds $5 to them.
    assert len(card.cautions) == 1
    assert [*card.cautions] == worth.cautions()
    assert card.cautions[0] in card.sentences()
    assert card_of(cards, "fare").cautions == ()


def test_an_amount_that_a_level_fixes_is_credited_to_that_level(commuting):
    cards = commuting.cards()
    worths = cards.worths().set_index(["attribute", "level"])[["worth", "low", "high"]]
    # The car's $2, and the $6 of the usual 20 minutes that it does not wait.
    assert covers(Interval(*worths.loc["mode", "car"]), 8)
    assert covers(Interval(*worths.loc["mode", "train"]), 4)
    assert "wait at 20 min for bus" in card_of(cards, "mode").caveat
    assert worths.loc["wait"].index.tolist() == ["10 min", "20 min", "30 min"]

    table = commuting.data.table
    added = -0.03 * table["wait"].where(table["mode"] != "car", 20)
    sway = (added - added.groupby(table["task"]).transform("mean")).std()
    strength = commuting.overview()["strength"][card_of(cards, "wait").dimension]
    assert strength == pytest.approx(sway, rel=0.3)


def test_only_real_differences_between_choosers_are_told(commuting):
    cards = commuting.cards()
    time = card_of(cards, "time")
    assert (time.difference.most, time.difference.least) == ("business", "leisure")
    assert covers(time.difference.factor, 2)
    assert [card.name for card in cards if card.difference] == ["Time"]


def test_logit_choosers_get_estimates_of_context_but_none_established(commuting):
    cards = commuting.cards()
    assert not any(card.reference for card in cards)
    assert card_of(cards, "mode").context == ()
    assert not any(effect.established for card in cards for effect in card.effects)
    fare = card_of(cards, "fare").figures()
    assert fare["loss_aversion_low"] < 1 < fare["loss_aversion_high"]
    assert cards.references().shape == (3000, 0)
    assert cards.one_set(0).references == {}


def test_money_needs_a_price_that_clearly_deters(commuting):
    for price in (None, "paint"):
        cards = commuting.cards(price)
        assert set(cards.worths()["unit"]) == {"log-odds"}
        assert covers(worth_of(cards, "wifi").interval, 0.5)
    with pytest.raises(sda.SdaError, match='no numeric attribute "mode"'):
        commuting.cards("mode")
    with pytest.raises(sda.SdaError, match="no dimension 9"):
        cards[9]


def test_one_set_adds_up_to_the_predicted_shares(commuting):
    seen, rows = commuting.cards().one_set(7), commuting.data.table.query("task == 7")
    odds = np.exp(seen.table().groupby("option", sort=False)["adds"].sum())
    np.testing.assert_allclose(odds / odds.sum(), commuting.model.predict(rows)["probability"])
    assert seen.options.loc["Low fare"].tolist() == [f"${fare:g}" for fare in rows["fare"]]


@pytest.mark.slow
def test_shoppers_references_losses_and_weights_are_found(shop):
    """They judge against the set's mean, and weigh by the root of its range."""
    cards = sda.Dimensions(sda.load_pretrained("shop", "sda_personal"), shop).cards()
    found, by_set = cards.references(), shop.table.groupby("visit")
    for name in ("price", "quality"):
        sets = by_set[name].agg(["mean", np.ptp]).rename(str).loc[found.index]
        assert ((found[name] - sets["mean"]).abs() / sets["ptp"]).median() < 0.08
        assert covers(measured(card_of(cards, name), "range exponent"), 0.5)
    price = card_of(cards, "price")
    assert covers(measured(price, "loss aversion"), 2.25)
    assert list(card_figures(price)) == ["worth of price", "gains and losses", "weight"]
    first = found.index[0]
    assert cards.one_set(first).references[price.name].estimate == pytest.approx(
        found["price"][first]
    )


@pytest.mark.slow
@expects("identical attributes")
def test_a_pool_speaks_in_its_main_attributes_units_and_a_turning_curve_has_no_direction():
    random, shape = np.random.default_rng(0), (3000, 4)
    fare, fee, warmth = (random.uniform(*ends, shape) for ends in ((50, 150), (0, 40), (10, 30)))
    saved = (fare + fee).mean(axis=1, keepdims=True) - fare - fee
    utility = 0.02 * np.where(saved > 0, saved, 4 * saved) - 0.03 * (warmth - 20) ** 2
    columns = {"fare": fare, "fee": fee, "warmth": warmth}
    data = read(utility, random, columns, units={"fare": "$", "fee": "$"})
    views = sda.Dimensions(sda.fit(data, "sda_personal", groups=[["fare", "fee"]]), data)
    pool, warm = (card_of(views.cards(), name) for name in ("fare", "warmth"))

    assert (pool.name, warm.name) == ("Fare + fee", "Warmth")
    assert pool.reference.ruler.column == "fare"
    truth = (fare + fee).mean(axis=1) - fee.mean()
    errors = np.abs(views.cards().references()["fare"] - truth) / np.ptp(fare + fee, axis=1)
    assert errors.median() < 0.08
    assert warm.worths[0].table.set_index("amount")["worth"].idxmax() == 20
    assert views.overview()["rewards"][warm.dimension] == "Rewards the right warmth."


@pytest.mark.slow
# The gambles have one dimension, money, whose name has no direction.
@pytest.mark.parametrize("example", [name for name in EXAMPLES if name != "gambles"])
def test_names_are_distinct_and_no_card_denies_its_own(example):
    data = sda.load_example(example).sample(1000)
    cards = sda.Dimensions(sda.load_pretrained(example, "sda_personal"), data).cards()
    assert len({card.name.lower() for card in cards}) == len(cards)
    directed = [card for card in cards if card.name.startswith(("Low ", "High "))]
    assert directed or cards.findings.pairs
    for card in directed:
        steps = card.worths[0].table["worth"].diff().dropna()
        assert (np.sign(steps) == (1 if card.name.startswith("High") else -1)).all(), card.name


def test_the_page_shows_the_cards_for_any_model(commuting):
    app = visit("dimensions", run=sda.keep(commuting.model, commuting.data), view="Sets")
    assert not app.tabs

    def drawn():
        return " ".join(own.proto.body for own in app.get("html"))

    assert card_of(commuting.cards(), "wifi").worth in drawn()
    next(box for box in app.selectbox if box.label == "Price, for money").select("").run()
    assert "is worth $" not in drawn()
    other = visit("dimensions", run="shop", view="Sets")
    # A link to a tab that there is not opens the first.
    assert [(tab.label, bool(tab.children)) for tab in other.tabs] == [
        ("Cards", True),
        ("Stability", False),
    ]


def test_another_models_cards_lack_what_it_cannot_say(shop):
    views = sda.Dimensions(sda.load_pretrained("shop", "sda_anchored"), shop.sample(50))
    table = views.cards().table().sort_index()
    np.testing.assert_allclose(table["influence"], views.overview()["influence"])
    assert table.filter(regex="_low|_high").isna().all(axis=None)
    assert views.cards().worths().empty


@pytest.mark.parametrize(
    ("unit", "figure", "text"),
    [
        ("$", (12.3456, 5.1, 19.7), "$12.3 (5.1 to 19.7)"),
        ("min", (95.432, 93.91, 96.95), "95.4 min (93.9 to 97)"),
        ("€", (-12345.6, -19000.1, -5000.9), "-€12,346 (-19,000 to -5,001)"),
        ("years", (1, -5.1, 7.4), "1 year (-5.1 to 7.4)"),
        ("", (0, 0, 0), "0"),
        ("", (-2.24e-5, -3e-5, -1e-5), "-0.0000224 (-0.00003 to -0.00001)"),
    ],
)
def test_figures_are_written_in_the_users_units(unit, figure, text):
    assert Unit(unit).figure(Interval(*figure)) == text


@pytest.mark.parametrize(
    ("amounts", "shown"),
    [
        ([7, 9, 9], [7, 9]),
        (np.linspace(31, 279, 100), [50, 100, 150, 200, 250]),
        (np.geomspace(1, 1000, 100), [3, 10, 30, 100, 300]),
    ],
)
def test_pictures_use_round_amounts_within_the_data(amounts, shown):
    assert round_amounts(np.array(amounts), np.ones(len(amounts))).tolist() == shown


@pytest.mark.slow
def test_a_poorly_known_level_does_not_hide_a_clear_difference():
    """In Car, few vehicles are SUVs, and trucks are plainly chosen less than cars."""
    data = sda.load_example("car").sample(1000)
    cards = sda.Dimensions(sda.load_pretrained("car", "sda_personal"), data).cards()
    _, by_level = card_of(cards, "body").worths[0].against_base
    assert by_level["truck"].high < 0
    assert Figure.stack([worth.figure for worth in by_level.values()]).any_two_differ()
