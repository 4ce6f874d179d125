"""Datasets, recipes and the commands that read files."""

import io
import json
import sys

import openpyxl
import pandas as pd
import pytest

import sda_core as sda
from sda_core.cli.main import main
from sda_core.runs.datasets import Datasets
from sda_core.runs.workspace import Workspace
from tests.choices.tables import assert_same_fit, read, save, trips, wide

TRIPS = trips()
FLAGS = ["--set", "trip", "--item", "mode", "--chosen", "chosen", "--person", "person"]


@pytest.fixture
def command(monkeypatch, capsys):
    def run(*words):
        monkeypatch.setattr(sys, "argv", ["sda", *map(str, words)])
        monkeypatch.setattr("warnings.formatwarning", None)
        with pytest.raises(SystemExit) as ended:
            main()
        return ended.value.code, *capsys.readouterr()

    return run


def test_a_dataset_is_kept_renamed_and_deleted(workspace):
    kept = Datasets(Workspace())
    data = sda.read_choices(wide(TRIPS), layout="wide", chosen="choice", person="person")
    first, second = kept.add(data, "../x"), kept.add(data, "../x")
    assert kept.titles() == {second: "../x (2)", first: "../x"}
    assert_same_fit(kept.data(first), read(TRIPS))
    assert kept.data(first).notes == data.notes
    for title, refusal in (("../x (2)", "already"), ("  ", "1 to 120")):
        with pytest.raises(sda.SdaError, match=refusal):
            kept.rename(first, title)
    kept.rename(first, "<b>x</b>")
    kept.delete(second)
    assert kept.titles() == {first: "<b>x</b>"}
    assert [path.name for path in workspace.parent.iterdir()] == ["workspace"]
    with pytest.raises(sda.SdaError, match="no dataset"):
        kept.delete("..")


def test_a_damaged_dataset_says_so_and_can_be_deleted():
    kept = Datasets(Workspace())
    dataset = kept.add(read(TRIPS), "trips")
    (kept.folder / dataset / "dataset.json").write_text("{")
    assert "damaged" in kept.titles()[dataset]
    kept.delete(dataset)
    assert kept.ids() == []


def test_check_guesses_roles_and_summarises(command, tmp_path):
    status, out, err = command("check", save(tmp_path, TRIPS.to_csv(index=False)))
    shares = TRIPS[TRIPS["chosen"] == 1]["mode"].value_counts(normalize=True)
    assert status == 0
    assert " ".join(FLAGS) in err
    assert "120 sets of 3 options from 30 people" in out
    assert f'"{shares.idxmax()}" is chosen most: {shares.max():.0%}' in out
    assert f"{TRIPS['time'].min()} to {TRIPS['time'].max()}" in out


def test_check_reports_problems_and_questions_together(command, tmp_path):
    table = TRIPS.assign(chosen=TRIPS["chosen"] * (TRIPS["trip"] != 9), paid=TRIPS["chosen"])
    path = save(tmp_path, table.to_csv(index=False))
    status, _, err = command("check", path, *FLAGS)
    assert status == 2
    assert "no chosen option (trip 9)" in err
    assert '"paid" singles out' in err
    assert command("check", path, *FLAGS, "--repairs", "no-pick", "--leave-out", "paid")[0] == 0


def test_a_saved_recipe_trains_and_the_model_reads_the_next_file(command, tmp_path):
    table = wide(TRIPS)
    table["choice"] = table["choice"].map({"train": 1, "bus": 2, "car": 3})
    path, recipe, model = save(tmp_path, table.to_csv(index=False)), tmp_path / "r", tmp_path / "m"
    assert command("check", path)[0] == 2
    assert command("check", path, "--codes", "1=train,2=bus,3=car", "--save-recipe", recipe)[0] == 0
    assert command("train", path, "--recipe", recipe, "--model", "mnl", "--out", model)[0] == 0
    table.drop(columns="choice").to_csv(path, sep=";", decimal=",")
    scored = pd.read_csv(io.StringIO(command("predict", model, path)[1]))
    expected = sda.fit(read(TRIPS), "mnl").predict(TRIPS)
    pd.testing.assert_series_equal(scored["probability"], expected["probability"])

    recipe.write_text(json.dumps(json.loads(recipe.read_text()) | {"version": 99}))
    assert "newer release" in command("check", path, "--recipe", recipe)[2]
    assert "not a recipe" in command("check", path, "--recipe", path)[2]


def test_predictions_for_a_spreadsheet_keep_formulas_as_text(command, tmp_path):
    table = TRIPS.replace({"mode": {"bus": "=1+1"}})
    sda.fit(read(table), "mnl").save(model := tmp_path / "m.sda")
    path = save(tmp_path, table.to_csv(index=False))
    assert command("predict", model, path, "--out", tmp_path / "p.xlsx")[0] == 0
    cell = openpyxl.load_workbook(tmp_path / "p.xlsx").active["B2"]
    assert (cell.value, cell.data_type) == ("=1+1", "s")


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        (["train", "FILE", "--set", "trip", "--item", "mode"], "--chosen"),
        (["train", "FILE", *FLAGS, "--attributes", "prise"], 'Did you mean "price"'),
        (["train", "FILE", *FLAGS, "--out", "FILE"], "would overwrite"),
        (["check", "FILE", "--save-recipe", "FILE"], "would overwrite"),
        (["check", "FILE", "--only", "wifi"], 'has no "="'),
        (["check", "FILE", "--encoding", "klingon"], 'no encoding "klingon"'),
        (["check", "FILE", "--decimal", "dot"], "decimal mark"),
        (["check", "FILE", "FILE", *FLAGS], "takes one file"),
        (["check", "nowhere.csv"], "no file"),
    ],
)
def test_a_mistake_is_a_message_and_loses_nothing(words, cause, command, tmp_path):
    path = save(tmp_path, text := TRIPS.to_csv(index=False))
    status, _, err = command(*(path if word == "FILE" else word for word in words))
    assert status == 2
    assert cause in err
    assert path.read_bytes() == text.encode()
