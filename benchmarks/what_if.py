"""How long an edit takes to show: 50 options against three, and three against a bare editor.

    python -m benchmarks.what_if

The clock runs in the browser, from the Enter key to the first frame with the new result. Pages
take turns within one run, so read the ratios. It needs Chromium on the PATH.
"""

import os
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd
from playwright.sync_api import Browser, Page, expect

from benchmarks.browsing import chromium, serving
from sda_core import bundle
from sda_core.runs.run import Settings
from sda_core.runs.worker import work
from sda_core.runs.workspace import VARIABLE, Workspace
from sda_core.teaching.shop import draw_picks, hand_set_model

ROUNDS = 9
SIZES = (3, 50)
BARE = "bare editor"
STOPWATCH = """() => {
    const nodes = () => document.querySelectorAll(".st-key-answer, .shares");
    const parts = () => [...nodes()].map(node => node.textContent);
    const before = parts();
    window.lap = new Promise(done => document.addEventListener("keydown", () => {
        const start = performance.now();
        const look = () => parts().every((text, i) => text !== before[i])
            ? done(performance.now() - start) : requestAnimationFrame(look);
        look();
    }, {capture: true, once: true}));
}"""


def train(workspace: Workspace) -> str:
    """The default model, on shelves of each size. A set's id is its size for the first two."""
    random = np.random.default_rng(0)
    ids = np.r_[SIZES, 100:700]
    visit = ids.repeat(np.resize(SIZES, len(ids)))
    shelves = pd.DataFrame({"visit": visit})
    shelves = shelves.assign(
        option="option " + shelves.groupby("visit").cumcount().astype(str),
        price=random.uniform(50, 450, len(visit)).round(),
        quality=random.uniform(1, 5, len(visit)).round(1),
    )
    # The option that gets edited is a contender, so that every edit shows.
    shelves.loc[shelves["option"] == "option 0", "quality"] = 5.0
    data = draw_picks(hand_set_model(), shelves, random)
    run = workspace.create(data, "shelves", Settings("sda_anchored", dimensions=8))
    work(run.training)
    return run.id


def settle(page: Page) -> None:
    page.wait_for_timeout(500)
    expect(page.get_by_test_id("stApp")).to_have_attribute(
        "data-test-script-state", "notRunning", timeout=120_000
    )
    page.wait_for_timeout(500)


def opened(browser: Browser, url: str, set_id: int | None = None) -> Page:
    page = browser.new_page(viewport={"width": 1280, "height": 720})
    page.goto(url)
    page.get_by_test_id("stDataFrame").wait_for(timeout=120_000)
    settle(page)
    if set_id:
        page.get_by_label("Set id").fill(str(set_id))
        page.keyboard.press("Enter")
        settle(page)
    return page


def milliseconds(page: Page, price: int) -> float:
    page.get_by_test_id("stDataFrame").click(position={"x": 30, "y": 50})
    page.wait_for_timeout(200)
    for key in ("ArrowRight", "Enter"):
        page.keyboard.press(key, delay=80)
    page.locator("#portal").locator("input, textarea").fill(str(price))
    page.wait_for_timeout(200)
    page.evaluate(STOPWATCH)
    page.keyboard.press("Enter")
    lap: float = page.evaluate("window.lap")
    settle(page)
    return lap


def main() -> None:
    with TemporaryDirectory() as folder:
        os.environ[VARIABLE] = folder
        run_id = train(Workspace())
        with (
            serving(Path(__file__).resolve().with_name("editor_only.py")) as bare,
            serving(bundle.APP / "main.py") as dashboard,
            chromium() as browser,
        ):
            url = f"{dashboard}/what_if?run={run_id}"
            pages = {BARE: opened(browser, bare)}
            pages |= {f"{size} options": opened(browser, url, size) for size in SIZES}
            # The first round warms the caches.
            _, *rounds = (
                {name: milliseconds(page, 60 + 150 * (turn % 2)) for name, page in pages.items()}
                for turn in range(ROUNDS + 1)
            )
    bare_time, three, fifty = (median(laps[name] for laps in rounds) for name in pages)
    print(f"bare editor {bare_time:5.0f} ms")
    print(f"3 options   {three:5.0f} ms, {three / bare_time:.2f} times the bare editor")
    print(f"50 options  {fifty:5.0f} ms, {fifty / three:.2f} times three options")


if __name__ == "__main__":
    main()
