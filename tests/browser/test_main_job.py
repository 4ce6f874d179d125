"""From the landing page to a trained model, its dimensions, and an edit."""

import re

from playwright.sync_api import expect

import sda_core as sda
from sda_core.runs.datasets import Datasets
from sda_core.runs.workspace import Workspace
from tests.browser.actions import answer, go_to, press, settle, shares, type_in_cell
from tests.marks import expects


def test_train_on_swissmetro_browse_it_and_edit_a_set(server, page, swissmetro):
    """On its first 400 people. The bundled run is the fit to them all."""
    some = swissmetro.select(swissmetro.person_of_set < 400)
    dataset = Datasets(Workspace(server.workspace)).add(some, "Swissmetro, 400 people")
    page.goto(server.url)
    expect(page.get_by_role("heading", name="Four principles")).to_be_visible()
    page.goto(f"{server.url}/data?dataset={dataset}")
    expect(answer(page)).to_contain_text("3,600 sets")
    go_to(page, "Train")
    page.get_by_role("button", name="Start training").click()
    expect(page.get_by_role("button", name="Cancel")).to_be_visible()
    page.reload()
    expect(page.get_by_role("button", name="Cancel")).to_be_visible()
    expect(page.get_by_text("training sets", exact=True)).to_be_visible()
    expect(page.get_by_text("beats a plain logit")).to_be_visible(timeout=180_000)

    press(page, "Browse its dimensions")
    expect(answer(page)).to_contain_text(re.compile("sways? choices most"))
    assert "run=2" in page.url
    press(page, "Rename the dimensions")
    page.get_by_label("Dimension 1", exact=True).fill("Getting there")
    press(page, "Keep these names")
    page.reload()
    expect(answer(page)).to_contain_text("Getting there")

    go_to(page, "What if")
    page.get_by_label("Set id").fill("1")
    page.keyboard.press("Enter")
    expect(answer(page)).to_contain_text("swissmetro")
    expect(page.get_by_role("button", name="Undo")).to_be_enabled()
    expect(page.get_by_role("region", name="The arithmetic")).to_contain_text("Getting there")
    settle(page)
    before = shares(page)
    type_in_cell(page, row=1, across=1, text="150")
    expect(answer(page)).to_contain_text(f"swissmetro falls from {before['swissmetro']}")
    assert float(shares(page)["car"][:-1]) > float(before["car"][:-1])


@expects("the same for every option of a set", "against its declared direction")
def test_stability_runs_in_the_background(server, page, swissmetro):
    few = swissmetro.sample(500)
    run_id = sda.keep(sda.fit(few, "mnl"), few, workspace=server.workspace)
    page.goto(f"{server.url}/dimensions?run={run_id}")
    page.get_by_role("tab", name="Stability").click()
    page.get_by_role("button", name="Check stability").click()
    expect(page.get_by_text("1 of 1 comes back")).to_be_visible()
