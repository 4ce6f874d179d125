"""The researcher's job, exactly as the tour gives it."""

import os
import shutil
import subprocess
import sys

import numpy as np
import pytest

import sda_core as sda
from sda_core.runs.workspace import Workspace
from tests.test_docs import ROOT, samples
from tests.test_pages import tour, visit
from tests.worlds import trips

OPEN_IT = """
from tests.test_pages import tour
from sda_core.runs.workspace import Workspace
import sda_core as sda
run = Workspace().open(Workspace().ids()[0])
tour("dimensions", run.id), tour("what_if", run.id)
print(*sda.Dimensions(run.model(), run.data()).overview()["reference"])
"""


def test_tune_ablate_and_open_the_result():
    names = {}
    exec(samples("docs/tour.md", "python")[0], names)
    assert names["tuned"].study.measure == "top_1"
    assert not names["ablations"].failures()
    assert all(name in names["latex"] for name in ("sdr", "sdw", "mnl"))
    assert "sda_plus_tanh" in names["ablations"]._repr_html_()
    (run_id,) = Workspace().ids()
    assert "Intercity trips" in visit("dimensions", "shop").selectbox(key="run_picker").options[0]
    assert "not identified" in tour("dimensions", run_id)
    assert not visit("train", run_id).exception


def test_a_new_reference_rule_touches_two_files_and_works_on_the_pages(tmp_path):
    shutil.copytree(ROOT / "sda_core", tmp_path / "sda_core")
    for folder in ("app", "data", "tests"):
        (tmp_path / folder).symlink_to(ROOT / folder)
    files = ("scoring/references.py", "specs/assembly.py")
    for name, addition in zip(files, samples("docs/tour.md", "py"), strict=True):
        with (tmp_path / "sda_core" / name).open("a", encoding="utf-8") as source:
            source.write(f"\n\n{addition}")

    def python(*arguments):
        own = os.environ | {"PYTHONPATH": str(tmp_path)}
        command = [sys.executable, "-c", *arguments]
        return subprocess.check_output(command, cwd=tmp_path, env=own, text=True)

    trips().rename(columns={"option": "mode"}).to_csv(tmp_path / "trips.csv", index=False)
    train = samples("docs/tour.md", "sh")[0].splitlines()[0].split()[1:]
    python("from sda_core.cli.main import main; main()", *train, "--out", "new.sda")
    np.testing.assert_allclose(np.array(python(OPEN_IT).split(), dtype=float), 0.75)
    with pytest.raises(sda.ModelFileError, match='reference rule "near_best"'):
        sda.load(tmp_path / "new.sda")
