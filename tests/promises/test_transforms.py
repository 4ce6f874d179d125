"""Models, scenarios and a workspace that version 1 stored with transforms."""

import json
import shutil
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import sda_core as sda
from sda_core.runs.comparisons import Comparisons
from sda_core.runs.datasets import Datasets
from sda_core.runs.library import Library
from sda_core.runs.scenarios import Scenarios
from sda_core.runs.workspace import Workspace

V1 = Path(__file__).with_name("v1") / "transforms"
EXPECTED = json.loads((V1 / "expected.json").read_text(encoding="utf-8"))
PROBABILITIES = pd.read_csv(V1 / "probabilities.csv")
SPRING, AUTUMN = EXPECTED["datasets"]


@pytest.fixture
def stored(workspace):
    shutil.copytree(V1 / "workspace", workspace)
    return Workspace(workspace)


@pytest.mark.parametrize("name", PROBABILITIES.columns)
def test_a_model_with_transforms_predicts_the_same(name):
    found = sda.load(V1 / "models" / f"{name}.sda").predict(V1 / "spring.csv")["probability"]
    np.testing.assert_allclose(found[: len(PROBABILITIES)], PROBABILITIES[name], atol=1e-8)


def test_a_transforms_name_stays_in_the_table_and_the_coefficients():
    model = sda.load(V1 / "models" / "log_mnl.sda")
    data = sda.read_choices(V1 / "spring.csv", recipe=model.roles)
    np.testing.assert_allclose(data.table["log price"], np.log1p(data.table["price"]))
    for fitted in (model, sda.fit(data, "mnl")):
        assert fitted.coefficients()["estimate"].to_dict() == pytest.approx(EXPECTED["estimates"])


def test_a_table_with_only_the_transformed_columns_is_scored():
    model = sda.load(V1 / "models" / "log_mnl.sda")
    table = model.read(V1 / "spring.csv").table.drop(columns=["price", "distance", "wait"])
    found = model.predict(table)["probability"]
    np.testing.assert_allclose(found[: len(PROBABILITIES)], PROBABILITIES["log_mnl"], atol=1e-8)


def test_a_scenario_that_names_a_transform(stored):
    run = stored.open(EXPECTED["datasets"][SPRING]["run"])
    outcome = sda.Market(run.model(), run.data()).simulate(Scenarios(stored).find("Logged"))
    assert outcome.shares()["after"].to_dict() == pytest.approx(EXPECTED["shares"])


@pytest.mark.parametrize("dataset", [SPRING, AUTUMN])
def test_each_dataset_run_and_comparison_opens(dataset, stored):
    expected = EXPECTED["datasets"][dataset]
    run = stored.open(expected["run"])
    for data in (run.data(), Datasets(stored).data(dataset)):
        _, test = run.request.settings.split(data)
        assert sda.evaluate(run.model(), test)["log_loss"] == pytest.approx(expected["log_loss"])
    found = Comparisons(stored).open(expected["comparison"]).so_far()
    assert found.verdict.log_loss == pytest.approx(expected["ladder"])


def test_each_run_and_comparison_is_joined_to_its_own_dataset(stored):
    library = Library(stored)
    for dataset, expected in EXPECTED["datasets"].items():
        assert list(library.runs_on(dataset)) == [expected["run"]]
        assert list(library.comparisons_on(dataset)) == [expected["comparison"]]
    assert library.title_of(stored.open(EXPECTED["datasets"][AUTUMN]["run"])) == "Autumn, renamed"


def test_a_dataset_that_was_stored_without_its_prices_gets_them_back(stored):
    prices = pd.read_csv(V1 / "spring.csv")["price"]
    assert Datasets(stored).data(SPRING).table["price"].tolist() == prices.tolist()
