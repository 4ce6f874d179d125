"""The personal fitter's hand-written steps, against plain integration and autograd."""

import copy
from dataclasses import replace

import pytest
import torch
from torch.autograd.functional import jacobian
from torch.func import functional_call
from torch.nn.utils import parameters_to_vector

import sda_core as sda
from sda_core.model.tensors import to_batch
from sda_core.scoring import mixtures
from sda_core.scoring.personal.scorer import Personal
from sda_core.training.personal.derivatives import MOST_PASSES, Piece, _Columns
from tests.worlds import read_trips, trips


def derivatives_both_ways(scorer, batch):
    """The fitter's, and a function for each person's log-likelihood by a great many draws."""
    named = dict(scorer.named_parameters())
    start, size = parameters_to_vector(named.values()), scorer.layout.tastes + 1
    latent = mixtures.normal_draws(size, 2**14, 0)

    def by_person(vector):
        parts = vector.split([own.numel() for own in named.values()])
        own = {name: part.view_as(named[name]) for name, part in zip(named, parts, strict=True)}
        columns = functional_call(_Columns(scorer), {f"scorer.{n}": own[n] for n in own}, batch)
        utility = columns[:, -1:]
        if scorer.tastes:
            of_tastes = {n.removeprefix("tastes."): own[n] for n in own if n.startswith("tastes.")}
            utility = columns @ functional_call(scorer.tastes, of_tastes, latent)
        logs = batch.sets.log_softmax(utility)
        by_set = torch.column_stack([logs[batch.picks > 0], -batch.sets.sizes.double().log()])
        whole = by_set.new_zeros(int(batch.person.max()) + 1, by_set.shape[1])
        whole = whole.index_add(0, batch.person, by_set).exp()
        return (0.9 * whole[:, :-1].mean(dim=1) + 0.1 * whole[:, -1]).log(), logs

    piece = Piece(batch, size, 4096, MOST_PASSES, seed=0)
    found = piece.derivatives(copy.deepcopy(scorer), torch.arange(len(start)), torch.tensor(0.1))
    return found, by_person, start


def test_each_persons_gradient_with_tastes_integrated_out(model, survey):
    batch = to_batch(model.read(survey[survey["task"] % 14 < 4].head(48)), model.encoding)
    found, by_person, at = derivatives_both_ways(model.scorer, batch)
    expected = jacobian(lambda vector: by_person(vector)[0], at)
    assert expected.abs().max() > 0.5
    torch.testing.assert_close(found.gradients, expected, atol=0.02, rtol=0.03)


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
    found, by_person, at = derivatives_both_ways(scorer, batch)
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
