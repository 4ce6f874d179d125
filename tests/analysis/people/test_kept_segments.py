"""A run's segments are found once."""

import html

import pandas as pd
import pytest

import sda_core as sda
from benchmarks import crowds
from sda_core.analysis.people import people
from sda_core.runs.segments import PeopleOfRun
from sda_core.runs.workspace import Workspace
from tests.terminal import run_sda


def segments_of(run):
    return PeopleOfRun(run, run.model(), run.data()).segments


def forbid_searching(monkeypatch):
    monkeypatch.setattr(people, "fit_segments", lambda *_: pytest.fail("It searched again."))


@pytest.mark.slow
def test_kept_segments_are_the_same_and_damaged_ones_are_found_again(monkeypatch):
    data = crowds.Survey.of(crowds.ThreeSegments(base=1.0), seed=0, people=150).read()
    run = Workspace().open(sda.keep(sda.fit(data), data))
    first = segments_of(run)
    assert len(first) == 3
    path = run.folder / "segments.json"
    path.write_bytes(path.read_bytes().replace(b"0.3", b"0.4"))
    with pytest.warns(sda.DataWarning, match="damaged"):
        segments_of(run)
    forbid_searching(monkeypatch)
    again = segments_of(run)
    for table in ("table", "tastes", "membership", "trials"):
        pd.testing.assert_frame_equal(getattr(again, table)(), getattr(first, table)())


@pytest.mark.parametrize("name", ["swissmetro", "electricity", "decoys"])
def test_a_bundled_run_comes_with_its_search(name, monkeypatch):
    forbid_searching(monkeypatch)
    assert len(segments_of(Workspace().open(f"{name}-personal")).trials()) >= 3


@pytest.mark.slow
def test_a_report_from_the_command_line_uses_those_of_the_models_run(tmp_path, monkeypatch):
    data = crowds.Survey.of(crowds.ThreeSegments(base=1.0), seed=0, people=60).read()
    model, paths = sda.fit(data), [tmp_path / "model.sda", tmp_path / "choices.csv"]
    summary = segments_of(Workspace().open(sda.keep(model, data))).summary()
    model.save(paths[0])
    data.table.to_csv(paths[1], index=False)
    forbid_searching(monkeypatch)
    assert run_sda("report", *paths, "--out", tmp_path / "report.html") == 0
    assert summary in html.unescape((tmp_path / "report.html").read_text(encoding="utf-8"))
