"""What a command leaves on disk: what was asked for, and never in place of an input."""

import errno
import os
from pathlib import Path

import pytest

from sda_core.choices.recipes.recipe_file import recipe_json
from sda_core.runs.comparisons import Comparisons
from sda_core.runs.workspace import Workspace
from tests.terminal import run_sda
from tests.worlds import read_trips, trips

TRAIN = "train trips.csv --recipe r.md --model mnl"
TUNE = "tune trips.csv --recipe r.md --model svmrank --trials 1"
COMPARE = "compare trips.csv --recipe r.md --models mnl --splits 1 --no-verdict"


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    """The recipe's name ends as a comparison's output may."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(os, "environ", os.environ.copy())
    trips().to_csv("trips.csv", index=False)
    Path("r.md").write_bytes(recipe_json(read_trips(trips()).roles))
    return tmp_path


def contents(folder):
    files = (path for path in folder.rglob("*") if path.is_file() and path.suffix != ".lock")
    return {str(path.relative_to(folder)): path.read_bytes() for path in files}


@pytest.mark.parametrize(
    "command",
    [
        f"{TRAIN} --out r.md",
        f"{TRAIN} --out link",
        f"{TUNE} --out ./r.md",
        f"{TUNE} --storage study --out study",
        f"{TUNE} --storage sqlite:///study.db --out study.db",
        f"{COMPARE} --out r.md",
        f"{COMPARE} --out trips.csv",
        "check trips.csv --recipe r.md --save-recipe r.md",
        "predict m.sda trips.csv --out m.sda",
        "people m.sda trips.csv --out both --save both",
        "people m.sda trips.csv --save m.sda",
        "report m.sda trips.csv --shelf r.md --out r.md",
        "best m.sda trips.csv r.md --save r.md",
    ],
)
def test_no_output_takes_the_place_of_another_file_of_the_command(folder, fitted, capsys, command):
    fitted("mnl").save("m.sda")
    Path("link").symlink_to("r.md")
    before = contents(folder)
    assert run_sda(*command.split()) == 2
    assert "would overwrite" in capsys.readouterr().err
    assert contents(folder) == before


@pytest.mark.parametrize("command", [TRAIN, pytest.param(TUNE, marks=pytest.mark.slow), COMPARE])
def test_out_leaves_that_file_alone(folder, command):
    assert not run_sda(*command.split(), "--out", "result.csv")
    assert set(contents(folder)) == {"trips.csv", "r.md", "result.csv"}


@pytest.mark.parametrize("flags", ["", "--out o.csv --keep", "--out o.csv --workspace workspace"])
def test_work_is_kept_when_that_is_asked_or_it_has_nowhere_else_to_go(flags):
    for command in (TRAIN, COMPARE):
        assert not run_sda(*command.split(), *flags.split())
    assert len(Workspace().ids()) == len(Comparisons(Workspace()).ids()) == 1


def test_a_model_that_cannot_be_saved_stays_as_a_run_that_is_named(monkeypatch, capsys):
    def refuse(draft, target):
        if target.name == "m.sda":
            raise OSError(errno.ENOSPC, "No space left on device")
        return replace(draft, target)

    replace = Path.replace
    monkeypatch.setattr(Path, "replace", refuse)
    assert run_sda(*TRAIN.split(), "--out", "m.sda") == 2
    (kept,) = Workspace().ids()
    assert kept in capsys.readouterr().err
    assert Workspace().open(kept).model().spec.name == "mnl"
