"""The `sda` command."""

import io
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest

import sda_core as sda
from sda_core.cli.main import main
from tests.worlds import trips

ROLES = ["--set", "trip", "--item", "option", "--chosen", "chosen", "--person", "person"]


@pytest.fixture
def run(monkeypatch, capsys, tmp_path):
    """Run a command in a folder that holds trips.csv. Returns status, output and messages."""
    monkeypatch.chdir(tmp_path)
    trips().to_csv("trips.csv", index=False)

    def command(*arguments):
        monkeypatch.setattr(sys, "argv", ["sda", *arguments])
        with pytest.raises(SystemExit) as ending:
            main()
        return ending.value.code, *capsys.readouterr()

    return command


@pytest.fixture
def trained(run):
    status, output, _ = run("train", "trips.csv", *ROLES, "--model=mnl", "--out=m.sda", "--keep")
    assert status == 0
    return output


def test_train_predict_and_evaluate_agree_with_the_library(run, trained, fitted):
    assert f"{fitted('mnl').log_likelihood:.4f}" in trained
    trips().drop(columns="chosen").to_csv("new.csv", index=False)
    predicted = pd.read_csv(io.StringIO(run("predict", "m.sda", "new.csv")[1]))
    assert list(predicted.columns) == ["trip", "option", "person", "probability"]
    np.testing.assert_allclose(
        predicted["probability"], fitted("mnl").predict(trips())["probability"]
    )
    assert (
        f"{sda.evaluate(fitted('mnl'), trips())['log_loss']:.4f}"
        in run("evaluate", "m.sda", "trips.csv")[1]
    )


def test_runs_are_listed_and_deleted(run, trained):
    run_id, *details = run("runs")[1].split()
    assert details == ["finished", "mnl", "trips.csv"]
    assert run("runs", "delete", run_id)[0] == 0
    assert run("runs")[1] == ""
    assert run("runs", "delete", "no-such-run")[0] == 2


@pytest.mark.slow
def test_compare_prints_a_verdict_and_writes_the_librarys_table(run):
    status, output, _ = run(
        "compare", "trips.csv", *ROLES, "--models=mnl,random", "--splits=2", "--out=t.csv", "--keep"
    )
    assert status == 0
    assert "too little data" in output.lower()
    data = sda.read_choices(
        "trips.csv", set_id="trip", item="option", chosen="chosen", person="person"
    )
    expected = sda.compare(data, ["mnl", "random"], splits=2).table()["log_loss"]
    np.testing.assert_allclose(pd.read_csv("t.csv", index_col=0)["log_loss"], expected)
    kept = run("runs")[1].split()[0]
    assert run("runs", "resume", kept)[1] == output


@pytest.mark.slow
def test_tune_keeps_its_best_trial(run):
    status, output, _ = run(
        "tune", "trips.csv", *ROLES, "--model", "mlp", "--trials", "2", "--out", "m.sda"
    )
    assert status == 0
    assert "2 trials" in output
    assert sda.load("m.sda").spec.name == "mlp"


@pytest.mark.slow
def test_simulate_and_report_run_a_saved_scenario(run, trained, fitted, tmp_path):
    scenario = sda.Scenario(
        "<b>Dearer</b>", (sda.Change("price", "percent", 10, ("option 1",)),), "price"
    )
    sda.save_scenario(scenario, "plan.json")
    status, output, messages = run("simulate", "m.sda", "trips.csv", "plan.json", "--refits", "3")
    expected = sda.Market(fitted("mnl"), trips()).simulate(scenario).shares()
    assert status == 0
    np.testing.assert_allclose(pd.read_csv(io.StringIO(output))["after"], expected["after"])
    assert "model uncertainty" in messages
    assert run("report", "m.sda", "trips.csv", "plan.json", "--verdict")[0] == 0
    page = (tmp_path / "report.html").read_text()
    assert "too little data to tell whether context matters" in page
    assert "This was not tested" in sda.report(fitted("mnl"), trips())
    assert f"{expected['after']['option 1']:.1%}" in page
    assert "&lt;b&gt;Dearer" in page
    assert page.count("not proof of cause") == 1
    assert not any(outside in page for outside in ("<script", "src=", "href=", "url("))


@pytest.mark.parametrize(
    ("spoil", "message"),
    [
        (lambda table: table.drop(columns="chosen"), 'no column "chosen"'),
        (
            lambda table: table.assign(chosen=table["chosen"].mask(table["trip"] == "t007", 0)),
            "no chosen option (trip t007)",
        ),
        (
            lambda table: table.assign(chosen=table["chosen"].mask(table["trip"] == "t007", 1)),
            "more than one chosen option (trip t007)",
        ),
    ],
)
def test_bad_data_is_a_short_message_and_status_2(run, spoil, message):
    spoil(trips()).to_csv("bad.csv", index=False)
    status, output, messages = run("train", "bad.csv", *ROLES, "--out", "m.sda")
    assert (status, output) == (2, "")
    assert message in messages
    assert len(messages) < 400


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["train", "empty.csv", *ROLES], '"empty.csv" is empty'),
        (["train", "trips.csv", *ROLES, "--model", "logit"], 'no model "logit"'),
        (["train", "trips.csv", *ROLES, "--out", "trips.csv"], "would overwrite"),
        (["train", "trips.csv", *ROLES, "--out", "nowhere/m.sda"], "folder that exists"),
        (["train", "trips.csv", *ROLES, "--test", "2"], "between 0 and 1"),
        (["train", "trips.csv", "empty.csv", *ROLES, "--stream"], "one file, not 2"),
        (["report", "m.sda", "trips.csv", "empty.csv", "--out", "empty.csv"], "would overwrite"),
        (["predict", "trips.csv", "trips.csv"], "damaged, or is not a model file"),
        (["evaluate", "lost.sda", "trips.csv"], "no model file"),
        (["simulate", "m.sda", "trips.csv", "lost"], 'saved scenario "lost"'),
    ],
)
def test_other_mistakes_too(run, tmp_path, arguments, message):
    (tmp_path / "empty.csv").touch()
    status, _, messages = run(*arguments)
    assert status == 2
    assert message in messages
    assert run("runs")[1] == ""


def test_importing_and_asking_for_help_do_not_load_torch():
    probe = (
        "import atexit, sys, sda_core; sda_core.read_choices; sda_core.catalog();"
        "atexit.register(lambda: print('loaded', {'torch', 'streamlit'} & set(sys.modules)));"
        "from sda_core.cli.main import main; main()"
    )
    result = subprocess.run([sys.executable, "-c", probe, "--help"], capture_output=True, text=True)
    assert "train" in result.stdout
    assert result.stdout.endswith("loaded set()\n")
