"""A wheel and a git install each hold the whole product, under one name."""

import os
import subprocess
import sys
from pathlib import Path

import pytest

from benchmarks.phones import THANKS, Phone
from sda_core.runs.votes import Votes
from sda_core.teaching.poll.ready import READY
from tests.browser.server import Server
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


def wheel(folder):
    build = [sys.executable, "-m", "hatchling", "build", "-t", "wheel", "-d", folder]
    subprocess.run(build, cwd=ROOT, check=True, capture_output=True)
    return next(folder.glob("*.whl"))


def repository(_):
    if not (ROOT / ".git").exists():
        pytest.skip("This copy is not a git repository.")
    return f"git+{ROOT.as_uri()}"


@pytest.mark.parametrize("source", [wheel, repository])
def test_an_install_trains_reports_draws_and_takes_a_vote(source, tmp_path):
    site = tmp_path / "site"
    pip = [sys.executable, "-m", "pip", "install", "--no-index", "--no-deps", "--no-compile"]
    pip += ["--no-build-isolation", "--target", site, source(tmp_path)]
    subprocess.run(pip, check=True, capture_output=True)
    assert {own.name for own in site.iterdir() if own.suffix != ".dist-info"} == {"bin", "sda_core"}
    assert (site / "sda_core/_bundled/app/.streamlit/config.toml").exists()
    assert not list(site.rglob("__pycache__"))
    installed, command = {"PYTHONPATH": str(site)}, site / "bin" / "sda"

    def run(*words):
        return subprocess.check_output(words, cwd=tmp_path, env=os.environ | installed, text=True)

    trips().to_csv(tmp_path / "trips.csv", index=False)
    train = "train trips.csv --set trip --item option --chosen chosen --out m.sda"
    run(command, *train.split(), "--model", "sda_personal")
    run(command, "report", "m.sda", "trips.csv")
    assert "cutting price" in (tmp_path / "report.html").read_text(encoding="utf-8")
    drawn = run(sys.executable, "-c", OPEN_A_PAGE)
    assert drawn.startswith(str(site))
    assert "choices most" in drawn

    with Votes(tmp_path / "votes.db") as votes:
        poll = votes.start(READY["attraction"])
        flags = "--teach", f"--votes={tmp_path / 'votes.db'}"
        with Server(tmp_path / "unused", *flags, command=command, env=installed) as server:
            assert THANKS in Phone(server.url).vote().page
        assert len(votes.votes(poll)) == 1
