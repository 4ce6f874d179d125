"""What release 0.2 stored opens whole, and gives the same numbers. `v2/` is never remade."""

import json
import shutil
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import sda_core as sda
from sda_core.runs.comparisons import Comparisons
from sda_core.runs.datasets import Datasets
from sda_core.runs.scenarios import Scenarios
from sda_core.runs.shelves import Shelves
from sda_core.runs.trash import Trash
from sda_core.runs.workspace import Workspace
from tests.promises.links import shares_at

V2 = Path(__file__).with_name("v2")
EXPECTED = json.loads((V2 / "expected.json").read_text(encoding="utf-8"))
PROBABILITIES = pd.read_csv(V2 / "probabilities.csv")


@pytest.fixture
def stored(workspace):
    shutil.copytree(V2 / "workspace", workspace)
    return Workspace(workspace)


@pytest.fixture
def run(stored):
    return stored.open(stored.ids()[0])


@pytest.mark.parametrize("name", PROBABILITIES.columns)
def test_a_model_reads_its_file_and_predicts_the_same(name):
    found = sda.load(V2 / "models" / f"{name}.sda").predict(V2 / "survey.csv")["probability"]
    np.testing.assert_allclose(found[: len(PROBABILITIES)], PROBABILITIES[name], atol=1e-8)


def test_a_model_keeps_its_people_and_its_tests_of_context():
    model = sda.load(V2 / "models" / "knowing.sda")
    assert model.people()["price"].to_dict() == pytest.approx(EXPECTED["part_worths"])
    assert model.record.ladder.log_loss == pytest.approx(EXPECTED["own_ladder"])


def test_a_model_keeps_its_tied_amounts():
    """Without them, Electricity's price is measured across its zeros, and comes to -0.12."""
    knowing = sda.load(V2 / "models" / "tied.sda").given(sda.load_example("electricity"))
    assert knowing.people()["fixed price"].median() == pytest.approx(-0.935, abs=0.02)


def test_a_recipe_and_a_dataset_give_the_same_fit(stored):
    (dataset,) = Datasets(stored).ids()
    by_recipe = sda.read_choices(V2 / "survey.csv", recipe=V2 / "recipe.json")
    for data in (Datasets(stored).data(dataset), by_recipe):
        assert data.roles.position == "slot"
        assert sda.fit(data, "mnl").log_likelihood == pytest.approx(EXPECTED["log_likelihood"])


def test_a_run_and_a_scenario(stored, run):
    assert run.training.status().scores["log_loss"] == pytest.approx(EXPECTED["log_loss"])
    outcome = sda.Market(run.model(), run.data()).simulate(Scenarios(stored).find("Dearer"))
    assert outcome.shares()["after"].to_dict() == pytest.approx(EXPECTED["shares"])


def test_a_shelf(stored, run):
    saved = Shelves(stored).find("Spring")
    shares = saved.on(run.model(), run.data()).shares()["share"]
    assert shares.to_dict() == pytest.approx(EXPECTED["shelf"], abs=1e-3)
    assert list(saved.brief.vary["Ours"]["price"]) == [2, 3, 4]
    assert saved.costs.base == {"Ours": 1}


def test_a_comparison_with_its_verdict(stored):
    found = Comparisons(stored).open(Comparisons(stored).ids()[0]).so_far()
    assert found.table()["log_loss"].to_dict() == pytest.approx(EXPECTED["compared"])
    assert found.verdict.conclusion == "context"
    assert found.verdict.shift.typical == pytest.approx(EXPECTED["shift"])
    assert found.verdict.effects_table()["observed"].to_dict() == pytest.approx(EXPECTED["effects"])


def test_the_trash(stored):
    (trashed,) = Trash(stored).items()
    Trash(stored).restore(trashed.id)
    assert Scenarios(stored).find("Deleted").price == "price"


@pytest.mark.parametrize("link", EXPECTED["links"])
def test_a_link_gives_the_same_shares(link):
    shown = {name: pytest.approx(own, abs=1e-3) for name, own in EXPECTED["links"][link].items()}
    assert shares_at(link) == shown
