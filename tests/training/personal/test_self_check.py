"""A fit that is plainly not its model's best starts again, or says so."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

import sda_core as sda
from sda_core.training.personal import search
from tests.training.personal.shoppers import answers, read, tastes

pytestmark = pytest.mark.slow


def test_a_fit_that_misses_its_own_shares_has_not_converged(tmp_path):
    random = np.random.default_rng(0)
    price = random.uniform(1, 5, (900, 3))
    luck = -price + [1.5, 0, 0] + random.gumbel(size=price.shape)
    table = pd.DataFrame({"price": price.ravel(), "mode": ["car", "bus", "rail"] * 900}).assign(
        trip=np.arange(900).repeat(3), chosen=(luck == luck.max(axis=1, keepdims=True)).ravel()
    )
    data = sda.read_choices(table, set_id="trip", item="mode", chosen="chosen", attributes="price")
    assert sda.fit(data).converged
    with pytest.warns(sda.DataWarning, match="has not converged"):
        sda.fit(data, constants=False).save(tmp_path / "m.sda")
    model = sda.load(tmp_path / "m.sda")
    assert not model.converged
    shares = table.groupby("mode")["chosen"].mean()
    assert any(
        f'"{mode}"' in model.cautions()[0] and f"{shares[mode]:.0%}" in model.cautions()[0]
        for mode in shares.index
    )


def test_a_fit_that_sticks_below_the_logit_starts_again(monkeypatch):
    data, maximise, calls = read(answers(tastes(80), 10)), search.maximise, []

    def stuck_at_first(likelihood, theta, *rest):
        if not calls:
            likelihood.solver, theta = replace(likelihood.solver, max_iter=1), -theta
        calls.append(theta)
        return maximise(likelihood, theta, *rest)

    usual = sda.fit(data)
    monkeypatch.setattr(search, "maximise", stuck_at_first)
    model = sda.fit(data)
    assert "Starting again" in {epoch.stage for epoch in model.record.history}
    assert model.converged
    assert model.log_likelihood == pytest.approx(usual.log_likelihood, abs=3)
