"""A whole poll, with the lecturer's computer and the phones on either end of a network."""

import re
import subprocess
import sys
from contextlib import ExitStack

import pytest
from playwright.sync_api import expect

from sda_core.runs.votes import Votes
from tests.browser.actions import answer, press
from tests.browser.conftest import PHONE, QUIET, device, lacking
from tests.browser.network import two_computers
from tests.browser.server import SDA
from tests.browser.test_class import vote

# A phone that leaves the network with its form half sent.
HALF_A_VOTE = """
import sys
from http.client import HTTPConnection
line = HTTPConnection(sys.argv[1])
kind = "application/x-www-form-urlencoded"
line.request("POST", "/vote", "ballot=", {"Content-Length": "60", "Content-Type": kind})
line.close()
"""


@pytest.fixture
def stack():
    with ExitStack() as opened:
        yield opened


@pytest.fixture
def computers(stack):
    try:
        return stack.enter_context(two_computers())
    except (OSError, subprocess.CalledProcessError) as error:
        lacking(f"Network namespaces cannot be made here: {error}")


def test_a_poll_runs_from_the_printed_address_to_the_reveal(
    browser, chromium, computers, stack, tmp_path
):
    def browser_on(computer):
        launcher = computer.launcher(chromium, tmp_path / computer.address)
        flags = [*QUIET, "--no-proxy-server"]
        return stack.enter_context(
            browser.browser_type.launch(executable_path=launcher, args=flags)
        )

    def printed(pattern):
        return next(found[0] for line in server.stdout if (found := re.search(pattern, line)))

    lectern, hall = computers
    file, console = tmp_path / "class.db", tmp_path / "console.txt"
    command = [SDA, "app", "--teach", "--votes", file, "--address", "0.0.0.0", "--no-browser"]
    output = {"stdout": subprocess.PIPE, "stderr": stack.enter_context(console.open("w"))}
    server = stack.enter_context(subprocess.Popen(lectern.command(*command), text=True, **output))
    stack.callback(server.kill)
    ballot, link = printed(r"http://\S+/vote"), printed(r"http://\S+key=\S+")
    assert ballot.startswith(f"http://{lectern.address}:")

    projector, phones = stack.enter_context(device(browser_on(lectern))), browser_on(hall)
    projector.goto(link)
    press(projector, "Open voting")
    expect(projector.locator(".join-address")).to_have_text(ballot.removeprefix("http://"))
    students = [stack.enter_context(device(phones, lectern.address, **PHONE)) for _ in range(2)]
    subprocess.run(
        hall.command(sys.executable, "-c", HALF_A_VOTE, ballot.split("/")[2]), check=True
    )
    for student in students:
        student.goto(ballot)
        vote(student)
    expect(projector.locator(".join-count")).to_have_text("2")
    press(projector, "Close voting")
    press(projector, "Reveal")
    # Each took the dearest option, which is A on one menu and A's decoy on the other.
    with Votes(file) as votes:
        cast = votes.votes(votes.current())
    assert sorted("".join(own.picks for own in cast)) == sorted("AD" * 4)

    students[0].get_by_role("link", name="See it").tap()
    expect(answer(students[0])).to_have_text(answer(projector).inner_text())
    assert console.read_text() == ""
