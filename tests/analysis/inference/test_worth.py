"""Worth has one meaning, which `predict` confirms."""

from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import sda_core as sda
from sda_core.analysis.inference.population import Population
from sda_core.analysis.inference.worth import Worths, _nearest_root
from sda_core.wording import amount
from tests.analysis.dimensions import worlds


@pytest.fixture(scope="module")
def groceries():
    """The price runs from 3 to 5, which is less than some of the changes are worth."""
    table = pd.read_csv(Path(__file__).with_name("worth-near-price-range.csv"))
    with pytest.warns(sda.DataWarning, match="identical attributes"):
        data = sda.read_choices(table, set_id="set", item="alt", chosen="chosen", person="person")
    return sda.Market(sda.fit(data, "mnl"), data)


@pytest.fixture(scope="module")
def electricity():
    model = sda.load_pretrained("electricity", "sda_personal")
    return sda.Market(model, sda.load_example("electricity"))


def gain_and_remainder(market, worth, cells):
    """By `predict`: what the change adds to the total share, without and with the price rise."""
    data = market.data
    table, names = data.table.reset_index(drop=True), np.array(data.set_names())
    drawn = set(worth.options.itertuples(index=False, name=None))
    rows = np.array(
        [
            pair in drawn
            for pair in zip(names[data.set_of_row], table[data.roles.item].astype(str), strict=True)
        ]
    )
    assert rows.sum() == len(drawn)
    changed = table.assign(
        **{name: table[name].mask(rows, to) for name, to in cells(table).items()}
    )
    dearer = changed.assign(**{worth.price: changed[worth.price] + rows * worth.estimate})
    before, *after = (
        market.model.predict(each)["probability"][rows].mean() for each in (table, changed, dearer)
    )
    return np.array(after) - before


def test_a_worth_near_the_prices_range_has_its_figure(groceries):
    worth = groceries.willingness_to_pay("organic", 1, "price")
    assert (worth.estimate, worth.low, worth.high) == pytest.approx((1.99, 1.59, 2.38), abs=0.015)


@pytest.mark.parametrize(("base", "expected"), [("Ash", 0.97), ("Elm", 3.28)])
def test_a_level_is_worth_something_against_a_named_base(groceries, base, expected):
    worth = groceries.willingness_to_pay("brand", "Oak", "price", base=base)
    assert worth.estimate == pytest.approx(expected, abs=0.01)
    assert base in worth.summary()


def test_in_log_odds_a_logits_worth_is_its_coefficient_with_that_error(groceries):
    worths, terms = Worths(groceries.population), groceries.model.coefficients()
    for name, step in (("organic", 1), ("price", -1)):
        figure = worths.of(name, step).figure
        assert figure.value == pytest.approx(step * terms["estimate"][name], rel=1e-5)
        assert figure.standard_error == pytest.approx(terms["clustered_error"][name], rel=0.01)
    assert [len(worths.of_attribute(name, "price")) for name in ("organic", "brand")] == [1, 2]


@pytest.mark.slow
@pytest.mark.parametrize(("attribute", "step"), [("contract length", 1), ("local supplier", 1)])
def test_predict_confirms_worth_among_people_who_differ(electricity, attribute, step):
    worth = electricity.willingness_to_pay(attribute, step, "fixed price")
    gain, remainder = gain_and_remainder(
        electricity, worth, lambda table: {attribute: table[attribute] + step}
    )
    assert abs(remainder) < 0.003 * abs(gain)
    assert np.sign(gain) * worth.low > 0
    assert np.sign(gain) * worth.high > 0
    assert worth.contrast.after.table[attribute].max() == electricity.data.table[attribute].max()


@pytest.mark.slow
def test_it_works_for_known_people_a_person_and_a_named_option(swissmetro):
    model = sda.load_pretrained("swissmetro", "sda_personal")
    data = swissmetro.select(swissmetro.person_of_set < 20)
    person = sda.People(model, data).of_person(data.table["person"].iloc[0])
    for market in (sda.Market(model.given(data), data), sda.Market(person.model, person.data)):
        worth = market.willingness_to_pay("time", -10, "cost", option="train")
        gain, remainder = gain_and_remainder(
            market, worth, lambda table: {"time": table["time"] - 10}
        )
        assert set(worth.options["option"]) == {"train"}
        assert abs(remainder) < 1e-4 * gain
        assert worth.low < worth.estimate < worth.high


def test_default_steps_are_ones_that_the_data_has(electricity):
    contrasts = Worths(electricity.population).contrasts
    assert contrasts.default_change("fixed price") == -2
    assert contrasts.default_change("contract length") == -1


def test_a_level_takes_the_amounts_that_are_tied_to_it(swissmetro):
    population = Population.of(sda.load_pretrained("swissmetro", "sda_personal"), swissmetro)
    contrasts, table = Worths(population).contrasts, population.menus.table
    to_train = contrasts.of("mode", "train", base="car")
    usual = table["headway"][table["mode"] == "train"].median()
    assert set(to_train.after.table["headway"][to_train.rows]) == {usual}
    assert "car" not in set(table["mode"][contrasts.of("headway", 10).rows])


def test_a_price_with_no_clear_effect_leaves_the_interval_without_ends(groceries):
    vague = replace(groceries.model, covariance=10_000 * groceries.model.covariance)
    worth = sda.Market(vague, groceries.data).willingness_to_pay("organic", 1, "price")
    assert (worth.low, worth.high) == (-np.inf, np.inf)


def test_a_root_in_a_narrow_dip_between_probes_is_found():
    assert _nearest_root(lambda rise: (rise - 0.6) ** 2 - 0.01, 1) == pytest.approx(0.5)
    assert np.isnan(_nearest_root(lambda rise: (rise - 0.6) ** 2 + 0.01, 1))


def test_where_many_like_high_prices_there_is_no_sum_of_money_but_there_are_log_odds():
    random, person = np.random.default_rng(0), np.arange(200).repeat(10)[:, None]
    price, organic = random.uniform(1, 5, (2000, 3)), random.integers(0, 2, (2000, 3))
    utility = random.normal(-0.15, 1, 200)[person] * price + 2 * organic
    columns = {"price": price, "organic": organic, "who": person}
    data = worlds.read(utility, random, columns, person="who", attributes=["price", "organic"])
    market = sda.Market(sda.fit(data, "mixed_mnl"), data)
    worth = market.willingness_to_pay("organic", 1, "price")
    table, rows = data.table, worth.contrast.rows

    def share(table):
        return market.model.predict(table)["probability"][rows].sum()

    better = table.assign(organic=table["organic"] + rows)
    dearer = (better.assign(price=table["price"] + rise * rows) for rise in (1, 2, 4, 8))
    assert min(map(share, dearer)) > share(table)
    assert np.isnan(worth.estimate)
    in_log_odds = Worths(worth.population).of("organic", 1)
    assert in_log_odds.low > 0
    assert amount(in_log_odds.estimate) in worth.summary()
