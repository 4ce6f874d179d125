"""How soon pages appear: from a cold start, and with a million rows open.

python -m benchmarks.pages [cold] [large]
python -m benchmarks.pages against CHECKOUT    the Dimensions page, against another checkout's

Pages take turns within one run, so read the ratios. It needs Chromium on the PATH.
"""

import os
import sys
import time
from contextlib import ExitStack
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd
from playwright.sync_api import Browser, Page

import sda_core as sda
from app.navigation import WORK
from benchmarks.browsing import chromium, nav_link, serving
from sda_core import bundle
from sda_core.choices.examples import EXAMPLES
from sda_core.choices.read import read_like
from sda_core.runs.datasets import Datasets
from sda_core.runs.run import Settings
from sda_core.runs.worker import work
from sda_core.runs.workspace import VARIABLE, Workspace

ROUNDS, COLD_ROUNDS, AGAINST_ROUNDS, COPIES = 5, 15, 3, 33
LAST_DIAL = "text=Power of the range"
DRAWN = """title => document.querySelector("h1")?.textContent === title
    && document.querySelector('[data-test-script-state="notRunning"]')
    && !document.querySelector('[data-stale="true"]')"""


def from_cold(browser: Browser, script: Path, *selectors: str) -> list[float]:
    """Seconds from starting the server until each of these shows."""
    page, started, seconds = browser.new_page(), time.perf_counter(), []
    with serving(script) as url:
        page.goto(url)
        for selector in selectors:
            while not page.locator(selector).count():
                page.wait_for_timeout(25)
            seconds.append(time.perf_counter() - started)
    page.close()
    return seconds


def cold() -> None:
    bare, ours = Path(__file__).resolve().with_name("empty_app.py"), bundle.APP / "main.py"
    with chromium() as browser:
        rounds = [
            from_cold(browser, bare, "h1") + from_cold(browser, ours, "h1", LAST_DIAL, ".figure")
            for _ in range(COLD_ROUNDS)
        ]
    empty, *times = map(median, zip(*rounds, strict=True))
    print(f"an empty app: {empty:.2f} s")
    for name, seconds in zip(("heading", "controls", "first shares"), times, strict=True):
        print(f"{name}: {seconds:.2f} s, {seconds / empty:.2f} times")


def keep_a_million_rows(workspace: Workspace) -> None:
    """Swissmetro many times over, so that only the size differs."""
    small = sda.load_example("swissmetro")
    ids = [*small.roles.set_id, str(small.roles.person)]
    copies = (
        small.table.assign(**{name: small.table[name].astype(int) + 100_000 * copy for name in ids})
        for copy in range(COPIES)
    )
    data = read_like(pd.concat(copies, ignore_index=True), small.roles)
    Datasets(workspace).add(data, "Million")
    work(workspace.create(data, "Million", Settings("sda_anchored")).training)


def visit(page: Page, title: str) -> float:
    link = nav_link(page, title)
    started = time.perf_counter()
    link.click()
    page.wait_for_function(DRAWN, arg=title, timeout=300_000)
    seconds = time.perf_counter() - started
    page.wait_for_timeout(700)
    return seconds


def opened(browser: Browser, url: str, dataset: str) -> Page:
    page = browser.new_page(viewport={"width": 1280, "height": 720})
    page.goto(url)
    visit(page, "Data")
    page.get_by_role("combobox", name="Or look at a dataset").click()
    page.get_by_role("option", name=dataset).click()
    page.get_by_text(f"{dataset}: ").wait_for(timeout=120_000)
    visit(page, "Theory")
    return page


def large() -> None:
    with TemporaryDirectory() as folder:
        os.environ[VARIABLE] = folder
        keep_a_million_rows(Workspace())
        with serving(bundle.APP / "main.py") as url, chromium() as browser:
            pages = [opened(browser, url, dataset) for dataset in ("Swissmetro", "Million")]
            first, *rounds = (
                {title: [visit(page, title) for page in pages] for title in WORK.values()}
                for _ in range(ROUNDS + 1)
            )
    for title in first:
        small, big = map(median, zip(*(laps[title] for laps in rounds), strict=True))
        ratio = f"{small:.2f} s, then {big / small:.2f} times"
        print(f"{title:<11} {ratio}; {first[title][1]:.1f} s at first")


def dimensions_times(browser: Browser, url: str, run: str) -> list[float]:
    """Seconds to open a run's Dimensions for the first time, to come back, and to see a set."""
    page = browser.new_page(viewport={"width": 1280, "height": 720})
    page.goto(f"{url}/data?run={run}")
    page.wait_for_function(DRAWN, arg="Data", timeout=300_000)
    seconds = [visit(page, "Dimensions")]
    again = []
    for _ in range(3):
        visit(page, "Data")
        again.append(visit(page, "Dimensions"))
    seconds += [median(again), visit(page, "What if")]
    page.close()
    return seconds


def against(checkout: Path) -> None:
    """Each serves its own bundled personal models. Servers start afresh for every round."""
    runs = [f"{name}-personal" for name in EXAMPLES]
    runs = [run for run in runs if (checkout / "data" / "runs" / run).exists()]
    rounds = []
    with TemporaryDirectory() as folder, chromium() as browser:
        os.environ[VARIABLE] = folder
        for _ in range(AGAINST_ROUNDS):
            with ExitStack() as servers:
                urls = []
                for root in (checkout, bundle.APP.parent):
                    os.environ["PYTHONPATH"] = str(root)
                    urls.append(servers.enter_context(serving(root / "app" / "main.py")))
                    # An older model's page takes on the cost of the imports.
                    dimensions_times(browser, urls[-1], "shop")
                rounds.append([[dimensions_times(browser, at, run) for at in urls] for run in runs])
    for run, (theirs, ours) in zip(runs, np.median(rounds, axis=0), strict=True):
        steps = zip(("at first", "again", "What if"), theirs, ours / theirs, strict=True)
        print(run, *(f"| {step} {old:.2f} s, then {ratio:.2f} times" for step, old, ratio in steps))


if __name__ == "__main__":
    parts = {"cold": cold, "large": large}
    if sys.argv[1:2] == ["against"]:
        against(Path(sys.argv[2]).resolve())
    else:
        for wanted in sys.argv[1:] or parts:
            parts[wanted]()
