"""What a release stored opens whole, and gives the same numbers. `v1/` is never remade.

Lesson links are pinned in test_links.
"""

import json
import shutil
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import sda_core as sda
from sda_core.analysis.compare.comparison import Comparison
from sda_core.records import parse_record
from sda_core.runs.comparisons import Comparisons
from sda_core.runs.datasets import Datasets
from sda_core.runs.refits import stored_refits, stored_stability
from sda_core.runs.scenarios import Scenarios
from sda_core.runs.workspace import Workspace
from tests.marks import expects

V1 = Path(__file__).with_name("v1")
EXPECTED = json.loads((V1 / "expected.json").read_text(encoding="utf-8"))
PROBABILITIES = pd.read_csv(V1 / "probabilities.csv")


@pytest.fixture
def stored(workspace):
    shutil.copytree(V1 / "workspace", workspace)
    return Workspace(workspace)


def run_of(stored, model):
    return next(
        run for run in map(stored.open, stored.ids()) if run.request.settings.model == model
    )


@pytest.mark.parametrize("name", PROBABILITIES.columns)
def test_a_model_reads_its_file_and_predicts_the_same(name):
    found = sda.load(V1 / "models" / f"{name}.sda").predict(V1 / "survey.csv")["probability"]
    np.testing.assert_allclose(found[: len(PROBABILITIES)], PROBABILITIES[name], atol=1e-8)


@expects("is missing in 9 rows")
def test_a_recipe_and_a_dataset_give_the_same_fit(stored):
    (dataset,) = Datasets(stored).ids()
    assert Datasets(stored).record(dataset).title == "Survey"
    by_recipe = sda.read_choices(V1 / "survey.csv", recipe=V1 / "recipe.json")
    for data in (Datasets(stored).data(dataset), by_recipe):
        assert sda.fit(data, "mnl").log_likelihood == pytest.approx(EXPECTED["log_likelihood"])


def test_a_run_with_its_names_scores_and_refits(stored):
    run = run_of(stored, "sda_anchored")
    model, (_, test) = run.model(), run.request.settings.split(run.data())
    assert model.names == {1: "Value for money"}
    assert len(run.learned_from(run.data())) == model.record.sets < len(run.data())
    assert run.training.status().scores["log_loss"] == pytest.approx(EXPECTED["log_loss"])
    assert sda.evaluate(model, test)["log_loss"] == pytest.approx(EXPECTED["log_loss"])
    assert stored_stability(run).table()["recurs"].tolist() == EXPECTED["recurs"]
    assert len(stored_refits(run)) == stored_stability(run).refits


def test_a_scenario(stored):
    run, scenario = run_of(stored, "sda_anchored"), Scenarios(stored).find("Every rule")
    after = sda.Market(run.model(), run.data()).simulate(scenario).shares()["after"]
    assert after.to_dict() == pytest.approx(EXPECTED["shares"])


def test_a_study_opens_and_goes_on(stored):
    run = run_of(stored, "mlp")
    assert run.study().table()["score"].tolist() == pytest.approx(EXPECTED["trials"])
    longer = sda.tune(run.data(), "mlp", trials=3, storage=run.folder / "study.journal").study
    assert longer.trials[:2] == run.study().trials


def test_a_comparison(stored):
    found = Comparisons(stored).open(Comparisons(stored).ids()[0]).so_far()
    assert found.table()["log_loss"].to_dict() == pytest.approx(EXPECTED["compared"])
    assert found.verdict.log_loss == pytest.approx(EXPECTED["ladder"])
    assert (found.verdict.kept, found.verdict.is_from_first_release) == ((), True)


@pytest.mark.parametrize(
    ("weights", "references", "mechanism"),
    [(0.01, 0.01, "both"), (0.01, -0.01, "weights"), (-0.01, -0.01, "either")],
)
def test_a_first_verdict_keeps_its_mechanism(weights, references, mechanism):
    (path,) = V1.glob("workspace/comparisons/*/compare.result.json")
    record = json.loads(path.read_text(encoding="utf-8"))
    gains = {"context": 0.02, "only_weights": weights, "only_references": references}
    for name, gain in gains.items():
        record["verdict"][name] = {"mean": gain, "low": gain - 0.005, "high": gain + 0.005}
    verdict = parse_record(json.dumps(record).encode(), Comparison, "comparison", "old").verdict
    assert (verdict.conclusion, verdict.mechanism) == ("context", mechanism)
