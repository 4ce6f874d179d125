"""In release 0.2, `log` was log(1 + x) and a weight was a frequency. What it stored still is."""

import json
import shutil
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import sda_core as sda
from sda_core.choices.fingerprint import fingerprint
from sda_core.runs.comparisons import Comparisons
from sda_core.runs.datasets import Datasets
from sda_core.runs.scenarios import Scenarios
from sda_core.runs.workspace import Workspace
from sda_core.training.studies import study_name
from tests.marks import expects

V2 = Path(__file__).with_name("v2") / "log-and-weights"
SHOP = V2 / "shop.csv"
EXPECTED = json.loads((V2 / "expected.json").read_text(encoding="utf-8"))
PROBABILITIES = pd.read_csv(V2 / "probabilities.csv")
# "copies" are counts in the form that release 0.1 stored them in.
DATASETS = EXPECTED["datasets"]

pytestmark = expects("identical attributes")


@pytest.fixture
def stored(workspace):
    shutil.copytree(V2 / "workspace", workspace)
    return Workspace(workspace)


@pytest.mark.parametrize("name", DATASETS)
def test_a_recipe_a_dataset_and_a_run_give_the_same_fit(name, stored):
    expected = DATASETS[name]
    by_recipe = sda.read_choices(SHOP, recipe=V2 / f"{name}.recipe.json")
    kept = Datasets(stored).data(expected["dataset"]), stored.open(expected["run"]).data()
    for data in (by_recipe, *kept):
        model = sda.fit(data, "mnl")
        assert model.log_likelihood == pytest.approx(expected["log_likelihood"])
        assert model.bic == pytest.approx(expected["bic"])
        for column, figures in expected["coefficients"].items():
            assert model.coefficients()[column].to_dict() == pytest.approx(figures)


@pytest.mark.parametrize("name", DATASETS)
def test_a_dataset_keeps_its_fingerprint_and_its_studies(name, stored):
    data = Datasets(stored).data(DATASETS[name]["dataset"])
    assert fingerprint(data) == DATASETS[name]["fingerprint"]
    assert study_name(data, "mlp") == DATASETS[name]["study_name"]


@pytest.mark.parametrize("name", DATASETS)
def test_a_run_predicts_and_scores_the_same(name, stored):
    model = stored.open(DATASETS[name]["run"]).model()
    np.testing.assert_allclose(model.predict(SHOP)["probability"], PROBABILITIES[name], atol=1e-8)
    assert sda.evaluate(model, SHOP)["log_loss"] == pytest.approx(DATASETS[name]["log_loss"])


def test_a_model_predicts_the_same_and_again_once_saved_anew(tmp_path):
    sda.load(V2 / "sda_personal.sda").save(tmp_path / "again.sda")
    for path in (V2 / "sda_personal.sda", tmp_path / "again.sda"):
        found = sda.load(path).predict(SHOP)["probability"]
        np.testing.assert_allclose(found, PROBABILITIES["sda_personal"], atol=1e-8)


def test_a_scenario(stored):
    run = stored.open(DATASETS["picks"]["run"])
    outcome = sda.Market(run.model(), run.data()).simulate(Scenarios(stored).find("Logged"))
    assert outcome.shares()["after"].to_dict() == pytest.approx(EXPECTED["shares"])


def test_a_comparison(stored):
    kept = Comparisons(stored).open(EXPECTED["comparison"])
    assert fingerprint(kept.data()) == DATASETS["picks"]["fingerprint"]
    assert kept.so_far().table()["log_loss"].to_dict() == pytest.approx(EXPECTED["compared"])


@pytest.mark.slow
def test_a_study_goes_on(stored, tmp_path):
    journal = shutil.copy(V2 / "study.journal", tmp_path)
    data = Datasets(stored).data(DATASETS["picks"]["dataset"])
    study = sda.tune(data, "mlp", trials=2, storage=journal).study
    assert [study.trials[0].score] == EXPECTED["trials"]
    entries = map(json.loads, Path(journal).read_text(encoding="utf-8").splitlines())
    assert len({entry["study_name"] for entry in entries if "study_name" in entry}) == 1
