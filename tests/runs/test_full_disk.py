"""With no room for another byte or folder, failures show and work can be deleted."""

import errno
import os
import subprocess
import sys
import time
from contextlib import contextmanager, suppress
from pathlib import Path
from unittest.mock import Mock, patch

import pytest

import sda_core as sda
from sda_core.runs.datasets import Datasets
from sda_core.runs.job import Job
from sda_core.runs.run import Settings
from sda_core.runs.scenarios import Scenarios
from sda_core.runs.trash import Trash
from sda_core.runs.worker import work
from sda_core.runs.workspace import Workspace
from tests.worlds import read_trips, trips

DATA = read_trips(trips())
FULL = OSError(errno.ENOSPC, "No space left on device")


@contextmanager
def full_disk():
    """As on ext4: a file can be made, renamed or overwritten, but not filled. A folder cannot."""

    def mkdir(folder, *_, **__):
        if not folder.is_dir():
            raise FULL

    with patch.object(os, "fsync", Mock(side_effect=FULL)), patch.object(Path, "mkdir", mkdir):
        yield


def stored(workspace):
    files = (path for path in workspace.rglob("*") if path.is_file() and path.suffix != ".lock")
    return {path: path.read_bytes() for path in files}


def test_work_can_be_deleted_restored_and_emptied(workspace, fitted):
    own = Workspace()
    datasets, scenarios, trash = Datasets(own), Scenarios(own), Trash(own)
    run, dataset = sda.keep(fitted("mnl"), DATA), datasets.add(DATA, "trips")
    scenarios.save(sda.Scenario("plan"))
    before = stored(workspace)

    def delete_all():
        return [own.delete(run), datasets.delete(dataset), scenarios.delete("plan")]

    with full_disk():
        deleted = delete_all()
        assert (own.ids(), datasets.ids(), scenarios.read_all()) == ([], [], ({}, []))
        assert [item.id for item in trash.items()] == deleted[::-1]
        assert own.delete(run) == deleted[0]
        assert [trash.restore(each).kind for each in deleted] == ["run", "dataset", "scenario"]
        assert stored(workspace) == before
        delete_all()
        trash.empty()
    assert stored(workspace) == {}


@pytest.mark.parametrize("begin", [work, Job.start])
def test_a_run_that_fails_shows_why_and_can_be_resumed(begin):
    run = Workspace().create(DATA, "trips", Settings("mnl"))
    with full_disk(), suppress(sda.SdaError):
        begin(run.training)
    status = run.training.status()
    assert status.state == "failed"
    assert FULL.strerror in status.message
    assert work(run.training).state == "finished"


def test_a_worker_that_dies_before_it_can_report_shows_as_failed(monkeypatch):
    run = Workspace().create(DATA, "trips", Settings("mnl"))
    popen, crash = subprocess.Popen, [sys.executable, "-c", "import no_such_module"]
    monkeypatch.setattr(subprocess, "Popen", lambda _, **given: popen(crash, **given))
    run.training.start()
    for _ in range(400):
        if run.training.stored().state == "failed":
            break
        time.sleep(0.05)
    assert run.training.status().state == "failed"
