"""Tuning: the paper's protocol, pruning, budgets, and resuming."""

import subprocess
import sys
from dataclasses import replace

import numpy as np
import pytest

import sda_core as sda
from sda_core.runs.run import Settings
from sda_core.runs.worker import work
from sda_core.runs.workspace import Workspace
from sda_core.specs.search import PRESETS, Search
from tests.worlds import read_trips, trips

pytestmark = pytest.mark.slow

DATA = read_trips(trips(150))


def tried(study):
    return [(trial.state, trial.settings, trial.score) for trial in study.trials]


def test_the_paper_preset_follows_section_d3():
    paper = PRESETS["paper"]
    assert (paper.trials, paper.minutes) == (100, None)
    assert {name: tuple(ends) for name, ends in paper.ranges.items()} == {
        "rate": (1e-5, 1e-3, True),
        "weight_decay": (1e-10, 1e-3, True),
        "keep": (0.5, 1, False),
    }
    tuned = sda.tune(DATA, "mlp", preset="paper", trials=3)
    table = tuned.study.table()
    assert list(table["state"]) == ["complete"] * 3
    assert table["rate"].between(1e-5, 1e-3).all()
    assert (tuned.model.spec.descent.patience, tuned.model.spec.descent.stop_on) == (25, "top_1")
    accuracy = sda.evaluate(tuned.model, DATA.split(0.2, seed=0)[1])["top_1"]
    assert accuracy == pytest.approx(table["score"].max())


def test_the_default_preset_prunes_and_is_no_worse_than_the_defaults():
    tuned, validation = sda.tune(DATA, "mlp", trials=14), DATA.split(0.2, seed=0)[1]
    untuned = sda.evaluate(sda.fit(DATA, "mlp"), validation)["log_loss"]
    assert tuned.study.trials[0].score == pytest.approx(untuned)
    assert sda.evaluate(tuned.model, validation)["log_loss"] == pytest.approx(
        tuned.study.best.score
    )
    assert "pruned" in set(tuned.study.table()["state"])
    assert sum(tuned.study.importance.values()) == pytest.approx(1)


def test_a_spent_budget_still_gives_the_first_trial():
    assert len(sda.tune(DATA, "mlp", minutes=1e-9).study.trials) == 1


def test_a_killed_study_resumes_to_the_same_trials(tmp_path):
    killed = (
        "import os, sda_core as sda; from tests.worlds import read_trips, trips;"
        "sda.tune(read_trips(trips(150)), 'mlp', trials=5, storage=os.sys.argv[1],"
        " on_progress=lambda done: done >= 0.4 and os._exit(9))"
    )
    journal = tmp_path / "study"
    assert subprocess.run([sys.executable, "-Wignore", "-c", killed, journal]).returncode == 9
    with journal.open("a") as file:
        file.write('{"op_code": 4, "wor')
    seen = []
    resumed = sda.tune(DATA, "mlp", trials=5, storage=journal, on_trial=seen.append)
    straight = sda.tune(DATA, "mlp", trials=5)
    assert len(seen) == 3
    assert tried(resumed.study) == tried(straight.study)
    assert resumed.model.predict(DATA).equals(straight.model.predict(DATA))


def test_other_data_never_joins_a_stored_study(tmp_path):
    sda.tune(DATA, "svmrank", trials=3, storage=tmp_path / "study")
    other = sda.tune(read_trips(trips(seed=5)), "svmrank", trials=1, storage=tmp_path / "study")
    assert len(other.study.trials) == 1


def test_test_sets_never_influence_a_study():
    settings = Settings("mlp", test=0.3, search=Search(trials=3))
    held = DATA.held_out(settings.test, settings.seed)[DATA.set_of_row]
    spoiled = replace(DATA, table=DATA.table.assign(price=np.where(held, 1e4, DATA.table["price"])))
    runs = [Workspace().create(data, "trips", settings) for data in (DATA, spoiled)]
    first, second = (work(run.training).scores["log_loss"] for run in runs)
    assert first != second
    assert tried(runs[0].study()) == tried(runs[1].study())


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"name": "mnl"}, "no settings to tune"),
        ({"preset": "papr"}, 'Did you mean "paper"'),
        ({"trials": 0}, "at least one trial"),
        ({"storage": "nonsense://x"}, "database cannot be used"),
    ],
)
def test_mistakes_are_named(settings, message):
    with pytest.raises(sda.SdaError, match=message):
        sda.tune(DATA, **settings)


def test_a_file_that_is_no_study_is_left_alone(tmp_path):
    (tmp_path / "notes").write_text("one\ntwo")
    with pytest.raises(sda.SdaError, match="not a study file"):
        sda.tune(DATA, storage=tmp_path / "notes")
    assert (tmp_path / "notes").read_text() == "one\ntwo"
