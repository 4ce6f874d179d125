"""Every hand-written gradient, against autograd."""

import copy

import pytest
import torch
from torch.autograd.functional import hessian, jacobian
from torch.distributions import Normal, kl_divergence
from torch.func import functional_call

from sda_core.model.tensors import to_batch
from sda_core.scoring.sets import Sets
from sda_core.specs.solvers import FitSettings
from sda_core.training import logit, mixed
from sda_core.training.anchored.posterior import Posterior, VariationalLearner
from sda_core.training.anchored.priors import priors
from sda_core.training.directions import Directions
from sda_core.training.task import Task
from sda_core.training.terms import Design
from tests.worlds import read_trips, trips

DATA = read_trips(trips(30).assign(count=lambda table: 1 + table["person"] % 3), frequency="count")


def task_of(model):
    return Task(DATA, model.encoding, model.spec, FitSettings(), torch.device("cpu"), None, None)


def some_numbers(*shape):
    return torch.randn(*shape, dtype=torch.float64, generator=torch.Generator().manual_seed(0))


@pytest.mark.parametrize("real", [None, torch.tensor([1, 1, 0, 1, 1, 1, 0, 1]).bool()])
def test_the_maximum_of_a_set(real):
    values = some_numbers(8, 3).round().requires_grad_()
    upstream, sizes = some_numbers(3, 3), [4, 1, 3]
    (ours,) = torch.autograd.grad(Sets(torch.tensor(sizes), real).max(values), values, upstream)
    masked = values if real is None else values.where(real[:, None], -torch.inf)
    plain = torch.stack([rows.amax(dim=0) for rows in masked.split(sizes)])
    torch.testing.assert_close(ours, torch.autograd.grad(plain, values, upstream)[0])


def test_the_logits_gradient_information_and_shares_by_set(fitted):
    batch = to_batch(DATA, fitted("mnl").encoding)
    sizes, slopes = batch.sets.sizes.tolist(), some_numbers(batch.x.shape[1])

    def by_set(at):
        sets = zip((batch.x @ at).split(sizes), batch.picks.split(sizes), strict=True)
        return torch.stack([picks @ scores.log_softmax(dim=0) for scores, picks in sets])

    found = logit.derivatives([batch], slopes)
    assert found.log_likelihood == pytest.approx(float(by_set(slopes).sum()))
    weighted = batch.picks[batch.picks > 0, None] * logit.pick_gradients(batch, slopes)
    torch.testing.assert_close(weighted, jacobian(by_set, slopes))
    torch.testing.assert_close(found.gradient, jacobian(by_set, slopes).sum(dim=0))
    torch.testing.assert_close(found.information, -hessian(lambda at: by_set(at).sum(), slopes))


def test_the_mixed_logits_information(fitted):
    task = task_of(fitted("mnl"))
    design = Design.of(task)
    likelihood = mixed.Likelihood(task, design, random=[0, 1], draws=8)
    at = some_numbers(len(design.terms) + 2) / 3

    def log_likelihood(parameters):
        return sum(
            panel.weight @ likelihood.by_person(panel, shifts, parameters.expand(panel.people, -1))
            for panel, shifts in zip(likelihood.panels, likelihood.shifts, strict=True)
        )

    torch.testing.assert_close(likelihood.at(at)[1].sum(dim=0), jacobian(log_likelihood, at))
    exact = -hessian(log_likelihood, at)
    torch.testing.assert_close(mixed._information(likelihood, at, 0.0), exact, atol=1e-3, rtol=1e-3)


def test_the_variational_gradient(fitted):
    model = fitted("sda_anchored")
    scorer, task = copy.deepcopy(model.scorer).requires_grad_(), task_of(model)
    learner = VariationalLearner(
        Posterior.around(scorer), priors(scorer, model.encoding), Directions(task), 50, 3, 0
    )
    learner.find_gradients(task.exact, torch.tensor(0.02), done=1)

    mean, log_sd = [own.clone().requires_grad_() for own in learner.parameters()]
    drawn = learner._by_name(mean + log_sd.exp() * learner.noise)
    scores = functional_call(model.scorer, drawn, task.exact).score
    loss = -0.02 * task.exact.picks @ task.exact.sets.log_softmax(scores)
    variance = learner._prior_variance((mean - learner.centre) ** 2 + log_sd.exp() ** 2).detach()
    divergence = kl_divergence(Normal(mean, log_sd.exp()), Normal(learner.centre, variance.sqrt()))
    expected = torch.autograd.grad(loss + learner.kl_weight @ divergence, [mean, log_sd])
    torch.testing.assert_close([own.grad for own in learner.parameters()], list(expected))
