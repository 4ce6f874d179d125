"""A built wheel holds the whole product, under one name."""

import os
import subprocess
import sys
import zipfile
from pathlib import Path

import pytest

from tests.worlds import trips

pytestmark = pytest.mark.slow

ROOT = Path(__file__).parents[1]
OPEN_A_PAGE = """
from streamlit.testing.v1 import AppTest
from sda_core import bundle
app = AppTest.from_file(str(bundle.APP / "main.py"), default_timeout=120)
app.switch_page("app_pages/dimensions.py").run()
print(bundle.APP, app.exception, app.markdown[0].value)
"""


def test_the_wheel_trains_and_draws_away_from_the_checkout(tmp_path):
    build = [sys.executable, "-m", "hatchling", "build", "-t", "wheel", "-d", tmp_path]
    subprocess.run(build, cwd=ROOT, check=True, capture_output=True)
    with zipfile.ZipFile(next(tmp_path.glob("*.whl"))) as wheel:
        wheel.extractall(tmp_path / "site")
        names = wheel.namelist()
    assert {name.split("/")[0] for name in names if ".dist-info" not in name} == {"sda_core"}
    assert "sda_core/_bundled/app/.streamlit/config.toml" in names
    assert "sda_core/_bundled/app/live/ballot.html" in names
    assert "sda_core/_bundled/data/studies/noguchi_stewart.csv" in names
    assert not [name for name in names if "__pycache__" in name]

    def python(*arguments):
        installed = os.environ | {"PYTHONPATH": str(tmp_path / "site")}
        command = [sys.executable, *arguments]
        return subprocess.check_output(command, cwd=tmp_path, env=installed, text=True)

    trips().to_csv(tmp_path / "trips.csv", index=False)
    train = "train trips.csv --set trip --item option --chosen chosen --model mnl --out m.sda"
    assert "price" in python("-c", "from sda_core.cli.main import main; main()", *train.split())
    drawn = python("-c", OPEN_A_PAGE)
    assert drawn.startswith(str(tmp_path / "site"))
    assert "sways choices most" in drawn
