"""Printed coefficients and part-worths, added up by hand, give the model's shares."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from scipy.special import logsumexp, softmax

import sda_core as sda
from tests.marks import expects

pytestmark = expects("identical attributes")

STORED = Path(__file__).parents[1] / "promises" / "v2" / "none-of-these"
PEOPLE, EACH = 100, 10
SETS = PEOPLE * EACH


def survey():
    """Three products and "none". People differ in how much they mind price."""
    random, rows = np.random.default_rng(0), np.arange(4 * SETS)
    table = pd.DataFrame(
        {
            "person": rows // (4 * EACH),
            "task": rows // 4,
            "option": np.resize(["a", "b", "c", "none"], len(rows)),
            "price": random.choice([20.0, 30.0, 40.0, 50.0], len(rows)),
            "brand": random.choice(["X", "Y"], len(rows), p=[0.6, 0.4]),
        }
    )
    is_none, slope = table["option"] == "none", random.normal(-0.1, 0.02, PEOPLE)[table["person"]]
    utility = (slope * table["price"] + 0.8 * (table["brand"] == "Y")).mask(is_none, -3.0)
    luck = utility + random.gumbel(size=len(rows))
    table.loc[is_none, ["price", "brand"]] = None
    return table.assign(chosen=(luck == luck.groupby(table["task"]).transform("max")).astype(int))


TABLE = survey()
PRICE = TABLE["price"].to_numpy().reshape(SETS, 4)[:, :3]
IS_Y = (TABLE["brand"] == "Y").to_numpy().reshape(SETS, 4)[:, :3]


def read():
    ids = {"set_id": "task", "item": "option", "chosen": "chosen", "person": "person"}
    return sda.read_choices(TABLE, **ids, attributes=["price", "brand"], none="none")


def predicted(model):
    return model.predict(TABLE)["probability"].to_numpy().reshape(SETS, 4)


def with_none(utilities, none):
    return np.column_stack([utilities, np.broadcast_to(none, SETS)])


def utilities(b):
    return with_none(b["price"] * PRICE + b["brand = Y"] * IS_Y, b["none of these"])


def test_a_logit():
    model = sda.fit(read(), "mnl")
    table = model.coefficients()
    shares = softmax(utilities(table["estimate"]), axis=1)
    np.testing.assert_allclose(shares, predicted(model), atol=1e-10)

    # The errors of a logit on the columns as they are in the table.
    x = np.dstack([with_none(PRICE, 0), with_none(IS_Y, 0), with_none(0 * PRICE, 1)])
    centred = x - (shares[:, :, None] * x).sum(axis=1, keepdims=True)
    classical = np.linalg.inv(np.einsum("so,soi,soj->ij", shares, centred, centred))
    picked = centred[TABLE["chosen"].to_numpy().reshape(SETS, 4) == 1]
    influence = picked.reshape(PEOPLE, EACH, 3).sum(axis=1) @ classical
    clustered = PEOPLE / (PEOPLE - 1) * (influence**2).sum(axis=0)
    np.testing.assert_allclose(table["standard_error"] ** 2, classical.diagonal(), rtol=1e-6)
    np.testing.assert_allclose(table["clustered_error"] ** 2, clustered, rtol=1e-6)


def test_a_logit_with_a_coefficient_for_each_option():
    model = sda.fit(read(), "mnl", by_option=["price"])
    b = model.coefficients()["estimate"]
    slopes = np.array([b[f"price [{option}]"] for option in "abc"])
    constants = np.array([b.get(f"option = {option}", 0) for option in "abc"])
    by_hand = with_none(constants + slopes * PRICE + b["brand = Y"] * IS_Y, b["none of these"])
    np.testing.assert_allclose(softmax(by_hand, axis=1), predicted(model), atol=1e-10)


@pytest.mark.slow
def test_a_mixed_logit():
    model = sda.fit(read(), "mixed_mnl")
    b = model.coefficients()["estimate"]
    nodes, weights = np.polynomial.hermite_e.hermegauss(9)
    shares = 0
    for i, j in np.ndindex(9, 9):
        shift = nodes[i] * b["sd of price"] * PRICE + nodes[j] * b["sd of brand = Y"] * IS_Y
        shares += weights[i] * weights[j] * softmax(utilities(b) + with_none(shift, 0), axis=1)
    np.testing.assert_allclose(shares / weights.sum() ** 2, predicted(model), atol=0.003)


@pytest.mark.slow
@expects("The lambda of")
def test_a_nested_logit():
    model = sda.fit(read(), "mcfadden", nests="brand")
    b = model.coefficients()["estimate"]
    scores = utilities(b)
    for nest, belongs in {"X": ~IS_Y, "Y": IS_Y}.items():
        dissimilarity = b[f"lambda of brand = {nest}"]
        scaled = utilities(b)[:, :3] / dissimilarity
        inclusive = logsumexp(np.where(belongs, scaled, -1e9), axis=1, keepdims=True)
        scores[:, :3][belongs] = (scaled + (dissimilarity - 1) * inclusive)[belongs]
    np.testing.assert_allclose(softmax(scores, axis=1), predicted(model), atol=1e-8)


@pytest.mark.slow
def test_each_persons_part_worths():
    model = sda.fit(read(), "sda_personal").given(TABLE)
    people = model.people().loc[[str(person) for person in range(PEOPLE)]]
    b = {name: column.to_numpy().repeat(EACH)[:, None] for name, column in people.items()}
    by_hand = b["price"] * PRICE + np.where(IS_Y, b["brand = Y"], b["brand = X"])
    shares = softmax(with_none(by_hand, b["none of these"][:, 0]), axis=1)
    # A posterior mean stands in for the whole posterior, and a line for the curve of price.
    np.testing.assert_allclose(shares.mean(axis=0), predicted(model).mean(axis=0), atol=0.015)
    assert np.abs(shares - predicted(model)).mean() < 0.02


@pytest.mark.parametrize("name", ["mnl", "mixed_mnl"])
def test_a_model_from_the_second_release(name, tmp_path):
    """It was fitted to the same survey, and stored "none" against an average option."""
    stored, columns = sda.load(STORED / f"{name}.sda"), ["estimate", "clustered_error"]
    table, refitted = stored.coefficients(), sda.fit(read(), name).coefficients()
    pd.testing.assert_frame_equal(table[columns], refitted[columns], rtol=1e-4)
    assert table["standard_error"].isna().tolist() == (table.index == "none of these").tolist()
    stored.save(tmp_path / "again.sda")
    pd.testing.assert_frame_equal(sda.load(tmp_path / "again.sda").coefficients(), table)
