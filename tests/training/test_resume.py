"""A fit that is cut off anywhere resumes to the very same model."""

import os
import subprocess
import sys

import pytest

import sda_core as sda
from sda_core.runs.datasets import Datasets
from sda_core.runs.run import Settings
from sda_core.runs.scenarios import Scenarios
from sda_core.runs.worker import work
from sda_core.runs.workspace import Workspace
from sda_core.training import checkpoints
from sda_core.training.fit import fit_with
from tests.runs.test_runs import RULES, wait_for
from tests.worlds import read_trips, trips

pytestmark = pytest.mark.slow

DIE_WHILE_SAVING = """
import os, signal, sys, sda_core as sda
model = sda.load(sys.argv[1]).with_names({1: "Never kept"})
os.fsync = lambda _: os.kill(os.getpid(), signal.SIGKILL)
model.save(sys.argv[1])
"""


def fit_in(folder, like, on_epoch=None):
    kept = checkpoints.Checkpoints(folder)
    return fit_with(read_trips(trips()), like.spec, like.settings, "cpu", on_epoch, kept)


def cut_off_at(last):
    def on_epoch(epoch):
        if epoch.number == last:
            raise KeyboardInterrupt

    return on_epoch


@pytest.mark.parametrize("name", ["sda", "sda_anchored"])
def test_cuts_in_every_stage_change_nothing(name, fitted, tmp_path, monkeypatch):
    monkeypatch.setattr(checkpoints, "SECONDS_BETWEEN", 0)
    data, whole = read_trips(trips()), fitted(name)
    epochs = len(whole.record.history)
    for last in (1, epochs // 3, 2 * epochs // 3, epochs):
        with pytest.raises(KeyboardInterrupt):
            fit_in(tmp_path, whole, cut_off_at(last))
    # All was done before the last cut, so any training now would be a restart.
    monkeypatch.setattr("sda_core.training.loop._epoch", None)
    resumed = fit_in(tmp_path, whole)
    assert resumed.record == whole.record
    assert resumed.predict(data).equals(whole.predict(data))


def test_a_damaged_checkpoint_is_named_and_trained_again(fitted, tmp_path):
    (tmp_path / "checkpoint.0.safetensors").write_bytes(b"half a file")
    with pytest.warns(sda.DataWarning, match="checkpoint"):
        assert fit_in(tmp_path, fitted("sda")).record.history == fitted("sda").record.history


def test_a_killed_worker_resumes_to_the_same_model(fitted):
    run = Workspace().create(read_trips(trips()), "trips", Settings("sda_anchored"))
    command = [sys.executable, "-m", "sda_core.runs.worker", run.folder, "train"]
    with subprocess.Popen(command, env=os.environ | {"OMP_NUM_THREADS": "1"}) as worker:
        wait_for(run.training, lambda _: any(run.folder.glob("checkpoint.*")))
        worker.kill()
    assert run.training.status().state == "interrupted"
    assert work(run.training).state == "finished"
    assert not list(run.folder.glob("checkpoint.*"))
    assert run.model().predict(trips()).equals(fitted("sda_anchored").predict(trips()))


def test_a_kill_during_a_save_leaves_the_earlier_model(fitted, tmp_path):
    fitted("mnl").save(tmp_path / "m.sda")
    before = (tmp_path / "m.sda").read_bytes()
    ending = subprocess.run([sys.executable, "-c", DIE_WHILE_SAVING, tmp_path / "m.sda"])
    assert ending.returncode == -9
    assert (tmp_path / "m.sda").read_bytes() == before


def test_a_full_disk_harms_no_earlier_dataset_scenario_or_run(workspace, monkeypatch):
    def full(_):
        raise OSError(28, "No space left on device")

    def stored():
        return {p: p.read_bytes() for p in workspace.rglob("*.*") if p.suffix != ".lock"}

    own, plan = Workspace(), sda.Scenario("plan", RULES[:1])

    def keep(data, scenario):
        yield lambda: Datasets(own).add(data, "trips")
        yield lambda: Scenarios(own).save(scenario, replacing=plan)
        yield lambda: own.create(data, "trips", Settings("mnl"))

    for step in keep(read_trips(trips()), plan):
        step()
    before = stored()
    monkeypatch.setattr(os, "fsync", full)
    for step in keep(read_trips(trips(50)), sda.Scenario("plan", RULES)):
        with pytest.raises(sda.SdaError, match="No space left"):
            step()
    assert stored() == before
