"""A file that means something else than the training data did is not scored in silence."""

from functools import cache

import numpy as np
import pytest
from scipy.special import softmax

import sda_core as sda
from sda_core.analysis.evaluate import held_out_scores
from tests.choosers import choose, offers, read
from tests.marks import expects
from tests.terminal import run_sda

X = offers(300) * [60, 1]
BRANDS = np.random.default_rng(0).choice(["Acme", "Bolt", "Core"], 900)
TABLE = choose(X, X @ [-0.015, 0.7]).assign(brand=BRANDS)
SCORERS = {
    "predict": lambda model, table: model.predict(table),
    "evaluate": sda.evaluate,
    "read first": lambda model, table: model.predict(read(table)),
}


@cache
def fitted():
    return sda.fit(read(TABLE), "mnl")


@pytest.mark.parametrize("code", [-999, -1, 999, 5000])
@pytest.mark.parametrize("score", ["predict", "evaluate"])
def test_a_code_among_prices_is_named(code, score):
    table = TABLE.assign(price=TABLE["price"].mask(TABLE.index % 300 == 7, code))
    with pytest.warns(sda.DataWarning, match=f'"price".* {code:,} in 3 rows'):
        SCORERS[score](fitted(), table)


@pytest.mark.parametrize(("factor", "remedy"), [(100, "divide"), (0.01, "multiply")])
@pytest.mark.parametrize("score", SCORERS)
def test_another_unit_is_refused(factor, remedy, score):
    with pytest.raises(sda.DataError, match=f'"price".*{remedy} it by 100,'):
        SCORERS[score](fitted(), TABLE.assign(price=TABLE["price"] * factor))


@pytest.mark.parametrize("score", SCORERS)
def test_renamed_brands_are_refused(score):
    with pytest.raises(sda.DataError, match='900 of 900 rows, "brand"'):
        SCORERS[score](fitted(), TABLE.assign(brand=TABLE["brand"] + " Ltd"))


def test_the_command_line_and_the_market_refuse_such_a_file(tmp_path, capsys):
    model, file = tmp_path / "m.sda", tmp_path / "cents.csv"
    fitted().save(model)
    TABLE.assign(price=TABLE["price"] * 100).to_csv(file, index=False)
    assert run_sda("predict", model, file) == run_sda("evaluate", model, file) != 0
    assert capsys.readouterr().out == ""
    with pytest.raises(sda.DataError, match='"price"'):
        sda.Market(fitted(), file)


def test_prices_a_little_beyond_the_data_are_scored_without_a_word():
    slopes = fitted().coefficients()["estimate"][["price", "quality"]]
    for prices in ([320, 400, 500], [0, 20, 40]):
        table = TABLE.head(3).assign(price=prices, brand="ACME")
        expected = softmax(table[["price", "quality"]] @ slopes)
        np.testing.assert_allclose(fitted().predict(table)["probability"], expected)


@expects("not seen in training")
def test_a_new_product_among_known_ones_is_of_an_average_brand():
    new, average = (TABLE.head(2).assign(brand=[name, "Acme"]) for name in ("Dart", "(average)"))
    assert fitted().predict(new).equals(fitted().predict(average))


@expects("not seen in training", "pooled", "rare")
def test_new_levels_are_expected_where_most_were_rare():
    table = TABLE.assign(brand=np.where(TABLE.index % 3, "b" + TABLE.index.astype(str), "Acme"))
    model = sda.fit(read(table, attributes=["price", "quality", "brand"]), "mnl")
    renamed = table.assign(brand=table["brand"].str.replace("b", "new "))
    assert model.predict(renamed).equals(model.predict(table))


@expects("not seen in training")
def test_held_out_people_are_scored_whatever_they_were_shown():
    table = TABLE.assign(brand=TABLE["brand"] + (TABLE["person"] >= 50).astype(str))
    training, test = read(table[table["person"] < 50]), read(table[table["person"] >= 50])
    assert held_out_scores(sda.fit(training, "mnl"), test)["log_loss"] < np.log(3)
