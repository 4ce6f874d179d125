"""A card's worth is the one that every other page gives, and that `predict` confirms."""

import re
import sys

import numpy as np
import pandas as pd
import pytest
from bs4 import BeautifulSoup
from scipy.optimize import brentq
from scipy.special import expit, logit

import sda_core as sda
from sda_core.cli.main import main
from sda_core.wording import amount
from tests.analysis.dimensions.worlds import read
from tests.analysis.inference.test_worth import gain_and_remainder
from tests.pages import said, visit

pytestmark = pytest.mark.slow


@pytest.fixture(scope="module")
def electricity():
    model = sda.load_pretrained("electricity", "sda_personal")
    return sda.Market(model, sda.load_example("electricity"))


def worth_on_card(market, attribute, price=True):
    cards = sda.Dimensions(market.model, market.data).cards(price)
    (worth,) = next(w for card in cards for w in card.worths if w.attribute == attribute).changes
    return worth


def figure_after(words, text):
    """The next estimate and interval, as they are printed."""
    number = r"(-?[\d.]+)"
    return re.search(f"{words}.*?{number}[^\\d(]* \\({number} to {number}\\)", text).groups()


def text_of(html):
    return BeautifulSoup(html, "html.parser").get_text(" ")


def choose(app, label, value):
    next(box for box in app.selectbox if box.label == label).select(value).run()


def test_every_page_the_report_the_library_and_the_command_line_give_one_worth(
    electricity, tmp_path, monkeypatch
):
    model, data = electricity.model, electricity.data
    worth = electricity.willingness_to_pay("local supplier", 1, "fixed price")
    gain, remainder = gain_and_remainder(electricity, worth, lambda _: {"local supplier": 1})
    assert model.offers.tastes
    assert abs(remainder) < 0.003 * gain

    # People are not in question here, and finding their segments is slow.
    monkeypatch.setattr("sda_core.analysis.report.build.people_to_report", lambda *_: None)
    monkeypatch.chdir(tmp_path)
    model.save("model.sda")
    data.table.to_csv("choices.csv", index=False)
    monkeypatch.setattr(sys, "argv", ["sda", "report", "model.sda", "choices.csv"])
    with pytest.raises(SystemExit):
        main()
    dimensions = visit("dimensions", run="electricity-personal")
    market = visit("market", run="electricity-personal")
    market.session_state["ask"] = "Willingness to pay"
    market.run()
    market.session_state["ask"] = "Willingness to pay"
    choose(market, "For a change in", "local supplier")
    answers = {
        "cards": repr(sda.Dimensions(model, data).cards()),
        "report": text_of(sda.report(model, data)),
        "command line": text_of((tmp_path / "report.html").read_text()),
        "Dimensions": text_of(" ".join(each.proto.body for each in dimensions.get("html"))),
        "Market": said(market),
    }
    printed = {name: figure_after("local supplier”? is worth", x) for name, x in answers.items()}
    assert printed == dict.fromkeys(answers, tuple(map(amount, worth.interval)))


def test_a_year_of_contract_has_one_figure(electricity):
    worth = electricity.willingness_to_pay("contract length", -1, "fixed price")
    assert worth_on_card(electricity, "contract length").interval == worth.interval
    assert worth.low > 0


def test_a_tariff_that_has_no_fixed_price_is_not_valued_in_it(electricity):
    worth = worth_on_card(electricity, "seasonal rates")
    assert worth.price is None
    assert worth.high < 0


def test_each_amount_in_a_cards_picture_is_markets_worth_from_the_base(electricity):
    worths = sda.Dimensions(electricity.model, electricity.data).cards().worths()
    five_years = worths.set_index(["attribute", "level"]).loc["contract length", "5 years"]
    worth = electricity.willingness_to_pay("contract length", 4, "fixed price", base=1)
    assert tuple(five_years[["worth", "low", "high"]]) == worth.interval
    assert set(electricity.data.table["contract length"][worth.contrast.rows]) == {1}
    gain, remainder = gain_and_remainder(electricity, worth, lambda _: {"contract length": 5})
    assert abs(remainder) < 0.003 * abs(gain)


def test_the_report_has_the_price_that_was_chosen_on_dimensions(monkeypatch):
    downloads = {}
    monkeypatch.setattr("sda_core.analysis.report.build.people_to_report", lambda *_: None)
    monkeypatch.setattr(
        "streamlit.download_button", lambda label, data, *_, **__: downloads.update({label: data})
    )
    app = visit("dimensions", run="electricity-personal")
    choose(app, "Price, for money", "")
    on_screen = text_of(" ".join(each.proto.body for each in app.get("html")))
    app.switch_page("app_pages/market.py").run()
    reported = text_of(downloads["Download a report"]())
    sentence = re.search(r"having “local supplier” takes .*?\)", on_screen).group()
    assert sentence in reported


@pytest.fixture(scope="module")
def drivers():
    """Two routes, a few kroner apart. People are very consistent, and value time differently."""
    random, people, each = np.random.default_rng(0), 150, 8
    person = np.arange(people).repeat(each)[:, None]
    saved, extra = (random.choice(gaps, person.shape) for gaps in ([10, 20], [2, 4, 6, 8, 12, 16]))
    is_fast = random.permuted(np.tile([0, 1], (len(person), 1)), axis=1)
    time = random.choice([40, 50], person.shape) - saved * is_fast
    cost = random.integers(40, 60, person.shape) + extra * is_fast
    per_minute = random.lognormal(np.log(0.5), 0.7, people)[person]
    columns = {"time": time, "cost": cost, "driver": person}
    roles = {"person": "driver", "attributes": ["time", "cost"], "less_is_better": ["time", "cost"]}
    data = read(-(cost + per_minute * time), random, columns, **roles)
    return sda.Market(sda.fit(data, "sda_personal"), data)


def test_ten_minutes_are_worth_the_same_on_the_card_and_in_market(drivers):
    worth = worth_on_card(drivers, "time")
    assert worth.contrast.change == -10
    assert worth.interval == drivers.willingness_to_pay("time", -10, "cost").interval
    gain, remainder = gain_and_remainder(drivers, worth, lambda table: {"time": table["time"] - 10})
    assert abs(remainder) < 0.003 * gain


def test_a_price_cut_is_a_step_that_the_data_has_and_its_share_is_the_crowds(drivers):
    worth, table = worth_on_card(drivers, "cost"), drivers.data.table
    step, rows = worth.contrast.change, worth.contrast.rows
    gaps = table.groupby("task")["cost"].agg(np.ptp)
    assert gaps.min() <= -step <= gaps.median()
    before, after = (
        drivers.model.predict(each)["probability"].to_numpy()[rows]
        for each in (table, table.assign(cost=table["cost"] + step * rows))
    )
    log_odds = brentq(lambda handicap: (expit(logit(after) - handicap) - before).sum(), 0, 20)
    assert worth.estimate == pytest.approx(log_odds, rel=0.003)
    assert 0 < worth.low < worth.estimate < worth.high < logit(0.995)


def test_among_two_segments_a_shelf_breaks_even_at_the_cards_worth():
    """To four people in ten, waterproofing is worth 100. To the others it is worth nothing."""
    random, people = np.random.default_rng(0), 150
    prices = np.array([[60, 100], [100, 60], [60, 140], [180, 100], [140, 140], [100, 180]])
    proofed = np.array([[0, 1], [0, 0], [0, 1], [1, 0], [1, 0], [0, 0]])
    person = np.arange(people).repeat(len(prices))[:, None]
    price, waterproof = np.tile(prices, (people, 1)), np.tile(proofed, (people, 1))
    utility = 0.03 * (100 * (person < 0.4 * people) * waterproof - price)
    columns = {"price": price, "waterproof": waterproof, "buyer": person}
    data = read(utility, random, columns, person="buyer", attributes=["price", "waterproof"])
    market = sda.Market(sda.fit(data, "sda_personal"), data)
    worth = worth_on_card(market, "waterproof")
    assert worth.interval == market.willingness_to_pay("waterproof", 1, "price").interval

    rows = np.flatnonzero(worth.contrast.rows)
    gains = np.zeros(2)
    for place, count in zip(*np.unique(rows % prices.size, return_counts=True), strict=True):
        kind, option = divmod(place, 2)
        plain = pd.DataFrame({"price": prices[kind], "waterproof": proofed[kind]}, ["a", "b"])
        ours = np.arange(2) == option
        better = plain.assign(waterproof=plain["waterproof"] + ours)
        dearer = better.assign(price=plain["price"] + worth.estimate * ours)
        before, *after = (
            sda.Shelf(market.model, products).shares()["share"].iloc[option]
            for products in (plain, better, dearer)
        )
        gains += count * (np.array(after) - before)
    assert abs(gains[1]) < 0.02 * gains[0]
