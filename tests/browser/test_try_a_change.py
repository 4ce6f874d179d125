"""Back, and what lies over what, on the pages for trying a change."""

import re

from playwright.sync_api import expect

from tests.browser.actions import answer, go_to, settle, shares, visit


def test_a_page_is_one_step_in_the_history(page, server):
    steps = page.evaluate("history.length")
    visit(page, server, "shelf?run=swissmetro")
    go_to(page, "Market")
    page.get_by_role("tab", name="Segments").click()
    expect(page).to_have_url(re.compile("ask=Segments"))
    settle(page)
    assert page.evaluate("history.length") == steps + 2
    page.go_back()
    expect(page.get_by_role("heading", name="Shelf", exact=True)).to_be_visible()


def test_the_shelfs_toolbar_leaves_the_headline_clear(page, server):
    table = visit(page, server, "shelf?run=swissmetro").get_by_test_id("stDataFrame").first
    table.hover()
    toolbar = table.get_by_test_id("stElementToolbar")
    toolbar.get_by_role("button", name="Search").click()
    headline = answer(page).bounding_box()
    assert toolbar.bounding_box()["y"] >= headline["y"] + headline["height"]


def test_yes_is_picked_for_a_chooser(page, server):
    before = shares(visit(page, server, "what_if?run=swissmetro"))
    page.get_by_role("button", name="The chooser").click()
    box = page.get_by_role("combobox", name="male")
    other = {"yes": "no", "no": "yes"}[box.input_value()]
    box.click()
    page.get_by_role("option", name=other).click()
    settle(page)
    assert shares(page) != before
