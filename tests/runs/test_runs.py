"""Jobs and the workspace, with real worker processes."""

import os
import signal
import subprocess
import sys
import time

import pytest

import sda_core as sda
from sda_core.runs.run import Settings
from sda_core.runs.scenarios import Scenarios
from sda_core.runs.worker import work
from sda_core.runs.workspace import PRETRAINED, Workspace
from tests.marks import expects
from tests.worlds import read_trips, trips

RULES = (
    sda.Change("price", "percent", 10, ("option 1",), (sda.Where("age", at_least=30),)),
    sda.Launch("new", like="option 1", values={"price": 50.0, "operator": "red"}),
    sda.Withdraw(("option 2",), (sda.Where("operator", ("red", "blue")),)),
)


def wait_for(job, reached):
    for _ in range(1200):
        if reached(status := job.status()):
            return status
        time.sleep(0.1)
    raise AssertionError(f"stuck at {status}")


def create(model, sets=300, **settings):
    return Workspace().create(read_trips(trips(sets)), "trips", Settings(model, **settings))


@pytest.mark.slow
def test_a_worker_gives_the_same_model_as_the_library():
    run = create("mnl", test=0.25, seed=3)
    run.training.start()
    status = wait_for(run.training, lambda status: not status.active)
    training, test = read_trips(trips()).split(0.25, seed=3)
    assert status.state == "finished"
    assert status.scores["log_loss"] == pytest.approx(
        sda.evaluate(sda.fit(training, "mnl"), test)["log_loss"]
    )
    assert run.model().record.sets == len(training) + len(test)
    assert any('"age"' in note for note in status.notes)


@pytest.mark.slow
@expects("identical attributes")
def test_a_cancelled_run_has_no_model_and_a_busy_one_cannot_be_deleted():
    run = create("sda_plus", sets=5_000)
    run.training.start()
    with pytest.raises(sda.SdaError, match="still at work"):
        Workspace().delete(run.id)
    wait_for(run.training, lambda status: status.epochs)
    run.training.cancel()
    assert wait_for(run.training, lambda status: not status.active).state == "cancelled"
    assert not run.model_path.exists()
    Workspace().delete(run.id)
    assert Workspace().ids() == []


@pytest.mark.slow
@expects("identical attributes")
def test_a_killed_worker_shows_as_interrupted_and_frees_the_queue():
    first, second = create("sda_plus", sets=5_000), create("mnl")
    worker = subprocess.Popen([sys.executable, "-m", "sda_core.runs.worker", first.folder, "train"])
    try:
        wait_for(first.training, lambda status: status.state == "running")
        os.kill(worker.pid, signal.SIGSTOP)
        second.training.start()
        wait_for(second.training, lambda status: status.state == "queued")
    finally:
        worker.kill()
        worker.wait()
    assert first.training.status().state == "interrupted"
    assert wait_for(second.training, lambda status: not status.active).state == "finished"


def test_a_mistake_fails_the_run_with_its_message():
    status = work(create("mnl", dimensions=3).training)
    assert (status.state, status.message) == ("failed", '"mnl" can have one dimension, not 3.')


def test_a_damaged_run_is_named_and_can_be_deleted_without_harm_to_others():
    damaged, sound = create("mnl"), create("mnl")
    (damaged.folder / "run.json").write_text("{")
    workspace = Workspace()
    with pytest.raises(sda.SdaError, match="damaged"):
        workspace.open(damaged.id)
    workspace.delete(damaged.id)
    assert [workspace.open(run_id) for run_id in workspace.ids()] == [sound]


@pytest.mark.parametrize("run_id", ["..", "../runs", "swissmetro", ""])
def test_only_the_users_own_runs_can_be_deleted(run_id):
    with pytest.raises(sda.SdaError, match="There is no run"):
        Workspace().delete(run_id)


def test_a_pretrained_model_saw_every_set(shop):
    assert sda.load_pretrained("shop").spec.name == "sda_personal"
    model = sda.load_pretrained("shop", "sda_anchored")
    assert model.log_likelihood == pytest.approx(-len(shop) * sda.evaluate(model, shop)["log_loss"])
    with pytest.raises(sda.SdaError, match='Did you mean "shop"'):
        sda.load_pretrained("shops")


def test_naming_a_pretrained_dimension_changes_a_copy():
    workspace, shipped = Workspace(), (PRETRAINED / "shop" / "model.sda").read_bytes()
    workspace.name_dimensions(workspace.open("shop"), {1: "Thrift"})
    assert workspace.open("shop").model().names == {1: "Thrift"}
    assert (PRETRAINED / "shop" / "model.sda").read_bytes() == shipped
    workspace.delete("shop")
    assert workspace.open("shop").model().names == {}


@pytest.mark.parametrize("name", ["Price rise", "../x", "<b>é</b>", "=1+1"])
def test_a_scenario_is_kept_whole_under_any_name(name, workspace):
    scenario = sda.Scenario(name, RULES, "price")
    Scenarios(Workspace()).save(scenario)
    assert Scenarios(Workspace()).find(name) == scenario
    assert [path.parent.name for path in workspace.parent.rglob("*.json")] == ["scenarios"]


def test_one_tab_cannot_silently_overwrite_anothers_scenario():
    store = Scenarios(Workspace())
    opened, theirs, ours = (sda.Scenario("plan", RULES[:count]) for count in (1, 2, 3))
    store.save(opened)
    store.save(theirs, replacing=opened)
    with pytest.raises(sda.SdaError, match="already saved"):
        store.save(ours, replacing=opened)
    assert store.find("plan") == theirs


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ('{"version": 3, "name": "x"}', "newer release"),
        ('{"version": 1, "name": "x", "rules": [{"kind": "withdraw", "option": "a"}]}', "option"),
        ('{"version": 1, "name": "x", "rules": [{"kind": "eval"}]}', "rules.0"),
        ("", "damaged"),
    ],
)
def test_a_bad_scenario_file_is_refused_by_cause(tmp_path, text, message):
    (tmp_path / "plan.json").write_text(text)
    with pytest.raises(sda.SdaError, match=message):
        sda.load_scenario(tmp_path / "plan.json")
