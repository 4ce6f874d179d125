"""A trap that has two readings is refused until the user answers, and each answer is obeyed."""

import numpy as np
import pandas as pd
import pytest

import sda_core as sda
from sda_core.choices.fingerprint import fingerprint
from sda_core.choices.values.strays import strays
from sda_core.runs.datasets import Datasets
from sda_core.runs.workspace import Workspace
from tests.choices.cleaning.shoppers import (
    CODED,
    QUIET,
    TABLE,
    choose,
    finds_price,
    offers,
    read,
    refusal,
    with_levels,
    with_zeros,
)
from tests.pages import press, said, visit
from tests.terminal import run_sda

pytestmark = QUIET
PRICES = np.arange(50.0, 300).repeat(4)
EUROS = TABLE.assign(euros=(0.92 * TABLE["price"]).round())
PAID = TABLE.assign(paid=TABLE["chosen"] * TABLE["price"])
ASKED = TABLE.assign(price=TABLE["price"].astype(str).mask(TABLE.index % 4 == 0, "ask"))
ABSENT = (TABLE["slot"] > 1) & (TABLE.index % 5 == 0)
STOCKED = choose(offers(), -99 * ABSENT).assign(stocked=1 - ABSENT)
MAILED = TABLE.assign(person=TABLE["person"].map("p{}@example.org".format)).rename(
    columns={"person": "contact"}
)


@pytest.mark.parametrize(
    ("others", "codes", "rows"),
    [
        (PRICES, [-999], 1),
        (PRICES, [-999], 900),
        (PRICES, [-99, 998, 999], 5),
        (PRICES, [-1], 20),
        (np.repeat([99.0, 149, 199, 249], 99), [999], 9),
        (PRICES, [25_000], 1),
        (np.arange(18.0, 76).repeat(9), [99], 9),
        (np.arange(1.0, 6).repeat(99), [-9, -8], 9),
        (np.arange(-200.0, 200), [-999], 9),
        (np.random.default_rng(0).lognormal(10, 2, 999), [-999], 9),
    ],
)
def test_planted_codes_are_found(others, codes, rows):
    assert strays(np.r_[others, np.repeat(codes, rows)]) == codes


@pytest.mark.parametrize(
    "levels",
    [[199, 299, 499, 999], [19, 29, 49, 99], [-1, 0, 1, 2, 3, 4], [-1, 1], [64, 128, 1024]],
)
def test_a_designs_levels_are_not_codes(levels):
    assert strays(np.repeat(levels, 50).astype(float)) == []


def test_long_tails_are_not_codes():
    random = np.random.default_rng(0)
    tails = [random.lognormal(3, spread, 500).round() for spread in np.linspace(0.3, 2.5, 300)]
    assert sum(bool(strays(own)) for own in tails) <= 1


def test_a_code_is_missing_or_real():
    assert all(own in refusal(CODED) for own in ("missing to price=-999", "real to price=-999"))
    assert "-999" in refusal(CODED, attributes=["price", "quality"])
    assert finds_price(read(CODED, missing={"price": -999}))
    assert read(CODED, real={"price": -999}).table["price"].equals(CODED["price"])


def test_a_recipe_remembers_that_a_value_is_real(tmp_path):
    CODED.to_csv(tmp_path / "t.csv", index=False)
    assert run_sda("check", tmp_path / "t.csv") == 2
    recipe = tmp_path / "r.json"
    assert (
        run_sda("check", tmp_path / "t.csv", "--real", "price=-999", "--save-recipe", recipe) == 0
    )
    assert sda.read_choices(CODED, recipe=recipe).table["price"].min() == -999
    with pytest.raises(sda.DataError, match="9999"):
        sda.read_choices(CODED.replace({"price": {-999: 9999}}), recipe=recipe)


@pytest.mark.parametrize(
    "later",
    [
        TABLE["chosen"] * TABLE["price"],
        TABLE["chosen"] * 9 + TABLE["quality"],
        TABLE["chosen"] + TABLE["person"],
        TABLE["chosen"].map({1: "paid", 0: "unpaid"}),
        TABLE["chosen"] * (TABLE["task"] % 2),
        TABLE["price"].where((TABLE["chosen"] == 1) & (TABLE["task"] % 2 == 0)),
        TABLE["chosen"] ^ (TABLE.index % 100 == 0),
        (TABLE["chosen"] * TABLE["price"]).groupby(TABLE["task"]).transform("max"),
        (TABLE["chosen"] * TABLE["slot"]).groupby(TABLE["task"]).transform("max"),
    ],
    ids=[
        "paid",
        "higher",
        "highest",
        "level",
        "booked",
        "blank elsewhere",
        "errors",
        "its price",
        "its slot",
    ],
)
def test_a_column_that_gives_the_answer_away(later):
    table = TABLE.assign(later=later)
    assert refusal(table).startswith('"later"')
    assert fingerprint(read(table, leave_out="later")) == fingerprint(read(TABLE))
    assert "later" in read(table, attributes=["price", "later"]).roles.features


def test_taking_the_cheapest_gives_nothing_away():
    price = TABLE["price"] + TABLE["slot"] / 10
    cheapest = price == price.groupby(TABLE["task"]).transform("min")
    assert len(read(TABLE.assign(price=price, chosen=cheapest))) == 1_600


def test_availability_under_another_name():
    assert '"stocked"' in refusal(STOCKED)
    assert len(read(STOCKED, available="stocked").table) == (~ABSENT).sum()


def test_a_near_copy():
    assert refusal(EUROS).startswith('"euros"')
    assert finds_price(read(EUROS, leave_out="euros"))
    assert read(EUROS, attributes=["price", "euros"]).roles.features == ("price", "euros")
    assert read(TABLE.assign(red=TABLE.index % 2, blue=1 - TABLE.index % 2))


def test_an_option_of_zeros():
    table = with_zeros("3")
    assert '"3"' in refusal(table)
    assert finds_price(read(table, none=3))
    assert not read(table, real={"slot": 3}).is_none.any()


def test_level_codes():
    table = with_levels("finish")
    assert '"finish"' in refusal(table)
    assert finds_price(read(table, categories="finish"))
    assert read(table, amounts="finish").roles.categories == ()


def test_words_among_prices():
    assert '"ask"' in refusal(ASKED)
    for every in (4, 1.5):
        asked = TABLE.index % every < 1
        table = TABLE.assign(price=TABLE["price"].map("${}".format).mask(asked, "ask"))
        repaired = read(table, repairs="not-numbers")
        assert repaired.table["price"].equals(TABLE["price"].mask(asked))
    assert read(ASKED, categories="price").roles.categories == ("price",)


def test_amounts_in_two_units():
    weight = TABLE["price"].astype(str) + np.where(TABLE.index % 2, " g", " kg")
    assert '"mass"' in refusal(TABLE.assign(mass=weight))


def test_a_few_levels_with_a_word_are_categories():
    storage = np.array(["5 GB", "10 GB", "20 GB", "unlimited"])[TABLE.index % 4]
    assert read(TABLE.assign(storage=storage)).roles.categories == ("storage",)


def test_an_address_that_several_sets_share():
    assert '"contact"' in refusal(MAILED, person=None)
    assert read(MAILED, person="contact").people == 200
    assert read(MAILED, person=None, leave_out="contact").people == 1_600


def test_options_that_rotate_among_slots():
    table = choose(offers().query("slot < 3"))
    wide = table.pivot(index="task", columns="slot", values=["price", "quality"])
    wide.columns = [f"{name}_{slot}" for name, slot in wide.columns]
    swapped, pick = wide.index % 2 == 0, table["slot"][table["chosen"] == 1].to_numpy()
    wide = wide.assign(left=1 + swapped, right=2 - swapped)
    place = np.where(swapped, 3 - pick, pick)

    def picks(choice, **options):
        rows = wide.assign(choice=choice)
        return sda.read_choices(rows, layout="wide", chosen="choice", **options).picks.tolist()

    with pytest.raises(sda.DataError, match="slots"):
        picks(place)
    with pytest.raises(sda.DataError, match="slots"):
        picks(np.where(place == 1, "left", "right"), codes={"left": 1, "right": 2})
    as_places = picks(place, slots=["left", "right"], codes={1: "left", 2: "right"})
    assert as_places == picks(pick, codes={1: 1, 2: 2}) == table["chosen"].tolist()


@pytest.mark.slow
@pytest.mark.parametrize(
    ("table", "button", "answer"),
    [
        (CODED, "Treat as missing", {"missing": {"price": -999}}),
        (CODED, "It is real", {"real": {"price": -999}}),
        (EUROS, "Leave it out", {"leave_out": "euros"}),
        (PAID, "Keep it", {"attributes": ["price", "quality", "paid"]}),
        (STOCKED, "It is availability", {"available": "stocked"}),
        (with_zeros("3"), 'It is "none of these"', {"none": 3}),
        (with_zeros("3"), "It is a real option", {"real": {"slot": 3}}),
        (with_levels("finish"), "They are categories", {"categories": "finish"}),
        (with_levels("finish"), "They are amounts", {"amounts": "finish"}),
        (ASKED, "Treat them as missing", {"repairs": "not-numbers"}),
        (MAILED, "It is the person", {"person": "contact"}),
        (MAILED, "Leave it out", {"person": None, "leave_out": "contact"}),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_every_answer_is_a_button(table: pd.DataFrame, button, answer):
    page = visit("data")
    page.file_uploader[0].set_value([("t.csv", table.to_csv(index=False).encode(), "text/csv")])
    assert "Keep this dataset" not in [own.label for own in page.run().button]
    press(page, button)
    assert not page.error, said(page)
    press(page, "Keep this dataset")
    kept = Datasets(Workspace())
    data = kept.data(kept.ids()[0])
    assert fingerprint(data) == fingerprint(read(table, **answer))
    assert fingerprint(sda.read_choices(table, recipe=data.roles)) == fingerprint(data)
