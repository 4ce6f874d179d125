"""The personal fitter's hand-written steps, against plain integration and autograd."""

from dataclasses import replace

import pytest
import torch
from torch import nn
from torch.autograd.functional import jacobian
from torch.func import functional_call

import sda_core as sda
from sda_core.model.tensors import to_batch
from sda_core.scoring import mixtures
from sda_core.scoring.personal.scorer import Personal
from sda_core.specs.solvers import EmpiricalBayes
from sda_core.training.personal.likelihood import Likelihood
from sda_core.training.personal.priors import Priors
from tests.worlds import read_trips, trips

GUESSERS = torch.tensor(0.1, dtype=torch.float64)


class Utilities(nn.Module):
    def __init__(self, scorer):
        super().__init__()
        self.scorer = scorer

    def forward(self, batch):
        columns, tastes = self.scorer.columns(batch), self.scorer.tastes
        if tastes is None:
            return columns[:, -1:]
        return columns @ tastes(mixtures.normal_draws(tastes.size, 2**14, 0))


def both_ways(scorer, batch):
    """The fitter's likelihood, with a fold for each person, and a plain one by very many draws."""
    priors = Priors.of(scorer, [*range(scorer.shape.context)])
    people = int(batch.person.max()) + 1

    def by_person(theta):
        parameters = {f"scorer.{name}": each for name, each in priors.by_name(theta).items()}
        logs = batch.sets.log_softmax(functional_call(Utilities(scorer), parameters, batch))
        by_set = torch.column_stack([logs[batch.picks > 0], -batch.sets.sizes.double().log()])
        whole = by_set.new_zeros(people, by_set.shape[1]).index_add(0, batch.person, by_set).exp()
        return (0.9 * whole[:, :-1].mean(dim=1) + 0.1 * whole[:, -1]).log(), logs

    likelihood = Likelihood(scorer, priors, batch, EmpiricalBayes(draws=4096, folds=people))
    return likelihood, by_person, priors.flattened(scorer.state_dict())


@pytest.mark.parametrize("factors", [0, 2])
def test_each_persons_gradient_with_tastes_integrated_out(model, survey, factors):
    batch = to_batch(model.read(survey[survey["task"] % 14 < 4].head(44)), model.encoding)
    structure = replace(model.spec.structure, factors=factors)
    spec, shape = (replace(each, structure=structure) for each in (model.spec, model.scorer.shape))
    scorer = Personal(spec, shape).double().requires_grad_(False)
    scorer.value.load_state_dict(model.scorer.value.state_dict())
    scorer.tastes.log_sd.fill_(-0.7)
    scorer.tastes.loadings.normal_(0, 0.3, generator=torch.Generator().manual_seed(0))
    likelihood, by_person, theta = both_ways(scorer, batch)
    expected = jacobian(lambda at: by_person(at)[0], theta)
    assert expected.abs().max() > 0.5
    sums = likelihood.information(theta, GUESSERS)
    torch.testing.assert_close(sums.gradients, expected, atol=0.02, rtol=0.03)
    total = likelihood.gradient(theta, GUESSERS).gradients[0]
    torch.testing.assert_close(total, expected.sum(dim=0), atol=0.03, rtol=0.03)
    assert sums.people.log_likelihood(GUESSERS) == pytest.approx(
        float(by_person(theta)[0].sum()), abs=0.02
    )


@pytest.mark.slow
def test_the_gradient_and_information_with_every_kind_of_context(fitted):
    model = fitted("sda_personal")
    structure = replace(
        model.spec.structure, tastes="shared", names_options=2, dominance=((0, -1), (1, -1))
    )
    spec = replace(sda.catalog()["sda_personal"], structure=structure)
    scorer = Personal(spec, replace(model.scorer.shape, structure=structure))
    torch.manual_seed(0)
    for parameter in scorer.double().requires_grad_(False).parameters():
        parameter.normal_(0, 0.2)
    batch = to_batch(
        read_trips(trips(30), person=None, leave_out="person").sample(8), model.encoding
    )
    likelihood, by_person, at = both_ways(scorer, batch)
    found = likelihood.information(at, GUESSERS)
    gradients, by_row = jacobian(by_person, at)
    torch.testing.assert_close(found.gradients, gradients)

    probability = by_person(at)[1][:, 0].exp()
    attentive = 0.9 * probability[batch.picks > 0] / by_person(at)[0].exp()
    weight = probability * batch.sets.spread(attentive)
    torch.testing.assert_close(found.information, by_row[:, 0].T * weight @ by_row[:, 0])


def test_the_jacobian_of_tastes(model):
    tastes = model.scorer.tastes
    latent = torch.linspace(-1, 1, tastes.size, dtype=torch.float64)
    expected = jacobian(lambda own: tastes(own[:, None])[:, 0], latent)
    assert tastes.one_way.any()
    torch.testing.assert_close(tastes.jacobian(latent[None])[0], expected)
