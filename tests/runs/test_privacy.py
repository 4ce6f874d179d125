"""Who can read what is saved."""

import os
import stat
import sys

import pytest

import sda_core as sda
from sda_core.runs.datasets import Datasets
from sda_core.runs.scenarios import Scenarios
from sda_core.runs.workspace import Workspace
from sda_core.storage import write_atomically
from tests.worlds import read_trips, trips

pytestmark = pytest.mark.skipif(sys.platform == "win32", reason="Windows has no such modes.")


@pytest.fixture(autouse=True)
def usual_umask():
    before = os.umask(0o022)
    yield
    os.umask(before)


def mode(path):
    return stat.S_IMODE(path.stat().st_mode)


def fill(own, model):
    data = read_trips(trips())
    sda.keep(model, data)
    own.delete(sda.keep(model, data))
    Datasets(own).add(data, "trips")
    Scenarios(own).save(sda.Scenario("plan"))


def open_to_others(folder):
    """The work that another user could reach, by going down through `folder`."""
    if not mode(folder) & 0o011:
        return []
    found = [path for path in folder.iterdir() if path.is_file() and path.suffix != ".lock"]
    for below in filter(os.path.isdir, folder.iterdir()):
        found += open_to_others(below)
    return found


def test_a_new_workspace_is_its_owners_alone(workspace, fitted):
    fill(Workspace(), fitted("mnl"))
    assert mode(workspace) == 0o700


def test_a_folder_of_the_users_own_keeps_its_mode_and_the_work_in_it_is_private(workspace, fitted):
    workspace.mkdir(0o755)
    fill(Workspace(), fitted("mnl"))
    assert (mode(workspace), open_to_others(workspace)) == (0o755, [])


def test_an_earlier_workspace_is_closed_to_others_when_it_is_opened(workspace, fitted):
    fill(Workspace(), fitted("mnl"))
    for folder in filter(os.path.isdir, [workspace, *workspace.rglob("*")]):
        folder.chmod(0o755)
    assert open_to_others(workspace)
    Workspace()
    assert open_to_others(workspace) == []


@pytest.mark.parametrize("before", [0o600, 0o640, 0o664])
def test_saving_over_a_model_keeps_its_mode(tmp_path, fitted, before):
    fitted("mnl").save(path := tmp_path / "m.sda")
    assert mode(path) == 0o644
    path.chmod(before)
    fitted("mnl").save(path)
    assert mode(path) == before


def test_the_draft_of_a_private_file_is_private(tmp_path, monkeypatch):
    (path := tmp_path / "file").touch(0o600)
    seen = []
    monkeypatch.setattr(os, "fsync", lambda file: seen.append(stat.S_IMODE(os.fstat(file).st_mode)))
    write_atomically(path, b"secret")
    assert seen == [0o600]


def test_saving_over_a_file_keeps_its_owner_and_group(tmp_path):
    if os.geteuid():
        pytest.skip("Only root can give a file away.")
    (path := tmp_path / "file").touch()
    os.chown(path, 1234, 5678)
    write_atomically(path, b"new")
    assert (path.stat().st_uid, path.stat().st_gid) == (1234, 5678)


@pytest.mark.parametrize("exists", [True, False])
def test_saving_to_a_link_writes_through_it(tmp_path, fitted, exists):
    (tmp_path / "elsewhere").mkdir()
    (link := tmp_path / "latest.sda").symlink_to("elsewhere/m.sda")
    if exists:
        link.write_text("old")
    fitted("mnl").save(link)
    assert link.is_symlink()
    assert sda.load(tmp_path / "elsewhere/m.sda").log_likelihood == fitted("mnl").log_likelihood


def test_saving_to_a_pipe_leaves_the_pipe(tmp_path):
    os.mkfifo(pipe := tmp_path / "pipe")
    reader = os.open(pipe, os.O_RDONLY | os.O_NONBLOCK)
    write_atomically(pipe, b"scores")
    assert (os.read(reader, 100), pipe.is_fifo()) == (b"scores", True)
    os.close(reader)
