"""With no option given, every interface fits the same model, and it invents nothing."""

import time
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import torch

import sda_core as sda
from sda_core.model.held_out import Gain
from sda_core.runs.library import Library
from sda_core.runs.workspace import Workspace
from sda_core.training.distributed import find_device
from tests.choosers import choose, offers, read
from tests.marks import expects
from tests.pages import press, visit
from tests.terminal import run_sda

pytestmark = expects("identical attributes", "The attributes are")
HERE = Path(__file__).parent


@pytest.mark.slow
def test_the_library_the_command_and_the_page_fit_one_model(tmp_path):
    survey = sda.load_example("electricity").table
    survey[survey["person"].isin(survey["person"].unique()[:60])].to_csv(
        path := tmp_path / "survey.csv", index=False
    )
    data = sda.read_choices(path, set_id="question", item="offer", chosen="chosen", person="person")
    expected = sda.fit(data)
    assert (expected.spec.name, expected.record.sets) == ("sda_personal", len(data))

    roles = "--set question --item offer --chosen chosen --person person"
    assert not run_sda("train", path, *roles.split(), "--out", tmp_path / "m.sda")
    dataset = Library(Workspace()).datasets.add(data, "Survey")
    press(visit("train", dataset=dataset), "Start training")
    (run,) = Library(Workspace()).runs_on(dataset).values()
    while run.training.status().active:
        time.sleep(0.2)
    assert "log_loss" in run.training.status().scores
    for model in (sda.load(tmp_path / "m.sda"), run.model()):
        np.testing.assert_allclose(model.log_probability(data), expected.log_probability(data))


@pytest.mark.slow
def test_two_kinds_of_logit_chooser_never_break_regularity():
    x = offers(2_400)
    thrifty = (np.arange(len(x)) // 8 % 2 == 0)[:, None]
    table = choose(x, np.where(thrifty, x @ [-2.2, 0.2], x @ [-0.25, 2.2]), each=8)
    model, kept = sda.fit(read(table)), table["item"] != "c"
    after = model.predict(table[kept].drop(columns="chosen"))["probability"]
    assert (after >= model.predict(table)["probability"][kept] - 1e-6).all()


@pytest.mark.slow
def test_people_who_all_take_the_cheapest_show_no_context():
    random = np.random.default_rng(7)
    # Five price points with some cents added, so that prices often nearly tie, and sometimes do.
    price = (
        random.choice([100, 125, 150, 175, 200], (2_400, 3))
        + random.integers(100, size=(2_400, 3)) / 100
    )
    x = np.stack([price, random.integers(1, 6, price.shape)], axis=2)
    assert sda.verdict(read(choose(x, -1e5 * price, each=8))).conclusion != "context"


@pytest.mark.slow
@pytest.mark.parametrize("seed", range(3))
def test_idle_questions_do_not_make_people_differ(seed):
    table, random = choose(offers(800, seed), each=8, seed=seed), np.random.default_rng(seed)
    answers = {f"q{n}": random.integers(1, 6, 100)[table["person"]] for n in range(12)}
    data = read(table.assign(**answers))
    assert not sda.People(sda.fit(data), data).spread()["differ"].any()


@pytest.mark.parametrize(
    ("gain", "standing"),
    [
        (Gain(0.0008, 0.0002, 0.0014), "level"),
        (Gain(-0.0008, -0.0014, -0.0002), "level"),
        (Gain(0.0, -0.002, 0.002), "level"),
        (Gain(0.001, -0.02, 0.022), "unclear"),
        (Gain(0.02, 0.01, 0.03), "better"),
        (Gain(-0.02, -0.03, -0.01), "worse"),
    ],
)
def test_a_negligible_gap_is_no_finding(gain, standing):
    assert gain.standing == standing


@pytest.mark.slow
def test_where_the_truth_is_a_logit_the_model_neither_beats_it_nor_trails_it():
    fits = (sda.fit(read(choose(offers(1_500, seed), seed=seed))) for seed in range(6))
    assert {fit.record.held_out.over_logit.standing for fit in fits} <= {"level", "unclear"}


@pytest.mark.parametrize("order", [["price", "tier", "support"], ["tier", "price", "support"]])
def test_one_price_for_each_tier_has_no_coefficient(order):
    roles = {"set_id": "set", "item": "alt", "chosen": "chosen", "person": "person"}
    data = sda.read_choices(HERE / "one-price-per-tier.csv", attributes=order, **roles)
    with pytest.warns(sda.DataWarning, match='"price" cannot be estimated'):
        terms = sda.fit(data, "mnl").coefficients().index
    assert sorted(terms) == ["support = mail", "tier = basic", "tier = plus"]


def test_a_nests_lambda_is_shown_and_above_one_is_named(tmp_path):
    """The figures are from maximising McFadden's likelihood directly, with SciPy."""
    data = sda.read_choices(HERE / "nested.csv", set_id="set", item="mode", chosen="chosen")
    with pytest.warns(sda.DataWarning, match="lambda of nest = public is 1.8"):
        sda.fit(data, "mcfadden", nests="nest").save(tmp_path / "m.sda")
    model = sda.load(tmp_path / "m.sda")
    found = model.coefficients()
    assert found["estimate"]["cost"] == pytest.approx(-0.754, abs=0.002)
    assert found["estimate"]["lambda of nest = public"] == pytest.approx(1.855, abs=0.01)
    assert found["standard_error"].to_numpy() == pytest.approx(_nested_errors(found), rel=0.01)
    assert "lambda is 1.8" in model.cautions()[0]


def _nested_errors(found):
    table = pd.read_csv(HERE / "nested.csv").pivot(index="set", columns="mode")
    cost, picks = (
        torch.tensor(table[own][["car", "bus", "rail"]].to_numpy(float))
        for own in ("cost", "chosen")
    )

    def log_likelihood(theta):
        own, slope, dissimilarity = theta
        public = slope * cost[:, 1:] / dissimilarity
        public = public + (dissimilarity - 1) * public.logsumexp(1, keepdim=True)
        return (torch.column_stack([own + slope * cost[:, 0], public]).log_softmax(1) * picks).sum()

    at = torch.tensor(found["estimate"].to_numpy())
    return (-torch.autograd.functional.hessian(log_likelihood, at)).inverse().diag().sqrt().numpy()


@pytest.mark.parametrize("name", ["mnl", pytest.param("mixed_mnl", marks=pytest.mark.slow)])
def test_a_logit_checks_a_declared_direction(name):
    data = read(choose(offers(300)))
    assert sda.fit(data, name, less_is_better="price").record.notes == ()
    with pytest.warns(sda.DataWarning, match='"quality" runs against'):
        sda.fit(data, name, less_is_better="quality")


def test_no_gpu_is_taken_unasked(monkeypatch):
    monkeypatch.setattr(torch.cuda, "is_available", lambda: True)
    monkeypatch.setattr(torch.cuda, "device_count", lambda: 1)
    devices, real = set(), find_device
    monkeypatch.setattr(
        "sda_core.training.fit.find_device",
        lambda name: devices.add(str(real(name))) or real("cpu"),
    )
    data = read(choose(offers(100)))
    sda.refit(sda.fit(data, "mnl"), data, count=2)
    sda.compare(data, ["mnl"], splits=1)
    assert devices == {"cpu"}
