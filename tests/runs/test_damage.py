"""Damage is noticed, named and contained."""

import errno
import os
import shutil
import sqlite3
import subprocess
import sys
import time
from dataclasses import replace
from pathlib import Path

import numpy as np
import optuna
import pytest
import torch
from optuna.trial import TrialState
from sqlalchemy.exc import OperationalError

import sda_core as sda
from sda_core import storage
from sda_core.analysis.compare.plan import Plan
from sda_core.errors import DataWarning
from sda_core.runs.comparisons import Comparisons
from sda_core.runs.datasets import Datasets
from sda_core.runs.job import Job, Status
from sda_core.runs.refits import stored_refits, stored_stability
from sda_core.runs.run import Settings
from sda_core.runs.scenarios import Scenarios
from sda_core.runs.summary import held_out_sentence
from sda_core.runs.trash import Trash
from sda_core.runs.worker import work
from sda_core.runs.workspace import Workspace
from sda_core.training import studies
from sda_core.training.checkpoints import Checkpoint, Course
from tests.terminal import run_sda
from tests.worlds import read_trips, trips

pytestmark = pytest.mark.filterwarnings(
    "ignore::optuna.exceptions.ExperimentalWarning", "ignore:Heartbeat of storage"
)
PLAN = Plan("models", ("mnl",), (), 1, 0.2, 0, None, (), "people")
V1 = Path(__file__).parents[1] / "promises" / "v1" / "workspace"


@pytest.fixture
def data():
    return read_trips(trips(120))


@pytest.fixture
def run(data):
    made = Workspace().create(data, "trips", Settings("mnl", test=0.2))
    assert work(made.training).state == "finished"
    return made


def with_one_bit_flipped(path, times):
    whole, random = path.read_bytes(), np.random.default_rng(0)
    for place in random.integers(len(whole), size=times):
        changed = bytearray(whole)
        changed[place] ^= 1 << int(random.integers(8))
        path.write_bytes(changed)
        yield
    path.write_bytes(whole)


@pytest.mark.parametrize("kind", ["run", "comparison", "dataset"])
def test_one_flipped_bit_in_a_stored_table_is_refused_by_name(data, kind, workspace):
    own = Workspace()
    if kind == "run":
        read = own.create(data, "trips", Settings("mnl")).data
    elif kind == "comparison":
        read = Comparisons(own).create(data, "trips", PLAN, False).data
    else:
        dataset = Datasets(own).add(data, "trips")
        read = lambda: Datasets(own).data(dataset)  # noqa: E731
    for _ in with_one_bit_flipped(next(workspace.rglob("data.parquet")), 40):
        with pytest.raises(sda.DataError, match=r'data\.parquet" is damaged'):
            read()
    assert len(read()) == len(data)


def test_one_flipped_bit_in_a_record_never_changes_what_it_says(run):
    refused = 0
    for _ in with_one_bit_flipped(run.folder / "run.json", 200):
        try:
            assert Workspace().open(run.id) == run
        except sda.SdaError:
            refused += 1
    assert refused > 150


def test_a_record_survives_windows_line_ends(run):
    path = run.folder / "run.json"
    path.write_bytes(path.read_bytes().replace(b"\n", b"\r\n"))
    assert Workspace().open(run.id) == run
    path.write_bytes(path.read_bytes().replace(b'"seed": 0', b'"seed": 1'))
    with pytest.raises(sda.SdaError, match="damaged"):
        Workspace().open(run.id)


def test_an_overwritten_checkpoint_is_not_resumed_from(tmp_path):
    parameter = torch.nn.Parameter(torch.arange(20_000.0))
    path = tmp_path / "checkpoint.0.safetensors"
    checkpoint = Checkpoint(path, torch.optim.Adam([parameter]))
    checkpoint.save(Course(ended=True), [parameter.detach().clone()])
    assert checkpoint.restore()[0].ended
    with path.open("r+b") as file:
        file.seek(100_000)
        file.write(bytes(4096))
    with pytest.warns(DataWarning, match="trained again"):
        assert checkpoint.restore() is None
    assert torch.equal(parameter, torch.arange(20_000.0))


@pytest.mark.slow
def test_a_truncated_comparison_spoils_no_report_and_an_unfinished_one_starts_again(data):
    kept = Comparisons(Workspace()).create(data, "trips", PLAN, False)
    work(kept.job)
    whole = kept.so_far().results
    kept.job.result.write_bytes(kept.job.result.read_bytes()[:100])
    assert Comparisons(Workspace()).verdict_on(data) is None
    with pytest.raises(sda.SdaError, match=r'compare\.result\.json" is damaged'):
        kept.so_far()
    kept.job.write(Status("cancelled"))
    assert any("compare.result.json" in note for note in work(kept.job).notes)
    assert kept.so_far().results[0].scores["log_loss"] == whole[0].scores["log_loss"]


def test_a_record_of_2000_brackets_does_not_hide_the_other_runs(run, data, capsys):
    other = Workspace().create(data, "other", Settings("mnl"))
    (other.folder / "run.json").write_text("[" * 2000)
    assert run_sda("runs") == 0
    states = dict(line.split()[:2] for line in capsys.readouterr().out.splitlines())
    assert states == {run.id: "finished", other.id: "damaged"}


def test_a_damaged_status_costs_a_finished_run_only_its_scores(run):
    run.training.file("json").write_text("{")
    status = run.training.status()
    assert status.state == "finished"
    assert "train.json" in status.notes[0]
    assert "lost" in held_out_sentence(run, status)


def test_an_unfinished_run_with_a_damaged_status_can_be_resumed(data):
    run = Workspace().create(data, "trips", Settings("mnl"))
    run.training.file("json").write_text("{")
    assert run.training.status().state == "interrupted"
    assert work(run.training).state == "finished"


def test_a_run_killed_after_saving_its_model_keeps_its_names(run):
    scores = run.training.status().scores
    Workspace().name_dimensions(run, {1: "Thrift"})
    run.training.write(Status("running"))
    assert work(run.training).scores == pytest.approx(scores)
    assert run.model().names == {1: "Thrift"}


@pytest.mark.parametrize("file", ["stability.result.json", "stability.3.sda"])
def test_damaged_refits_are_left_out_and_can_be_made_again(file, workspace):
    shutil.copytree(V1, workspace)
    run = Workspace().open("20261226-091551-2afc")
    assert stored_stability(run)
    (run.folder / file).write_bytes(b"{")
    with pytest.warns(DataWarning, match=file):
        assert stored_refits(run) == []
    assert run.stability.status().state == "failed"


def test_a_damaged_study_record_is_left_out(run):
    run.study_path.write_text("{")
    with pytest.warns(DataWarning, match=r"study\.json"):
        assert run.study() is None


def one_trial(study):
    studies.run_trial(study, lambda trial: trial.suggest_float("x", 0, 1))


def opened(storage):
    return studies.open_study(storage, "test", optuna.study.StudyDirection.MINIMIZE)


@pytest.fixture
def journal(tmp_path):
    with opened(tmp_path / "study.journal") as study:
        for _ in range(3):
            one_trial(study)
    return tmp_path / "study.journal"


def test_a_journal_keeps_the_trials_before_its_damage(journal):
    lines = journal.read_bytes().splitlines(keepends=True)
    lines[5] = b"\xff\0" + lines[5][20:]
    journal.write_bytes(b"".join(lines))
    with pytest.warns(DataWarning, match="damaged at line 6"), opened(journal) as study:
        one_trial(study)
    with opened(journal) as study:
        assert len(studies.snapshot(study, "log_loss").trials) == 2
    assert journal.with_name("study.journal.damaged").read_bytes() == b"".join(lines)


def test_a_journal_that_makes_no_sense_is_named(journal):
    journal.write_bytes(journal.read_bytes().replace(b'"study_id"', b'"studx_id"'))
    with pytest.raises(sda.SdaError, match=r'study\.journal" is damaged'), opened(journal):
        pass


@pytest.mark.slow
def test_a_dead_workers_trial_does_not_fill_the_quota(tmp_path):
    path = tmp_path / "study.db"

    def tune(trials):
        data = read_trips(trips(60))
        return sda.tune(data, "mlp", trials=trials, storage=f"sqlite:///{path}").study

    tune(1)
    shared = studies._database(f"sqlite:///{path}")
    study = optuna.load_study(study_name=None, storage=shared)
    shared.record_heartbeat(study.ask()._trial_id)
    with sqlite3.connect(path) as database:
        database.execute("UPDATE trial_heartbeats SET heartbeat = '2000-01-01 00:00:00'")
    states = [trial.state for trial in tune(2).trials]
    assert len(states) == 2
    assert "running" not in states


@pytest.mark.parametrize("wakes_to", ["finish", "report"])
def test_a_trial_given_up_during_a_sleep_does_not_end_the_worker(tmp_path, wakes_to):
    def score(trial):
        trial.study.tell(trial.number, state=TrialState.FAIL)
        if wakes_to == "report":
            trial.report(1.0, 1)
        return 1.0

    with opened(f"sqlite:///{tmp_path / 'study.db'}") as study:
        with pytest.warns(DataWarning, match="given up"):
            studies.run_trial(study, score)
        one_trial(study)
        assert [trial.state for trial in study.trials] == [TrialState.FAIL, TrialState.COMPLETE]


def test_a_database_that_fails_midway_is_named(tmp_path, monkeypatch):
    def gone(*_):
        raise OperationalError("COMMIT", {}, OSError("the server closed the connection"))

    def go_on():
        with opened(f"sqlite:///{tmp_path / 'study.db'}") as study:
            monkeypatch.setattr("sqlalchemy.orm.Session.commit", gone)
            one_trial(study)

    with pytest.raises(sda.SdaError, match="database cannot be used: the server closed"):
        go_on()


def test_a_read_only_workspace_opens_and_refuses_changes_in_words(run, data, monkeypatch):
    def read_only(path, *_, **__):
        raise OSError(errno.EROFS, "Read-only file system", str(path))

    own, scenario = Workspace(), sda.Scenario("Dear", ())
    dataset = Datasets(own).add(data, "trips")
    Scenarios(own).save(scenario)
    run.training.write(Status("running"))
    # Permissions do not bind root, so the system's refusal is injected. Locks open files this way.
    monkeypatch.setattr(os, "open", read_only)
    assert run.training.status().state == "interrupted"
    assert len(run.data()) == len(data)
    for change in (
        lambda: own.delete(run.id),
        lambda: own.name_dimensions(run, {1: "Thrift"}),
        lambda: Datasets(own).delete(dataset),
        lambda: Scenarios(own).save(replace(scenario, name="Other")),
        lambda: work(run.training),
        run.training.start,
        Trash(own).empty,
    ):
        with pytest.raises(sda.SdaError, match="Read-only file system"):
            change()


@pytest.mark.slow
@pytest.mark.skipif(not Path("/dev/full").exists(), reason="This system has no /dev/full.")
def test_a_failed_write_to_standard_output_is_a_message(run):
    with Path("/dev/full").open("w") as full:
        command = [sys.executable, "-c", "from sda_core.cli.main import main; main()", "runs"]
        ended = subprocess.run(command, stdout=full, stderr=subprocess.PIPE, text=True)
    assert ended.returncode == 2
    assert ended.stderr == "Error: Could not read or write. No space left on device.\n"


def test_drafts_of_killed_saves_are_swept_and_nothing_else(data, workspace):
    job = Job(workspace / "runs" / "killed", "train")
    job.folder.mkdir(parents=True)
    names = [".0123456789ab.draft", ".my-thesis.draft", ".ba9876543210.draft"]
    long_ago = time.time() - 2 * storage.ABANDONED_SECONDS
    for save in (
        lambda: job.write(Status("running")),
        lambda: Workspace().create(data, "trips", Settings("mnl")),
    ):
        for name in names:
            (job.folder / name).touch()
        for name in names[:2]:
            os.utime(job.folder / name, (long_ago, long_ago))
        save()
        assert {path.name for path in job.folder.glob("*.draft")} == set(names[1:])
