"""Deleting can be undone, and doing a thing twice is doing it once."""

import subprocess
from concurrent.futures import ThreadPoolExecutor
from unittest.mock import Mock

import pytest
from typer.testing import CliRunner

import sda_core as sda
from sda_core.analysis.compare.plan import Plan
from sda_core.cli.main import cli
from sda_core.runs.comparisons import Comparisons
from sda_core.runs.datasets import Datasets
from sda_core.runs.job import Status
from sda_core.runs.library import Library
from sda_core.runs.run import Settings
from sda_core.runs.scenarios import Scenarios
from sda_core.runs.trash import Trash
from sda_core.runs.worker import work
from sda_core.runs.workspace import Workspace
from tests.worlds import read_trips, trips

pytestmark = pytest.mark.filterwarnings("ignore::sda_core.errors.DataWarning")


@pytest.fixture
def data():
    return read_trips(trips(60))


@pytest.fixture
def run(data):
    made = Workspace().create(data, "trips", Settings("mnl"))
    made.training.write(Status("cancelled"))
    return made


@pytest.fixture
def launches(monkeypatch):
    monkeypatch.setattr(subprocess, "Popen", Mock())
    return subprocess.Popen


def files(folder):
    found = (path for path in folder.rglob("*") if path.is_file() and path.suffix != ".lock")
    return {path: path.read_bytes() for path in found}


def test_every_kind_comes_back_byte_for_byte(data, run, workspace):
    own, trash = Workspace(), Trash(Workspace())
    compared = Comparisons(own).create(
        data, "trips", Plan("models", ("mnl",), (), 1, 0.2, 0, None, (), "people"), True
    )
    compared.job.write(Status("cancelled"))
    dataset = Datasets(own).add(data, "My trips")
    Scenarios(own).save(sda.Scenario("../Dear", ()))
    before = files(workspace)
    deleted = [
        own.delete(run.id),
        Comparisons(own).delete(compared.id),
        Datasets(own).delete(dataset),
        Scenarios(own).delete("../Dear"),
    ]
    assert not before.keys() & files(workspace).keys()
    assert [(item.id, item.kind, item.name, item.title) for item in trash.items()] == [
        (deleted[3], "scenario", "../Dear", "../Dear"),
        (deleted[2], "dataset", dataset, "My trips"),
        (deleted[1], "comparison", compared.id, f"{compared.title} ({compared.id})"),
        (deleted[0], "run", run.id, f"{run.title} ({run.id})"),
    ]
    for trash_id in deleted:
        assert trash.restore(trash_id).id == trash_id
    assert files(workspace) == before
    with pytest.raises(sda.SdaError, match="restored already"):
        trash.restore(deleted[0])


def test_two_tabs_that_delete_at_once_delete_once(run):
    with ThreadPoolExecutor(4) as tabs:
        ids = set(tabs.map(lambda _: Workspace().delete(run.id), range(4)))
    assert [item.id for item in Trash(Workspace()).items()] == list(ids)


def test_restoring_overwrites_nothing():
    saved, trash = Scenarios(Workspace()), Trash(Workspace())
    old, new = sda.Scenario("Dear", (), "price"), sda.Scenario("Dear", ())
    saved.save(old)
    trash_id = saved.delete("Dear")
    saved.save(new)
    with pytest.raises(sda.SdaError, match="would overwrite"):
        trash.restore(trash_id)
    assert saved.find("Dear") == new
    saved.delete("Dear")
    trash.restore(trash_id)
    assert saved.find("Dear") == old


def test_a_run_comes_back_though_its_record_in_the_trash_is_damaged(run):
    trash, trash_id = Trash(Workspace()), Workspace().delete(run.id)
    (trash.folder / trash_id / "trashed.json").write_text("{")
    assert trash.restore(trash_id).name == run.id
    assert Workspace().open(run.id) == run


def test_corrected_roles_keep_the_title_and_the_old_version_can_come_back(data):
    kept, trash = Datasets(Workspace()), Trash(Workspace())
    unchosen = sda.read_choices(trips(60), set_id="trip", item="option", attributes=["price"])
    old = kept.add(unchosen, "Trips")
    new = Library(Workspace()).correct(old, data)
    assert kept.titles() == {new: "Trips"}
    assert kept.data(new).roles == data.roles
    assert kept.correct(new, data) == new
    with pytest.raises(sda.SdaError, match="no dataset"):
        kept.correct(old, data)
    (item,) = trash.items()
    trash.restore(item.id)
    assert kept.titles() == {new: "Trips", old: "Trips (version 1)"}


def test_a_running_run_is_refused_by_its_title(data):
    run = Workspace().create(data, "My trips", Settings("mnl"))
    with pytest.raises(sda.SdaError, match='on My trips" is still at work') as refusal:
        Workspace().delete(run.id)
    assert run.id not in str(refusal.value)


def test_a_stale_tab_does_not_retrain_a_finished_run(run, launches):
    finished = work(run.training)
    Workspace().name_dimensions(run, {1: "Thrift"})
    run.training.start()
    assert not launches.called
    assert work(run.training) == run.training.status() == finished
    assert run.model().names == {1: "Thrift"}


@pytest.mark.parametrize("state", ["starting", "cancelled", "running"])
def test_tabs_that_race_to_start_a_job_launch_one_worker(run, launches, state):
    run.training.write(Status(state))
    with ThreadPoolExecutor(4) as tabs:
        list(tabs.map(lambda _: run.training.start(), range(4)))
    assert launches.call_count == 1


def test_a_second_start_does_not_undo_a_cancel(run, launches):
    run.training.start()
    run.training.cancel()
    run.training.start()
    assert work(run.training).state == "cancelled"


def test_a_stale_tab_cannot_start_or_name_a_deleted_run(run, launches):
    trash_id = Workspace().delete(run.id)
    run.training.cancel()
    with pytest.raises(sda.SdaError, match="trash"):
        run.training.start()
    with pytest.raises(sda.SdaError, match="no run"):
        Workspace().name_dimensions(run, {1: "Thrift"})
    Trash(Workspace()).restore(trash_id)
    assert not launches.called


def test_the_command_line_lists_restores_and_empties(run, workspace):
    def command(*words):
        return CliRunner().invoke(cli, words, catch_exceptions=False).output

    undo = command("runs", "delete", run.id).split("To undo it: sda ")[1].split()
    assert run.title in command("trash")
    command(*undo)
    assert Workspace().ids() == [run.id]
    command("runs", "delete", run.id)
    assert "1 item" in command("trash", "empty")
    assert "is empty" in command("trash")
    assert files(workspace) == {}
