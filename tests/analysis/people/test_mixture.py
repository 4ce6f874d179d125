"""The shortcut that stands for refitting without each person."""

from dataclasses import replace

import pytest
import torch

from sda_core.analysis.people.mixture import fit_mixture, left_out
from tests.training.personal.test_segments import seen_through_noise


def test_one_newton_step_costs_people_what_refitting_without_them_does():
    tastes = torch.tensor([[-1.0]] * 40 + [[1.0]] * 40)
    tastes += 0.5 * torch.randn(80, 1, generator=torch.Generator().manual_seed(1))
    answers = seen_through_noise(tastes, noise=0.3, draws=128)[1]
    mixture = fit_mixture(answers, 2)
    fitted, refitted = mixture.posterior(answers)[0], torch.zeros(80, dtype=torch.float64)
    for fold in torch.arange(80).view(-1, 20).T:
        others = replace(answers, weight=answers.weight.index_fill(0, fold, 0))
        refitted[fold] = fit_mixture(others, 2).posterior(answers)[0][fold]
    optimism = float((fitted - refitted).sum())
    assert optimism > 1
    assert float((fitted - left_out(answers, mixture)).sum()) == pytest.approx(optimism, rel=0.5)
