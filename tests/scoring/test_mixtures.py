"""A crowd's probabilities, against a loop over sets and draws."""

import numpy as np
import pytest
import torch
from scipy.special import softmax

from sda_core.scoring import mixtures
from sda_core.scoring.mixtures import Draws
from sda_core.scoring.sets import Sets

SIZES = [3, 2, 3, 1, 5, 2, 3, 3]


@pytest.mark.parametrize("choosers", [1, 3])
def test_ragged_sets_with_guessers(choosers, monkeypatch):
    monkeypatch.setattr(mixtures, "UTILITIES_AT_ONCE", 50)
    random = np.random.default_rng(0)
    columns, tastes = random.normal(size=(sum(SIZES), 4)), random.normal(size=(choosers, 4, 7))
    guessing, chooser = np.array([0.2, 0, 1])[:choosers], np.arange(len(SIZES)) % choosers
    expected = [
        (1 - guessing[who]) * softmax(rows @ tastes[who], axis=0).mean(axis=1)
        + guessing[who] / len(rows)
        for who, rows in zip(chooser, np.split(columns, np.cumsum(SIZES)[:-1]), strict=True)
    ]
    draws = Draws.of(torch.tensor(tastes), torch.tensor(guessing))
    sets = Sets(torch.tensor(SIZES))
    logs = draws.log_probability(sets, torch.tensor(columns), torch.tensor(chooser))
    np.testing.assert_allclose(logs.exp(), np.concatenate(expected), rtol=1e-12)


def test_a_hopeless_option_has_a_finite_log_probability():
    draws = Draws.of(torch.ones(1, 1, 2).double())
    columns = torch.tensor([[0.0], [-1e6]]).double()
    logs = draws.log_probability(Sets(torch.tensor([2])), columns, torch.tensor([0]))
    assert logs[0] == 0
    assert -1e6 <= logs[1] < -700
