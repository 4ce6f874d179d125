"""The ensemble: its members, its grouping by mechanism, and its bands."""

import numpy as np
import pandas as pd
import pytest
import torch
from scipy.special import softmax

import sda_core as sda
from sda_core.model.tensors import to_batch
from sda_core.scoring import mixtures
from sda_core.scoring.sets import Sets
from tests.worlds import World, read_trips, trips

pytestmark = pytest.mark.slow
TABLE = trips(40, seed=1)


def test_its_score_is_the_mean_of_its_members(fitted):
    model = fitted("sda_ensemble")
    logs = [np.log(member.predict(TABLE)["probability"]) for member in model.members]
    odds = np.exp(pd.concat(logs, axis=1).mean(axis=1))
    expected = odds / odds.groupby(TABLE["trip"]).transform("sum")
    np.testing.assert_allclose(model.predict(TABLE)["probability"], expected)
    assert not np.allclose(logs[0], logs[1])


def test_a_taste_gives_the_shares_of_two_equal_crowds():
    score, leaning = np.random.default_rng(0).normal(size=(2, 5))
    crowds = (softmax(score + leaning) + softmax(score - leaning)) / 2
    sets, g, h = (
        Sets(torch.tensor([5])),
        torch.tensor(score)[:, None],
        torch.tensor(leaning)[:, None, None],
    )
    term = mixtures.two_point_term(h, mixtures.two_point_reference(sets, g[:, :, None], h))
    np.testing.assert_allclose(softmax(score + term.flatten().numpy()), crowds)


def test_mechanisms_sum_to_each_attributes_term(fitted):
    model = fitted("sda_ensemble")
    terms = pd.DataFrame(model.explain(TABLE).contribution)
    parts = model.scorer.by_mechanism(to_batch(model.read(TABLE), model.encoding))
    expected = terms - terms.groupby(TABLE["trip"]).transform("mean")
    np.testing.assert_allclose(parts.sum(dim=2), expected, atol=1e-9)


def test_planted_reference_points_are_found_and_a_logit_gets_few():
    credited = {}
    for aversion in (None, 2.25):
        world = World([[1, 0], [0, 1]], aversion)
        model, (test, _, truth) = (
            sda.fit(world.draw(5_000)[0], "sda_ensemble"),
            world.draw(1_000, 1),
        )
        assert np.abs(model.predict(test)["probability"] - truth).mean() < 0.025
        credited[aversion] = sda.Dimensions(model, test).mechanisms()["reference points"].mean()
    assert credited[2.25] > 2 * credited[None]


def test_bands_hold_the_estimate_and_widen_away_from_the_data(fitted):
    start = sda.WhatIf.start(fitted("sda_ensemble"), TABLE.query("trip == 't000'"))
    price = float(TABLE["price"][0])
    near, far = (start.change("option 1", {"price": to}).bands() for to in (price - 1, price - 40))
    assert near["after"].between(near["after_low"], near["after_high"]).all()
    widths = [(own["change_high"] - own["change_low"])["option 1"] for own in (near, far)]
    assert 0 < 3 * widths[0] < widths[1]


def test_other_models_say_that_they_have_no_members(fitted):
    with pytest.raises(sda.SdaError, match="no members"):
        sda.WhatIf.start(fitted("lam"), TABLE.query("trip == 't000'")).bands()
    with pytest.raises(sda.SdaError, match="Only an ensemble"):
        sda.Dimensions(fitted("mnl"), read_trips(TABLE)).mechanisms()
