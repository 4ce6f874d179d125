"""A hall votes at once on one `sda app --teach --votes`, while the projector counts.

    python -m benchmarks.poll

Every student loads the ballot, sends it twice as a double tap would, and loads the thanks. In a
last round the server is killed as the votes come in. It needs Chromium on the PATH.
"""

import re
import socket
import statistics
import subprocess
import sys
import threading
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from http.client import HTTPException
from pathlib import Path
from tempfile import TemporaryDirectory

from playwright.sync_api import expect

from benchmarks.browsing import ADDRESS, chromium
from benchmarks.phones import ACCEPTED, Phone
from sda_core.runs.votes import Poll, Votes
from sda_core.teaching.poll.ready import READY

STUDENTS, ROUNDS = 300, 3
# Each acknowledged ballot's number, and the place that it ticked on every menu.
Receipts = dict[int, int]


@contextmanager
def classroom(file: Path) -> Iterator[tuple[str, str, Callable[[], None]]]:
    """The server's address, the lecturer's link, and a way to kill the server."""
    with socket.create_server((ADDRESS, 0)) as probe:
        port = probe.getsockname()[1]
    sda = Path(sys.executable).with_name("sda")
    flags = ["--teach", "--no-browser", f"--votes={file}", f"--port={port}"]
    with subprocess.Popen([sda, "app", *flags], stdout=subprocess.PIPE, text=True) as server:
        try:
            lines = iter(server.stdout or ())
            link = next(found[0] for line in lines if (found := re.search(r"\S+key=\S+", line)))
            yield f"http://{ADDRESS}:{port}", link, server.kill
        finally:
            server.kill()


def vote_at_once(url: str, on_receipt: Callable[[int], None] = lambda _: None) -> Receipts:
    receipts: Receipts = {}
    together = threading.Barrier(STUDENTS)

    def student(phone: Phone, place: int) -> None:
        together.wait()
        with suppress(OSError, HTTPException):
            form = phone.open().form(place)
            for _ in range(2):
                if phone.open(form=form).status == ACCEPTED:
                    receipts[int(form["ballot"].split("-")[1])] = place
                    on_receipt(len(receipts))
            phone.open()

    phones = [Phone(url) for _ in range(STUDENTS)]
    with ThreadPoolExecutor(STUDENTS) as hall:
        list(hall.map(student, phones, (1 + seat % 3 for seat in range(STUDENTS))))
    return receipts


def audit(votes: Votes, poll: Poll, receipts: Receipts) -> str:
    stored = votes.votes(poll)
    kept = sum(
        ballot.picks == "".join(asked.order[place - 1] for asked in ballot.questions)
        for ballot in stored
        if (place := receipts.get(ballot.number))
    )
    return f"{len(receipts)} acknowledged, {kept} of them kept as sent, {len(stored)} stored in all"


def main() -> None:
    expect.set_options(timeout=120_000)
    with TemporaryDirectory() as folder, chromium() as browser:
        file, seconds = Path(folder) / "votes.db", []
        with classroom(file) as (url, link, kill):
            projector = browser.new_page()
            for _ in range(ROUNDS):
                with Votes(file) as votes:
                    poll = votes.start(READY["attraction"])
                    projector.goto(link)
                    expect(projector.locator(".join-count")).to_have_text("0")
                    started = time.perf_counter()
                    receipts = vote_at_once(url)
                    seconds.append(time.perf_counter() - started)
                    expect(projector.locator(".join-count")).to_have_text(str(STUDENTS))
                    print(f"{seconds[-1]:.1f} s: {audit(votes, poll, receipts)}")
                    votes.close(poll.id)
            with Votes(file) as votes:
                poll = votes.start(READY["attraction"])
            receipts = vote_at_once(url, lambda count: kill() if count >= STUDENTS // 3 else None)
        print(f"Median for {STUDENTS} students: {statistics.median(seconds):.1f} s")
        with Votes(file) as votes:
            print(f"Killed in mid-poll: {audit(votes, poll, receipts)}")


if __name__ == "__main__":
    main()
