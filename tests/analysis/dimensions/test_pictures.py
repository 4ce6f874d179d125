"""The pictures of dimensions, against planted truths, and their HTML against their numbers."""

import re

import numpy as np
import pytest
from bs4 import BeautifulSoup

import sda_core as sda
from sda_core.analysis.dimensions.pictures import Pictures
from sda_core.analysis.inference.figure import Interval
from sda_core.analysis.picture import Row, Rows
from sda_core.analysis.report.cards import Sheet
from sda_core.analysis.report.drawing import axis_of
from tests.pages import visit


@pytest.fixture(scope="module")
def shoppers(shop):
    """They judge against the set's mean, and weigh by the root of its range."""
    return sda.Dimensions(sda.load_pretrained("shop", "sda_personal"), shop)


def card_named(views, name):
    return next(card for card in views.cards() if name in card.name.lower())


def curve_of(views, name, picture):
    (curve,) = card_named(views, name).curves[picture].curves
    return curve


def at(curve, x, column="y"):
    return np.interp(x, curve.points["x"], curve.points[column])


def sheet_of(views):
    return Sheet(Pictures(views, views.cards()))


def test_the_kink_lies_at_the_shoppers_reference_and_has_their_loss_aversion(shoppers, shop):
    curve, prices = curve_of(shoppers, "price", "gains and losses"), shop.table.groupby("visit")
    reference = curve.mark[0]
    assert reference == pytest.approx(prices["price"].mean().median(), abs=5)
    assert reference == pytest.approx(card_named(shoppers, "price").reference.typical.estimate)
    gain, loss = at(curve, [reference - 15, reference + 15])
    assert gain > 0
    assert -loss / gain == pytest.approx(2.25, rel=0.15)
    assert at(curve, reference + 50, "low") < at(curve, reference + 50) - 0.01
    assert not curve.is_pale

    gaps = shop.table["price"] - prices["price"].transform("mean")
    near = curve.spread.iloc[4:12]
    truth = (reference + gaps).between(near["start"].min(), near["end"].max()).mean()
    assert near["share"].sum() == pytest.approx(truth, abs=0.03)


def test_the_weight_follows_the_range_as_explain_has_it(shoppers, shop):
    curve = curve_of(shoppers, "price", "weight")
    dimension = card_named(shoppers, "price").dimension
    ranges = curve.points["x"].to_numpy()[[4, -2]]
    drawn = np.divide(*at(curve, ranges))
    assert drawn == pytest.approx(np.sqrt(np.divide(*ranges)), rel=0.1)

    def against_quality(extent):
        pair = shop.table.head(2).assign(price=[250 - extent / 2, 250 + extent / 2], quality=[3, 4])
        weight = shoppers.model.explain(pair.drop(columns=shop.roles.chosen)).weight[0]
        return weight[dimension - 1] / weight[2 - dimension]

    assert drawn == pytest.approx(np.divide(*map(against_quality, ranges)), rel=0.01)


def test_an_effect_that_is_left_out_is_drawn_pale_from_its_estimate(commuting):
    effects = commuting.model.context_effects().set_index(["dimension", "measure"])
    kink, weight = (curve_of(commuting, "fare", name) for name in ("gains and losses", "weight"))
    assert kink.is_pale
    assert weight.is_pale
    ratios = [-at(kink, 5, side) / at(kink, -5) for side in ("y", "high", "low")]
    np.testing.assert_allclose(ratios, [*effects.loc["fare", "loss aversion"].iloc[1:4]])
    x, y = np.log(weight.points[["x", "y"]].to_numpy().T)
    assert np.polyfit(x, y, 1)[0] == pytest.approx(effects["estimate"]["fare", "range exponent"])
    assert card_named(commuting, "mode").curves == {}


def test_ranges_are_the_datas_own_where_each_mode_has_its_own_curve():
    data = sda.load_example("modecanada").sample(200)
    views = sda.Dimensions(sda.load_pretrained("modecanada", "sda_personal"), data)
    ranges = data.table.groupby(data.set_of_row)["cost"].agg(np.ptp)
    (cost,) = (each for each in views.overview().index if views.findings.columns[each] == ["cost"])
    (curve,) = views.findings.curves_of([cost])["weight"].curves
    assert at(curve, ranges.median()) == pytest.approx(1, abs=0.01)
    assert ranges.quantile(0.9) < curve.points["x"].max() <= ranges.max()


def test_the_html_puts_a_curve_where_its_ticks_say(shoppers):
    card = BeautifulSoup(sheet_of(shoppers).deck, "html.parser").find("section")
    plot = card.select(".signed .plot")[0]
    curve = curve_of(shoppers, card.h3.contents[0].strip().lower(), "gains and losses")

    def to_numbers(ticks):
        places = [float(re.search(r"([\d.]+)%", each["style"])[1]) for each in ticks]
        return np.poly1d(np.polyfit(places, [float(each.text) for each in ticks], 1))

    across, up = (to_numbers(plot.select(f"small.{axis}")) for axis in "xy")
    corners = np.array(re.findall(r"([\d.]+)%", plot.select_one(".line")["style"]), float)
    left, top = corners.reshape(-1, 2)[: len(curve.points)].T
    for read, column in ((across(left), "x"), (up(100 - top), "y")):
        truth = curve.points[column]
        np.testing.assert_allclose(read, truth, atol=np.ptp(truth) / 200)


def test_a_ratio_and_its_inverse_lie_equally_far_from_no_effect():
    axis = axis_of(Rows("", (Row("", Interval(2, 0.3, 9), ""),), no_effect=1))
    half, one, two = axis.at([0.5, 1, 2])
    assert two - one == pytest.approx(one - half, abs=0.2)


def test_a_card_opens_with_one_sentence_and_three_charts_and_a_caveat_is_said_once(commuting):
    sheet = sheet_of(commuting)
    deck = BeautifulSoup(sheet.deck, "html.parser")
    for card in deck.select("section"):
        assert len(card.select(":scope > p")) == 1
        assert 1 <= len(card.select(":scope > .pictures > figure")) <= 3
    alike = card_named(commuting, "wifi").choosers
    assert alike == card_named(commuting, "fare").choosers != ""
    assert (deck.text + " ".join(sheet.caveats())).count(alike) == 1


def test_the_page_the_report_and_the_library_have_the_same_pictures(shoppers):
    page = " ".join(
        each.proto.body for each in visit("dimensions", run="shop-personal").get("html")
    )
    report = sda.report(shoppers.model, shoppers.data, views=shoppers)
    cards = report.partition("<h2>One set")[0]
    outlines = [re.findall(r"polygon\([^\"]+", html) for html in (page, cards)]
    assert outlines[0] == outlines[1] != []
    price = card_named(shoppers, "price")
    drawn = sda.figures(shoppers, dimension=price.dimension)
    (line,) = drawn["weight"].select_traces({"name": "estimate"})
    np.testing.assert_allclose(line.y, price.curves["weight"].curves[0].points["y"])


def test_another_models_curve_is_what_its_options_add(shop):
    views = sda.Dimensions(sda.load_pretrained("shop", "sda_anchored"), shop.sample(300))
    terms = views.model.explain(views.data)
    (curve,) = Pictures(views, views.cards()).of(views.cards()[1])["gains and losses"].curves
    inside = np.abs(terms.relative[:, 0]) < curve.points["x"].max()
    mean_weight = terms.weight[views.data.first_rows, 0].mean()
    expected = mean_weight * terms.perceived[inside, 0]
    np.testing.assert_allclose(at(curve, terms.relative[inside, 0]), expected, atol=0.03)


def test_a_dimension_that_refits_do_not_find_again_is_pale():
    page = BeautifulSoup(
        " ".join(each.proto.body for each in visit("dimensions", run="swissmetro").get("html")),
        "html.parser",
    )
    is_pale = {("unstable" in card.h3.text, bool(card.select(".pale"))) for card in page("section")}
    assert is_pale == {(True, True), (False, False)}
