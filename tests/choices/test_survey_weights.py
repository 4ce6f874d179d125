"""Only the proportions of survey weights count, and unequal ones make a sample less sure."""

import numpy as np
import pandas as pd
import pytest
from scipy.optimize import minimize
from scipy.special import log_softmax

import sda_core as sda
from sda_core.choices import stream
from sda_core.choices.fingerprint import fingerprint
from sda_core.model.held_out import Gain
from tests.choosers import DEARER, ROLES, choose, offers, read

X = offers(400)
TABLE = choose(X)
PICKS = TABLE["chosen"].to_numpy().reshape(-1, 3)
W = np.random.default_rng(1).lognormal(5, 1, 80).repeat(5)
WEIGHTED = TABLE.assign(w=W.repeat(3))
NOBODY = {"person": None, "leave_out": "person"}


def worked(cluster):
    """The weighted logit's estimates, sandwich errors and log-likelihood, at weights of mean 1."""
    w = W / W.mean()
    best = minimize(lambda b: -w @ (PICKS * log_softmax(X @ b, axis=1)).sum(axis=1), [0, 0])
    p = np.exp(log_softmax(X @ best.x, axis=1))
    z = X - np.einsum("so,sot->st", p, X)[:, None]
    bread = np.linalg.inv(np.einsum("s,so,sot,sou->tu", w, p, z, z))
    scores = pd.DataFrame(np.einsum("s,so,sot->st", w, PICKS, z)).groupby(cluster).sum().to_numpy()
    covariance = bread @ scores.T @ scores @ bread * len(scores) / (len(scores) - 1)
    return best.x, np.sqrt(covariance.diagonal()), -best.fun


@pytest.mark.parametrize(("options", "each"), [({}, 5), (NOBODY, 1)])
def test_a_logit_agrees_with_the_sandwich_written_out(options, each):
    model = sda.fit(read(WEIGHTED, weight="w", **options), "mnl")
    estimates, errors, log_likelihood = worked(np.arange(400) // each)
    np.testing.assert_allclose(model.coefficients()["estimate"], estimates, rtol=1e-4)
    np.testing.assert_allclose(model.coefficients()["clustered_error"], errors, rtol=1e-4)
    assert model.bic == pytest.approx(2 * np.log(400) - 2 * log_likelihood)


@pytest.mark.slow
def test_classical_errors_match_the_spread_of_estimates_under_unequal_weights():
    """Weights that were only scaled to average 1 would give errors some 35% too small."""
    tables = [choose(X, seed=seed).assign(w=W.repeat(3)) for seed in range(60)]
    fits = [sda.fit(read(own, weight="w"), "mnl").coefficients().loc["price"] for own in tables]
    found = pd.DataFrame(fits)
    assert found["standard_error"].mean() == pytest.approx(found["estimate"].std(), rel=0.2)


@pytest.mark.parametrize("weight", [1e-4, 3, 1000])
@pytest.mark.parametrize("options", [{}, NOBODY])
def test_equal_weights_are_no_weights(weight, options):
    def figures(data):
        model = sda.fit(data, "mnl")
        return model.record, sda.Market(model, data).simulate(DEARER).shares()

    weighted = figures(read(TABLE.assign(w=weight), weight="w", **options))
    plain = figures(read(TABLE, **options))
    assert weighted[0] == plain[0]
    pd.testing.assert_frame_equal(weighted[1], plain[1])


@pytest.mark.slow
def test_equal_weights_change_neither_the_verdict_nor_the_people():
    def figures(data):
        model = sda.fit(data, "sda_personal")
        return model.record.ladder, model.spec, sda.verdict(data).summary()

    assert figures(read(TABLE.assign(w=1000), weight="w")) == figures(read(TABLE))


def test_a_held_out_gain_has_the_error_of_a_weighted_mean():
    values = X[:, 0, 0]
    gain = Gain.of(read(WEIGHTED, weight="w", **NOBODY), values)
    mean = W @ values / W.sum()
    assert gain.mean == pytest.approx(mean)
    error = np.linalg.norm(W * (values - mean)) / W.sum()
    assert gain.high - gain.mean == pytest.approx(1.968 * error, rel=1e-3)


def test_a_frequency_is_a_repeated_set_beside_a_survey_weight():
    twice = WEIGHTED["set"] % 3 == 0
    copied = pd.concat([WEIGHTED, WEIGHTED[twice].assign(set=lambda t: t["set"] + 1000)])
    counted = read(WEIGHTED.assign(n=1 + twice), weight="w", frequency="n", **NOBODY)
    pd.testing.assert_frame_equal(
        sda.fit(counted, "mnl").coefficients(),
        sda.fit(read(copied, weight="w", **NOBODY), "mnl").coefficients(),
    )


def test_the_pieces_of_a_stream_keep_their_proportions(tmp_path, monkeypatch):
    monkeypatch.setattr(stream, "SLICE_ROWS", 150)
    monkeypatch.setattr(stream, "PIECE_CELLS", 2000)
    WEIGHTED.sort_values(["w", "set"]).to_parquet(tmp_path / "sorted.parquet")
    source = sda.stream_choices(tmp_path / "sorted.parquet", weight="w", **ROLES)
    assert source.pieces > 2
    model, (estimates, _, log_likelihood) = sda.fit(source, "mnl"), worked(np.arange(400))
    np.testing.assert_allclose(model.coefficients()["estimate"], estimates, rtol=1e-4)
    assert sda.evaluate(model, source)["log_loss"] == pytest.approx(-log_likelihood / 400)


@pytest.mark.slow
def test_descent_through_a_stream_weighs_its_pieces(tmp_path, monkeypatch):
    """The file's halves have opposite tastes, and the first stands for nine people in ten."""
    monkeypatch.setattr(stream, "SLICE_ROWS", 150)
    monkeypatch.setattr(stream, "PIECE_CELLS", 1100)
    first = np.arange(400) < 200
    table = choose(X, np.where(first, -2, 2)[:, None] * X[..., 0])
    table.assign(w=np.where(first, 900, 100).repeat(3)).to_parquet(tmp_path / "sorted.parquet")
    source = sda.stream_choices(tmp_path / "sorted.parquet", weight="w", passes=50, **ROLES)
    best = sda.evaluate(sda.fit(source, "mnl"), source)["log_loss"]
    assert sda.evaluate(sda.fit(source, "mlp"), source)["log_loss"] < best + 0.02


def test_a_weight_and_a_frequency_make_different_datasets():
    kinds = ({"weight": "w"}, {"frequency": "w"}, {"leave_out": "w"})
    assert len({fingerprint(read(WEIGHTED, **own)) for own in kinds}) == 3
    with pytest.raises(sda.DataError, match="both"):
        read(WEIGHTED, weight="w", frequency="w")
