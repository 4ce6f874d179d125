"""Twenty visitors at once work through the guided tour on one `sda app --teach`.

    python -m benchmarks.classroom

Each votes in a pattern of their own, so a state that crossed between visitors would show. All act
before any is checked. It needs Chromium on the PATH.
"""

import os
import re
import time
from pathlib import Path
from tempfile import TemporaryDirectory

from playwright.sync_api import Page, expect

from benchmarks.browsing import chromium, serving
from sda_core import bundle
from sda_core.runs.workspace import VARIABLE

VISITORS = 20
VOTES, RIGHT = ("Rises", "Stays", "Falls"), ("Rises", "Stays", "Rises", "Falls", "Rises")


def take_step(pages: list[Page], step: int) -> None:
    votes = [VOTES[visitor // 3**step % 3] for visitor in range(len(pages))]
    for page, vote in zip(pages, votes, strict=True):
        expect(page.get_by_role("heading", name=f"{step + 1} of {len(RIGHT)}")).to_be_visible()
        page.get_by_role("button", name=vote).dispatch_event("click")
    for page, vote in zip(pages, votes, strict=True):
        told = "Right." if vote == RIGHT[step] else f"You said it {vote.lower()}."
        expect(page.get_by_text(told)).to_be_visible()
        expect(page).to_have_url(re.compile(f"guess={vote.lower()}"))
        expect(page.get_by_test_id("stException")).to_have_count(0)
    for page in pages:
        page.get_by_role("button", name=re.compile("^(Next|Now play)")).dispatch_event("click")


def main() -> None:
    expect.set_options(timeout=120_000)
    with TemporaryDirectory() as folder:
        os.environ |= {bundle.TEACHING: "1", VARIABLE: folder}
        with serving(bundle.APP / "main.py") as url, chromium() as browser:
            pages = [browser.new_page() for _ in range(VISITORS)]
            for page in pages:
                page.set_default_timeout(120_000)
                page.goto(f"{url}/?v=2&lesson=tour", wait_until="commit")
            started = time.perf_counter()
            for step in range(len(RIGHT)):
                take_step(pages, step)
        written = len([*Path(folder).iterdir()])
    seconds = time.perf_counter() - started
    print(f"{VISITORS} visitors finished in {seconds:.0f} s. Files in the workspace: {written}.")


if __name__ == "__main__":
    main()
