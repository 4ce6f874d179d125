"""What every model in the catalog promises."""

import copy

import numpy as np
import pandas as pd
import pytest
import torch

import sda_core as sda
from sda_core.model.tensors import to_batch
from tests.marks import EVERY_MODEL, expects
from tests.worlds import read_trips, trips

TABLE = trips(40, seed=1)


@pytest.fixture(params=EVERY_MODEL)
def model(request, fitted):
    return fitted(request.param)


def probability(model, table):
    return model.predict(table)["probability"]


def test_probabilities_sum_to_one(model):
    np.testing.assert_allclose(probability(model, TABLE).groupby(TABLE["trip"]).sum(), 1)


@expects("cannot be trusted")
def test_huge_values_still_give_probabilities(model):
    table = TABLE.assign(price=TABLE["price"] * 1e30 * (-1) ** np.arange(len(TABLE)))
    np.testing.assert_allclose(probability(model, table).groupby(table["trip"]).sum(), 1)


def test_reordering_options_reorders_results(model):
    shuffled = TABLE.sample(frac=1, random_state=0)
    result = model.predict(shuffled)
    ids = ["trip", "option", "person", "chosen"]
    pd.testing.assert_frame_equal(result[ids], shuffled[ids])
    np.testing.assert_allclose(result["probability"].sort_index(), probability(model, TABLE))


def test_other_sets_change_nothing(model):
    alone = pd.concat(probability(model, one) for _, one in TABLE.groupby("trip"))
    np.testing.assert_allclose(alone, probability(model, TABLE))


def test_contributions_sum_to_the_score(model):
    terms = model.explain(TABLE).to_frame()
    assert list(terms.columns) == [
        *("trip", "option", "dimension", "value", "reference"),
        *("relative", "perceived", "weight", "contribution"),
    ]
    if model.offers.causes:
        np.testing.assert_allclose(terms["contribution"], terms["weight"] * terms["perceived"])
    else:
        assert len(terms) == len(TABLE)
        assert terms[["reference", "weight"]].isna().all(axis=None)
    odds = np.exp(terms.groupby(["trip", "option"])["contribution"].sum())
    np.testing.assert_allclose(
        odds / odds.groupby("trip").transform("sum"), probability(model, TABLE)
    )


@pytest.mark.parametrize("size", [1, 4])
def test_lone_and_tied_options_have_finite_values_and_gradients(model, size):
    table = TABLE.iloc[[0] * size].assign(option=range(size), chosen=[1] + [0] * (size - 1))
    np.testing.assert_allclose(probability(model, table), 1 / size)
    scorer = copy.deepcopy(model.scorer).requires_grad_()
    batch = to_batch(model.read(table), model.encoding)
    batch.x.requires_grad_()
    scores = scorer(batch).score
    (scores.sum() + batch.sets.log_softmax(scores)[0]).backward()
    assert scores.isfinite().all()
    assert all(torch.isfinite(leaf.grad).all() for leaf in (batch.x, *scorer.parameters()))


def test_a_saved_model_predicts_the_same(model, tmp_path):
    model.save(tmp_path / "model.sda")
    again = sda.load(tmp_path / "model.sda")
    pd.testing.assert_frame_equal(again.predict(TABLE), model.predict(TABLE), check_exact=True)
    assert (again.roles, again.record, again.spec) == (model.roles, model.record, model.spec)


def test_it_learns_something(model):
    test = read_trips(trips(600, seed=2))
    gain = np.log(test.sizes).mean() - sda.evaluate(model, test)["log_loss"]
    assert gain == pytest.approx(0, abs=1e-12) if model.spec.name == "random" else gain > 0.1


def test_unlabelled_data_is_scored(model):
    result = model.predict(TABLE.drop(columns=["chosen", "person"]))
    assert list(result.columns) == ["trip", "option", "probability"]
    np.testing.assert_allclose(result["probability"], probability(model, TABLE))
