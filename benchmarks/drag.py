"""How often a drag is answered, against a component whose Python side does nothing.

    python -m benchmarks.drag

Pages take turns within one run, so read the ratios. It needs Chromium on the PATH.
"""

import math
import time
from pathlib import Path
from statistics import median

from playwright.sync_api import Browser, Page

from benchmarks.browsing import chromium, serving
from sda_core import bundle

ROUNDS, SECONDS, POINTER_HZ = 5, 3.0, 60
IDLE = "idle component"
# How many requests were sent. Another is sent only once that one has been answered.
REQUESTS = "node => node.getRootNode().plane.outbox.requests"


def opened(browser: Browser, url: str) -> Page:
    page = browser.new_page(viewport={"width": 1280, "height": 720})
    page.goto(url)
    page.locator(".point").first.wait_for(timeout=120_000)
    return page


def updates_per_second(page: Page) -> float:
    """Drag the first option round a circle without letting go."""
    point = page.locator(".point .dot").first
    point.hover()
    box = point.bounding_box()
    assert box is not None
    x, y = box["x"] + box["width"] / 2, box["y"] + box["height"] / 2
    page.mouse.down()
    before, start = point.evaluate(REQUESTS), time.perf_counter()
    while (elapsed := time.perf_counter() - start) < SECONDS:
        angle = 2 * math.pi * elapsed
        page.mouse.move(x + 60 * math.sin(angle), y + 60 * (1 - math.cos(angle)))
        time.sleep(max(0, start + elapsed + 1 / POINTER_HZ - time.perf_counter()))
    answered: int = point.evaluate(REQUESTS) - before
    page.mouse.move(x, y)
    page.mouse.up()
    # A release redraws the whole page, which must not run into the next page's turn.
    page.wait_for_timeout(1_000)
    page.locator("[data-test-script-state=notRunning]").wait_for()
    return answered / elapsed


def main() -> None:
    with (
        serving(Path(__file__).resolve().with_name("idle_plane.py")) as idle,
        serving(bundle.APP / "main.py") as dashboard,
        chromium() as browser,
    ):
        urls = {
            IDLE: idle,
            "free play": dashboard,
            "decoy map": f"{dashboard}/context_effects?v=1&lesson=map",
            "Swissmetro": f"{dashboard}/what_if?run=swissmetro-personal",
            "Swissmetro, anchored": f"{dashboard}/what_if?run=swissmetro",
            "shop": f"{dashboard}/what_if?run=shop-personal",
        }
        pages = {name: opened(browser, url) for name, url in urls.items()}
        # The first round warms the caches.
        _, *rounds = (
            {name: updates_per_second(page) for name, page in pages.items()}
            for _ in range(ROUNDS + 1)
        )
    for name in pages:
        ratios = [rates[name] / rates[IDLE] for rates in rounds]
        print(
            f"{name:20} {median(rates[name] for rates in rounds):5.1f} updates a second,"
            f" {median(ratios):.2f} of idle (rounds: {min(ratios):.2f} to {max(ratios):.2f})"
        )


if __name__ == "__main__":
    main()
