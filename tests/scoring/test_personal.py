"""The personal scorer as a function of its parameters, for everyone and for narrower audiences."""

from dataclasses import replace

import numpy as np
import pytest
import torch
from torch.func import functional_call, jacfwd, jacrev
from torch.nn.utils import parameters_to_vector

import sda_core as sda
from sda_core.model.narrowed import narrowed
from sda_core.model.tensors import to_batch
from sda_core.scoring.personal.population import Population
from sda_core.training.optimise import unflattened


class Shares(torch.nn.Module):
    def __init__(self, scorer):
        super().__init__()
        self.scorer = scorer

    def forward(self, batch):
        return self.scorer.log_probability(batch).exp()


def example(name):
    model, data = sda.load_pretrained(name, "sda_personal"), sda.load_example(name)
    return model, model.read(data.select(np.arange(len(data)) < 6))


def shares_of(model, data):
    """The shares as a function of one vector of parameters, and that vector as fitted."""
    module, batch = Shares(model.scorer), to_batch(data, model.encoding)
    names, like = zip(*module.named_parameters(), strict=True)

    def shares(theta):
        parameters = dict(zip(names, unflattened(theta, like), strict=True))
        return functional_call(module, parameters, (batch,))

    return shares, parameters_to_vector(like)


@pytest.mark.parametrize("name", ["decoys", "swissmetro"])
def test_forward_and_reverse_derivatives_match_differences(name):
    shares, theta = shares_of(*example(name))
    step = 1e-6 * torch.randn(len(theta), generator=torch.Generator().manual_seed(0)).double()
    difference = (shares(theta + step) - shares(theta - step)) / 2
    assert difference.abs().max() > 1e-8
    for jacobian in (jacfwd, jacrev):
        torch.testing.assert_close(jacobian(shares)(theta) @ step, difference, atol=1e-12, rtol=0)


def test_a_segment_with_everyones_tastes_predicts_as_everyone():
    model, data = example("electricity")
    error = torch.zeros_like(model.scorer.stranger_root[0])
    segment = narrowed(model, model.scorer.strangers, error, "segment")
    np.testing.assert_allclose(segment.log_probability(data), model.log_probability(data))


def test_a_segments_errors_are_those_of_its_mean_and_not_of_everyones_spread():
    model, data = example("electricity")
    size = model.scorer.tastes.size
    mean, identity = torch.full((1, size), 0.5).double(), torch.eye(size).double()
    of_spread = [
        torch.full((parameter.numel(),), float(name.startswith("tastes.")))
        for name, parameter in model.scorer.named_parameters()
    ]
    model = replace(model, covariance=torch.cat(of_spread).double().diag())

    def segment(mean):
        tastes = Population(mean, identity[None] / 2, model.scorer.guessers[None])
        return narrowed(model, tastes, 0.04 * identity, "segment")

    shares, theta = shares_of(segment(mean), data)
    jacobian = jacrev(shares)(theta)
    variance = (jacobian @ segment(mean).covariance @ jacobian.T).diagonal()
    moved = np.exp([segment(mean + 1e-6 * unit).log_probability(data) for unit in identity])
    slopes = (moved - np.exp(segment(mean).log_probability(data))) / 1e-6
    np.testing.assert_allclose(variance, 0.04 * (slopes**2).sum(axis=0), rtol=1e-3)
