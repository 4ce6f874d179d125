"""A resumed run goes on with its own study, or not at all."""

import pytest

from sda_core.runs.job import Status
from sda_core.runs.run import Settings
from sda_core.runs.study_place import VARIABLE
from sda_core.runs.worker import work
from sda_core.runs.workspace import Workspace
from sda_core.specs.search import Search
from tests.worlds import read_trips, trips

pytestmark = pytest.mark.slow


@pytest.fixture
def create(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def created(storage):
        monkeypatch.setenv(VARIABLE, storage)
        settings = Settings("svmrank", search=Search(trials=2))
        return Workspace().create(read_trips(trips()), "trips", settings)

    return created


def stopped_after_its_trials(run):
    """How long each trial took, which no second go at it would repeat."""
    assert work(run.training).state == "finished"
    run.model_path.unlink()
    run.training.write(Status("cancelled"))
    return run.study().trials


@pytest.mark.parametrize(("storage", "later"), [("study", ""), ("study", "other"), ("", "other")])
def test_a_file_is_found_again_from_anywhere(create, monkeypatch, workspace, storage, later):
    trials = stopped_after_its_trials(run := create(storage))
    monkeypatch.chdir(workspace)
    monkeypatch.setenv(VARIABLE, later)
    assert work(run.training).state == "finished"
    assert run.study().trials == trials


@pytest.mark.parametrize(
    ("recorded", "later"), [(True, ""), (True, "sqlite:///other.db"), (False, "")]
)
def test_a_database_must_be_named_again(create, monkeypatch, recorded, later):
    trials = stopped_after_its_trials(run := create("sqlite:///study.db"))
    if not recorded:
        (run.folder / "storage.json").unlink()
    monkeypatch.setenv(VARIABLE, later)
    status = work(run.training)
    assert (status.state, VARIABLE in status.message) == ("failed", True)
    assert not (run.folder / "study.journal").exists()
    monkeypatch.setenv(VARIABLE, "sqlite:///study.db")
    assert work(run.training).state == "finished"
    assert run.study().trials == trials


def test_a_run_stopped_before_its_first_trial_holds_no_login(create, monkeypatch):
    run = create("postgresql://ann:s3cret@127.0.0.1:1/studies?sslpassword=s3cret")
    monkeypatch.delenv(VARIABLE)
    assert "postgresql://127.0.0.1:1/studies" in work(run.training).message
    assert not any(b"s3cret" in file.read_bytes() for file in run.folder.iterdir())
